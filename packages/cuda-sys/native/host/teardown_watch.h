// The earliest news that a Worker of Node's is ending, which comes before any cleanup hook.
#pragma once

#include <napi.h>

namespace cuda_sys {

using EnvironmentCallback = void (*)(napi_env env);

// Calls `stopped` once, in a handle scope, when the event loop next turns and JavaScript can no longer run. Only the
// first call on a thread counts.
void WatchForTeardown(napi_env env, EnvironmentCallback stopped);

// Whether JavaScript has stopped, in which case `stopped` has been called by the time that this returns.
bool CheckForTeardown();

// A loop with nothing to wait for ends without another turn, so that `stopped` comes only once Node is tearing down.
// This keeps it alive until ReleaseLoop, or until it calls `expired` after a second.
void HoldLoop(EnvironmentCallback expired);
void ReleaseLoop();

}  // namespace cuda_sys
