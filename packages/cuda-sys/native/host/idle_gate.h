// Finds a moment at which a blocking release does not hold anyone up.
//
// cuMemFree, cuMemFreeHost and cuArrayDestroy wait for every kernel of the context, and keep the context's
// lock while they do: launches and copies on all other threads then wait as well. So such a release runs only
// while every known stream of its context, in any Worker, is idle.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "driver_calls.h"

namespace cuda_sys {

class IdleGate {
 public:
  static IdleGate& Shared();

  // `handle` is a stream, or an event that follows the work on one.
  void Watch(Handle context, Handle handle, Query query);
  void Unwatch(Handle context, Handle handle);

  // Between these two, no stream is queried (which would break its capture) and no release begins (which could
  // find itself behind a kernel launched just after the check).
  void Hold();
  void Resume(int holds);
  bool IsHeld();

  // Returns whether the context was idle and `release` ran.
  bool RunIfIdle(const ReleaseCalls& calls, Handle context, const std::function<void()>& release);

 private:
  std::mutex gate_;
  int holds_ = 0;
  std::mutex streams_mutex_;
  std::map<std::pair<Handle, Handle>, Query> streams_;
};

}  // namespace cuda_sys
