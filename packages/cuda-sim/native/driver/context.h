#pragma once

#include <array>
#include <map>
#include <set>
#include <thread>

#include "device.h"
#include "scheduler.h"

namespace cuda_sim::driver {

struct Stream;

// Never deallocated: a destroyed context stays on other threads' stacks, and a primary one comes back.
struct Context {
  Device* device = nullptr;
  CUcontext handle = nullptr;
  bool alive = false;
  unsigned flags = 0;
  uint64_t id = 0;
  std::array<size_t, CU_LIMIT_MAX> limits = {};
  CUfunc_cache cache_preference = CU_FUNC_CACHE_PREFER_NONE;
  std::set<const Context*> peers;

  std::shared_ptr<Stream> legacy_stream;
  std::map<std::thread::id, std::shared_ptr<Stream>> thread_streams;
  // What the legacy stream's next work has to wait for, by stream.
  std::map<uint64_t, OperationPointer> blocking_tails;

  unsigned exclusive_waiters = 0;

  bool is_primary() const { return device->primary == this; }
};

// Alive and free of faults, or the call fails.
Context& CurrentContext();
Context& GetContext(CUcontext handle);
size_t CountLiveContexts();

// Waits for all that the context has queued, and fails if any of it faulted.
void Drain(Context& context);
// The same, holding the context's lock: other threads' calls of ClaimContext wait as long.
void DrainExclusively(Context& context);
// CurrentContext, for the calls that take the context's lock. It may wait, so it comes before all look-ups.
Context& ClaimContext();
void AwaitContextLock(Context& context);
// To be called once the host has seen work finish.
void AfterSynchronizing(Context& context);

std::array<size_t, CU_LIMIT_MAX> DefaultLimits();
void DestroyObjectsOf(Context& context);

}  // namespace cuda_sim::driver
