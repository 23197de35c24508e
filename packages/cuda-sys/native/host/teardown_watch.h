// Detects that a Node Worker is ending, earlier than any cleanup hook can.
#pragma once

#include <napi.h>

namespace cuda_sys {

using EnvironmentCallback = void (*)(napi_env env);

// Calls `stopped` once, in a handle scope, when the event loop next turns and JavaScript can no longer run. Only the
// first call on a thread counts.
void WatchForTeardown(napi_env env, EnvironmentCallback stopped);

// Whether JavaScript has stopped, in which case `stopped` has been called by the time that this returns.
bool CheckForTeardown();

// An idle event loop ends without another turn, and `stopped` would then come too late, during Node's teardown.
// This keeps the loop alive until LetLoopEnd, or for a second, after which it calls `expired`.
void KeepLoopAlive(EnvironmentCallback expired);
void LetLoopEnd();

}  // namespace cuda_sys
