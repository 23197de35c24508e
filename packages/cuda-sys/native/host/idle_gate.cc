#include "idle_gate.h"

namespace cuda_sys {

IdleGate& IdleGate::Shared() {
  // Never destroyed: other threads may come here while the process exits.
  static auto* gate = new IdleGate;
  return *gate;
}

void IdleGate::AddStream(Handle context, Handle stream) {
  std::lock_guard lock(streams_mutex_);
  streams_.emplace(context, stream);
}

void IdleGate::RemoveStream(Handle context, Handle stream) {
  std::lock_guard lock(streams_mutex_);
  streams_.erase({context, stream});
}

void IdleGate::Hold() {
  std::lock_guard lock(gate_);
  holds_++;
}

void IdleGate::Resume(int holds) {
  std::lock_guard lock(gate_);
  holds_ -= holds;
}

bool IdleGate::RunIfIdle(const ReleaseCalls& calls, Handle context, const std::function<void()>& release) {
  std::lock_guard lock(gate_);
  if (holds_ > 0) return false;
  {
    std::lock_guard streams_lock(streams_mutex_);
    calls.cuCtxSetCurrent(context);
    for (auto entry = streams_.lower_bound({context, 0}); entry != streams_.end() && entry->first == context; ++entry) {
      if (calls.cuStreamQuery(entry->second) == kNotReady) return false;
    }
  }
  release();
  return true;
}

}  // namespace cuda_sys
