#include "scheduler.h"

#include <algorithm>
#include <condition_variable>
#include <map>
#include <random>
#include <thread>

#include "context.h"
#include "executor/executor.h"
#include "library_work.h"
#include "managed.h"
#include "settings.h"

namespace cuda_sim::driver {
namespace {

using namespace std::chrono_literals;

// Work runs one piece at a time, which keeps the order repeatable. A piece that takes longer than this may be waiting
// for another stream, so the next starts beside it.
constexpr auto kPatience = 2ms;
// Past the lag by this much, work goes first, so that a busy stream cannot starve an older one.
constexpr auto kStarvation = 100ms;

struct Scheduler {
  std::map<uint64_t, OperationPointer> pending;
  Operations ready, running;
  // The newest unfinished collective of each communicator.
  std::map<const void*, OperationPointer> last_collectives;
  uint64_t last_sequence = 0;
  size_t pending_device_work = 0, idle_workers = 0, region_waiters = 0;
  std::condition_variable_any work_available, progress;
  std::mt19937_64 random{Machine().seed};
  ActivityObserver* observer = nullptr;
};

Scheduler& TheScheduler() { return Immortal<Scheduler>(); }

bool IsDeviceWork(const Work& work) {
  return work.kind == WorkKind::kKernel || work.kind == WorkKind::kCopy || work.kind == WorkKind::kFill ||
         work.kind == WorkKind::kWriteValue;
}

void RunWorker();

void WakeWorker() {
  Scheduler& scheduler = TheScheduler();
  if (scheduler.ready.empty()) return;
  if (scheduler.idle_workers > 0) return scheduler.work_available.notify_one();
  std::thread(RunWorker).detach();
  scheduler.idle_workers++;
}

// Makes the operation ready or, when it is a marker or has run, completes it and all that this unblocks.
void Advance(OperationPointer first, bool has_run) {
  Scheduler& scheduler = TheScheduler();
  for (Operations unblocked{first}; !unblocked.empty();) {
    OperationPointer operation = std::move(unblocked.back());
    unblocked.pop_back();
    operation->prerequisites.clear();
    if (operation->work.run && !(has_run && operation == first)) {
      operation->became_ready = Clock::now();
      scheduler.ready.push_back(operation);
      continue;
    }
    operation->done = true;
    operation->finished = Clock::now();
    scheduler.pending_device_work -= IsDeviceWork(operation->work);
    if (operation->work.communicator) {
      std::erase_if(scheduler.last_collectives, [&](auto& entry) { return entry.second == operation; });
    }
    operation->work = {};
    scheduler.pending.erase(operation->sequence);
    for (OperationPointer& dependent : std::exchange(operation->dependents, {})) {
      if (--dependent->blockers == 0) unblocked.push_back(std::move(dependent));
    }
    if (operation->awaited) scheduler.progress.notify_all();
  }
}

// Work that the host asks about may be overtaken by anything newer, and overtakes everything older.
OperationPointer Choose() {
  Scheduler& scheduler = TheScheduler();
  const auto now = Clock::now();
  const auto lag = std::chrono::milliseconds(Machine().lag_milliseconds);
  for (const auto& operation : scheduler.running) {
    if (!operation->awaits_peers && now - operation->started < kPatience) return nullptr;
  }
  std::sort(scheduler.ready.begin(), scheduler.ready.end(), [](auto& a, auto& b) { return a->sequence < b->sequence; });
  for (const auto& operation : scheduler.ready) {
    if (now - operation->became_ready > lag + kStarvation) return operation;
  }
  auto oldest_due = std::find_if(scheduler.ready.begin(), scheduler.ready.end(), [&](auto& operation) {
    return operation->demanded || now - operation->submitted >= lag;
  });
  size_t candidates = scheduler.ready.end() - oldest_due;
  if (candidates == 0) return nullptr;
  if (candidates == 1 || Machine().seed == 0) return scheduler.ready.back();
  return oldest_due[scheduler.random() % candidates];
}

void Unhold(const OperationPointer& operation) {
  if (std::exchange(operation->held, false) && --operation->blockers == 0) Advance(operation, false);
}

void RaiseFault(Device& device, CUresult fault) {
  if (device.fault != CUDA_SUCCESS) return;
  device.fault = fault;
  device.faulted = true;
  executor::FlushOutput();
  Operations doomed;
  for (auto& [sequence, operation] : TheScheduler().pending) {
    if (operation->context->device == &device) doomed.push_back(operation);
  }
  for (auto& operation : doomed) {
    operation->demanded = true;
    Unhold(operation);
  }
  TheScheduler().progress.notify_all();
}

void Execute(const OperationPointer& operation) {
  Scheduler& scheduler = TheScheduler();
  Device& device = *operation->context->device;
  const Work& work = operation->work;
  for (const RegionPointer& region : work.regions) {
    if (!region->usable && work.kind != WorkKind::kHousekeeping) RaiseFault(device, CUDA_ERROR_ILLEGAL_ADDRESS);
    if (!region->usable) return;
  }
  const CUresult earlier_fault = device.fault;
  if (earlier_fault != CUDA_SUCCESS && work.kind != WorkKind::kCallback) return;

  operation->running = true;
  operation->started = Clock::now();
  scheduler.running.push_back(operation);
  for (const RegionPointer& region : work.regions) region->BeginUse();
  UpdateManagedProtection();
  WakeWorker();
  Lock().unlock();
  CUresult result = work.run(earlier_fault);
  const Clock::time_point ended = Clock::now();
  Lock().lock();
  if (scheduler.observer) scheduler.observer->OnFinished(operation->sequence, operation->started, ended);
  for (const RegionPointer& region : work.regions) region->EndUse();
  std::erase(scheduler.running, operation);
  operation->running = false;
  UpdateManagedProtection();
  if (scheduler.region_waiters > 0 || device.fault != CUDA_SUCCESS) scheduler.progress.notify_all();
  if (result != CUDA_SUCCESS) RaiseFault(device, result);
}

void RunWorker() {
  Scheduler& scheduler = TheScheduler();
  std::unique_lock guard(Lock());
  for (;;) {
    if (OperationPointer operation = Choose()) {
      std::erase(scheduler.ready, operation);
      scheduler.idle_workers--;
      Execute(operation);
      scheduler.idle_workers++;
      Advance(operation, true);
    } else if (scheduler.ready.empty()) {
      scheduler.work_available.wait(guard);
    } else {
      scheduler.work_available.wait_for(guard, 1ms);
    }
  }
}

void Announce(Operation& operation, const Operations& prerequisites, uint64_t stream) {
  ActivityObserver* observer = TheScheduler().observer;
  if (!observer) return;
  if (stream != 0) {
    operation.origin = {stream, observer->OnCall()};
  } else if (!prerequisites.empty() && prerequisites.front()) {
    operation.origin = prerequisites.front()->origin;
  }
  if (operation.origin.call == 0) return;
  observer->OnQueued(operation.sequence, operation.work.label, operation.origin, operation.context->device->ordinal);
}

void AddPrerequisite(const OperationPointer& operation, const OperationPointer& prerequisite) {
  if (IsDone(prerequisite)) return;
  prerequisite->dependents.push_back(operation);
  operation->prerequisites.push_back(prerequisite);
}

// A collective that waits for its peers asks about their work, as the host would.
void DemandPeers() {
  Scheduler& scheduler = TheScheduler();
  if (std::ranges::none_of(scheduler.running, &Operation::awaits_peers)) return;
  for (auto& [communicator, operation] : scheduler.last_collectives) Demand(operation);
}

}  // namespace

OperationPointer Submit(Context& context, const Operations& prerequisites, Work work, bool held, uint64_t stream) {
  Scheduler& scheduler = TheScheduler();
  auto operation = std::make_shared<Operation>();
  operation->work = std::move(work);
  operation->context = &context;
  operation->sequence = ++scheduler.last_sequence;
  operation->submitted = Clock::now();
  operation->held = held;
  Announce(*operation, prerequisites, stream);
  for (const OperationPointer& prerequisite : prerequisites) AddPrerequisite(operation, prerequisite);
  if (const void* communicator = operation->work.communicator) {
    AddPrerequisite(operation, std::exchange(scheduler.last_collectives[communicator], operation));
    DemandPeers();
  }
  operation->blockers = operation->prerequisites.size() + held;
  scheduler.pending[operation->sequence] = operation;
  if (IsDeviceWork(operation->work)) {
    scheduler.pending_device_work++;
    NoteDeviceWork(operation->work, *context.device);
  }
  if (operation->blockers == 0) {
    Advance(operation, false);
    if (!operation->done) WakeWorker();
  }
  return operation;
}

void Release(const OperationPointer& operation) {
  Unhold(operation);
  WakeWorker();
}

OperationPointer SubmitBarrier(Context& context) {
  Operations queued;
  for (auto& [sequence, operation] : TheScheduler().pending) {
    if (operation->context == &context) queued.push_back(operation);
  }
  return Submit(context, queued);
}

void Demand(const OperationPointer& target) {
  if (IsDone(target) || target->demanded) return;
  for (std::vector<Operation*> stack{target.get()}; !stack.empty();) {
    Operation* operation = stack.back();
    stack.pop_back();
    if (std::exchange(operation->demanded, true)) continue;
    for (const OperationPointer& prerequisite : operation->prerequisites) stack.push_back(prerequisite.get());
  }
  WakeWorker();
}

void Await(const OperationPointer& target) {
  if (IsDone(target)) return;
  OperationPointer operation = target;
  Demand(operation);
  operation->awaited = true;
  const Device& device = *operation->context->device;
  TheScheduler().progress.wait(Lock(), [&] {
    if (operation->done) return true;
    // After a fault only a running copy is worth waiting for: it may be using the caller's memory.
    return device.fault != CUDA_SUCCESS && std::ranges::none_of(TheScheduler().running, [](auto& running) {
             return running->work.kind == WorkKind::kCopy;
           });
  });
}

void AwaitUnused(const Region& region) {
  Scheduler& scheduler = TheScheduler();
  scheduler.region_waiters++;
  scheduler.progress.wait(Lock(), [&] { return !region.in_use(); });
  scheduler.region_waiters--;
}

bool IsDeviceWorkPending() { return TheScheduler().pending_device_work > 0; }

bool IsDeviceWorkRunning() {
  return std::ranges::any_of(TheScheduler().running, [](auto& operation) { return IsDeviceWork(operation->work); });
}

}  // namespace cuda_sim::driver

void cudaSimObserveActivity(cuda_sim::ActivityObserver* observer) {
  using namespace cuda_sim::driver;
  std::lock_guard guard(Lock());
  TheScheduler().observer = observer;
}

void cudaSimAwaitPeers(const void* communicator, const std::function<bool()>& is_over) {
  using namespace cuda_sim::driver;
  std::lock_guard guard(Lock());
  Scheduler& scheduler = TheScheduler();
  scheduler.progress.notify_all();
  if (is_over()) return;
  Operation& operation =
      **std::ranges::find(scheduler.running, communicator, [](auto& running) { return running->work.communicator; });
  operation.awaits_peers = true;
  DemandPeers();
  WakeWorker();
  scheduler.progress.wait(Lock(), [&] { return is_over() || operation.context->device->fault != CUDA_SUCCESS; });
  operation.awaits_peers = false;
}

void cudaSimWakeCollectives() {
  using namespace cuda_sim::driver;
  std::lock_guard guard(Lock());
  TheScheduler().progress.notify_all();
}
