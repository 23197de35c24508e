#include "idle_gate.h"

namespace cuda_sys {

IdleGate& IdleGate::Shared() {
  // Never destroyed: other threads may come here while the process exits.
  static auto* gate = new IdleGate;
  return *gate;
}

void IdleGate::Watch(Handle context, Handle handle, Query query) {
  std::lock_guard lock(streams_mutex_);
  streams_[{context, handle}] = query;
}

void IdleGate::Unwatch(Handle context, Handle handle) {
  std::lock_guard lock(streams_mutex_);
  streams_.erase({context, handle});
}

void IdleGate::Hold() {
  std::lock_guard lock(gate_);
  holds_++;
}

void IdleGate::Resume(int holds) {
  std::lock_guard lock(gate_);
  holds_ -= holds;
}

bool IdleGate::IsHeld() {
  std::lock_guard lock(gate_);
  return holds_ > 0;
}

bool IdleGate::RunIfIdle(const ReleaseCalls& calls, Handle context, const std::function<void()>& release) {
  std::lock_guard lock(gate_);
  if (holds_ > 0) return false;
  {
    std::lock_guard streams_lock(streams_mutex_);
    calls.cuCtxSetCurrent(context);
    for (auto entry = streams_.lower_bound({context, 0}); entry != streams_.end() && entry->first.first == context;
         ++entry) {
      if (entry->second(entry->first.second) == kNotReady) return false;
    }
  }
  release();
  return true;
}

}  // namespace cuda_sys
