// Finds a moment at which a blocking release does not hold anyone up.
//
// cuMemFree, cuMemFreeHost and cuArrayDestroy wait for every kernel of the context, and keep the context's
// lock while they do: launches and copies on all other threads then wait as well. So such a release runs only
// while every known stream of its context, in any Worker, is idle. Contexts never wait for each other here.
#pragma once

#include <functional>

#include "driver_calls.h"

namespace cuda_sys::idle_gate {

constexpr Handle kAllContexts = 0;

// `handle` is a stream, or an event that follows the work on one. Once Unwatch returns, it can be destroyed.
void Watch(Handle context, Handle handle, Query query);
void Unwatch(Handle context, Handle handle);

// Between these two, no stream of the context is queried (which would break its capture) and no release begins (which
// could block behind a kernel launched just after the query). Pause waits for those that are in progress.
void Pause(Handle context);
void Resume(Handle context);
bool IsPaused(Handle context);

// Returns whether the context was idle and `release` ran.
bool RunIfIdle(const ReleaseCalls& calls, Handle context, const std::function<void()>& release);

}  // namespace cuda_sys::idle_gate
