// The earliest news that a Worker of Node's is ending, which comes before any finalizer or cleanup hook.
#pragma once

#include <napi.h>

namespace cuda_sys {

bool CanRunJavaScript(napi_env env);

// Calls `stopped` in a handle scope, at the first turn of the event loop in which JavaScript can no longer run. Only
// the first call on a thread counts.
void WatchForTeardown(napi_env env, void (*stopped)(napi_env env));

}  // namespace cuda_sys
