#include "idle_gate.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

namespace cuda_sys::idle_gate {
namespace {

struct State {
  // Never held during a driver call, which may block for as long as a kernel runs.
  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::pair<Handle, Handle>, Query> streams;
  std::multiset<Handle> paused;
  // The contexts that have a thread in RunIfIdle, each with the stream that it is querying, or zero.
  std::map<Handle, Handle> active;

  bool IsPaused(Handle context) const { return paused.count(context) > 0 || paused.count(kAllContexts) > 0; }
};

// Never destroyed: other threads may come here while the process exits.
State& state = *new State;

}  // namespace

void Watch(Handle context, Handle handle, Query query) {
  std::lock_guard lock(state.mutex);
  state.streams[{context, handle}] = query;
}

void Unwatch(Handle context, Handle handle) {
  std::unique_lock lock(state.mutex);
  state.changed.wait(lock, [&] { return state.active.count(context) == 0 || state.active[context] != handle; });
  state.streams.erase({context, handle});
}

void Pause(Handle context) {
  std::unique_lock lock(state.mutex);
  state.paused.insert(context);
  state.changed.wait(lock,
                     [&] { return context == kAllContexts ? state.active.empty() : !state.active.count(context); });
}

void Resume(Handle context) {
  std::lock_guard lock(state.mutex);
  state.paused.erase(state.paused.find(context));
}

bool IsPaused(Handle context) {
  std::lock_guard lock(state.mutex);
  return state.IsPaused(context);
}

bool RunIfIdle(const ReleaseCalls& calls, Handle context, const std::function<void()>& release) {
  std::unique_lock lock(state.mutex);
  state.changed.wait(lock, [&] { return state.active.count(context) == 0; });
  if (state.IsPaused(context)) return false;
  auto call_unlocked = [&](Handle queried_stream, auto call) {
    state.active[context] = queried_stream;
    state.changed.notify_all();
    lock.unlock();
    call();
    lock.lock();
  };
  call_unlocked(0, [&] { calls.cuCtxSetCurrent(context); });
  bool idle = true;
  for (auto entry = state.streams.lower_bound({context, 0});
       idle && entry != state.streams.end() && entry->first.first == context; ++entry) {
    const Handle stream = entry->first.second;
    call_unlocked(stream, [&, query = entry->second] { idle = query(stream) != kNotReady; });
  }
  if (idle) call_unlocked(0, release);
  state.active.erase(context);
  state.changed.notify_all();
  return idle;
}

}  // namespace cuda_sys::idle_gate
