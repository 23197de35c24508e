// Runs queued work on threads of its own, in the least convenient order that the dependencies allow.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <vector>

#include "activity.h"
#include "call.h"
#include "region.h"

namespace cuda_sim::driver {

struct Context;
using Clock = std::chrono::steady_clock;

enum class WorkKind { kMarker, kKernel, kCopy, kFill, kWriteValue, kHostFunction, kCallback, kPrefetch, kHousekeeping };

struct Work {
  WorkKind kind = WorkKind::kMarker;
  // Called without the lock. A failure is a sticky fault of the device. Only a kCallback runs after one.
  std::function<CUresult(CUresult fault)> run = nullptr;
  std::vector<RegionPointer> regions = {};
  // What cuGraphExecUpdate may not change.
  uint64_t signature = 0;
  WorkLabel label = {};
  // Set for a collective. Those of one communicator run in the order of their submission.
  const void* communicator = nullptr;
};

struct Operation;
using OperationPointer = std::shared_ptr<Operation>;
using Operations = std::vector<OperationPointer>;

struct Operation {
  Work work;
  Context* context;
  uint64_t sequence;
  WorkOrigin origin;
  Operations prerequisites, dependents;
  size_t blockers = 0;
  bool held = false, demanded = false, awaited = false, running = false, awaits_peers = false, done = false;
  Clock::time_point submitted, became_ready, started, finished;
};

inline bool IsDone(const OperationPointer& operation) { return !operation || operation->done; }

// Null and finished prerequisites are ignored. A held operation waits for Release as well. With no
// `stream`, as for a graph's node, it has the origin of its first prerequisite.
OperationPointer Submit(Context& context, const Operations& prerequisites, Work work = {}, bool held = false,
                        uint64_t stream = 0);
void Release(const OperationPointer& operation);
// A marker behind everything that the context has queued.
OperationPointer SubmitBarrier(Context& context);

// Work that nobody asks about lags behind; this asks.
void Demand(const OperationPointer& operation);
// These let go of the lock while they wait. Await returns early after a fault, which the caller has to check for.
void Await(const OperationPointer& operation);
void AwaitUnused(const Region& region);

bool IsDeviceWorkPending();
bool IsDeviceWorkRunning();

}  // namespace cuda_sim::driver
