#include "communicator.h"

#include <algorithm>
#include <condition_variable>
#include <set>
#include <system_error>
#include <vector>

#include "../exit_guard.h"

namespace cuda_sys {
namespace {

using namespace std::chrono_literals;

constexpr auto kWatchInterval = 20ms;
constexpr auto kLongestClose = 10s;
// NCCL's release waits for the graphs that hold the communicator, and at exit those are never destroyed.
constexpr auto kLongestCloseWithGraphs = 1s;
constexpr auto kUsualRelease = 2s;
constexpr int kNcclSystemError = 2;

struct Communicators {
  std::mutex mutex;
  std::condition_variable changed;
  std::set<std::shared_ptr<Communicator>> all;
  std::atomic<int> releasing{0};
  Communicator::Clock::time_point release_began;
};

// Never destroyed: other threads may come here while the process exits.
Communicators& communicators = *new Communicators;

}  // namespace

void Communicator::Join(const NcclId& id, int my_rank, int ranks) {
  Start([this, id, my_rank, ranks] {
    const CommunicatorCalls& calls = settings_.calls;
    // In a group the call gives the handle at once, so it can be aborted while the group's end waits for the peers.
    Handle made = 0;
    calls.ncclGroupStart();
    const int status = calls.ncclCommInitRankConfig(&made, ranks, id, my_rank, nullptr);
    {
      Lock lock(communicators.mutex);
      handle = made;
      communicators.changed.notify_all();
    }
    Post(kStarted);
    const int ended = calls.ncclGroupEnd();
    return status == kSuccess ? ended : status;
  });
}

void Communicator::Split(std::shared_ptr<Communicator> parent, int color, int key) {
  Start([this, parent, color, key] {
    Lock lock(communicators.mutex);
    if (parent->last_finished_) FailLocked(parent->failure_.value_or(Failure{kAborted}));
    if (failure_) return kSuccess;
    parent_ = parent;
    parent->splits_++;
    lock.unlock();
    Handle made = 0;
    const int status = settings_.calls.ncclCommSplit(parent->handle, color, key, &made, nullptr);
    if (status != kSuccess) parent->FailInNccl(status);
    lock.lock();
    if (parent->failure_) {
      FailLocked(*parent->failure_);
      // The parent's abort writes to the child, which has to exist until then.
      communicators.changed.wait(lock, [&] { return parent->abort_begun_; });
    }
    handle = made;
    parent->splits_--;
    parent_.reset();
    return status;
  });
}

void Communicator::Start(std::function<int()> create) {
  // It may outlive the Worker that opened the context.
  Check(settings_.calls.cuDevicePrimaryCtxRetain(&context_, settings_.device));
  Lock lock(communicators.mutex);
  StartLibraryThread([self = shared_from_this()] { self->Watch(); });
  communicators.all.insert(shared_from_this());
  try {
    StartLibraryThread([self = shared_from_this(), create = std::move(create)] { self->Create(create); });
  } catch (const std::system_error& error) {
    creating_ = has_second_thread_ = false;
    FailLocked({kNcclError, kNcclSystemError, error.what()});
  }
}

void Communicator::Create(const std::function<int()>& create) {
  const CommunicatorCalls& calls = settings_.calls;
  Check(calls.progress.cuCtxSetCurrent(context_));
  Check(progress_.Allocate());
  int status = failed_ ? kSuccess : create();
  if (status == kSuccess && handle != 0 && !failed_) status = calls.ncclCommUserRank(handle, &rank);
  if (status == kSuccess && handle != 0 && !failed_) status = calls.ncclCommCount(handle, &size);
  if (status != kSuccess) FailInNccl(status);

  Lock lock(communicators.mutex);
  creating_ = false;
  waited_ = {};
  if (!failure_) Post(kJoined);
  // JavaScript may leave a run open for any length of time.
  while (!communicators.changed.wait_for(lock, kWatchInterval, [this] { return last_finished_.has_value(); })) {
    lock.unlock();
    EndRun();
    lock.lock();
  }
  has_second_thread_ = false;
  communicators.changed.notify_all();
}

void Communicator::Watch() {
  // NCCL's own threads use the driver for as long as the communicator exists.
  LibraryCall inside;
  const auto start = Clock::now();
  Lock lock(communicators.mutex);
  while (!last_finished_) {
    int status = kSuccess;
    if (!creating_ && handle != 0) settings_.calls.ncclCommGetAsyncError(handle, &status);
    if (status != kSuccess) FailLocked({kNcclError, status, settings_.calls.ncclGetLastError(0)});
    if (failure_) break;
    waited_ = creating_ ? Clock::now() - start : progress_.Waited();
    if (waited_ > settings_.timeout) FailLocked({kTimeout});
    if (close_by_ && (creating_ || Clock::now() > *close_by_)) FailLocked({kAborted});
    if (close_by_ && !failure_ && splits_ == 0 && !InFlight()) last_finished_ = Queued();
    if (!last_finished_) communicators.changed.wait_for(lock, kWatchInterval);
  }
  communicators.changed.notify_all();
  const bool aborted = failure_.has_value();
  lock.unlock();
  if (aborted) BeginAbort();
  Release(aborted);
}

// In a group, ncclCommAbort only ends the kernels and the blocked calls. The group's end frees the communicator.
void Communicator::BeginAbort() {
  Lock lock(communicators.mutex);
  communicators.changed.wait(lock, [this] { return handle != 0 || !creating_; });
  lock.unlock();
  settings_.calls.ncclGroupStart();
  if (handle != 0) settings_.calls.ncclCommAbort(handle);
  lock.lock();
  abort_begun_ = true;
  communicators.changed.notify_all();
}

void Communicator::Release(bool aborted) {
  const CommunicatorCalls& calls = settings_.calls;
  while (!progress_.Close()) std::this_thread::sleep_for(1ms);
  Lock lock(communicators.mutex);
  // Freeing waits for running kernels and holds up all other driver calls, on which a collective's peer may depend.
  auto free_memory = [&](auto call) {
    while (has_second_thread_ || splits_ > 0 || AnyInFlightLocked()) communicators.changed.wait_for(lock, 2ms);
    communicators.releasing++;
    communicators.release_began = Clock::now();
    lock.unlock();
    call();
    lock.lock();
    communicators.releasing--;
    communicators.changed.notify_all();
  };
  free_memory([&] {
    calls.progress.cuCtxSetCurrent(context_);
    if (aborted) calls.ncclGroupEnd();
    if (!aborted && handle != 0) calls.ncclCommDestroy(handle);
  });
  released_ = true;
  communicators.changed.wait(lock, [this] { return close_by_.has_value(); });
  free_memory([&] {
    progress_.Free();
    if (context_ != 0) calls.cuDevicePrimaryCtxRelease(settings_.device);
  });
  communicators.all.erase(shared_from_this());
}

bool Communicator::Enter(Handle stream, unsigned most_in_run) {
  if (communicators.releasing > 0) {
    Lock lock(communicators.mutex);
    const auto until = communicators.release_began + kUsualRelease;
    communicators.changed.wait_until(lock, until, [] { return communicators.releasing == 0; });
  }
  if (failed_) return false;
  const int status = progress_.Enter(stream, most_in_run);
  Check(status);
  return status == kSuccess;
}

void Communicator::Check(int driver_status) {
  if (driver_status != kSuccess) Fail({kDriverError, driver_status});
}

void Communicator::Fail(const Failure& failure) {
  Lock lock(communicators.mutex);
  FailLocked(failure);
}

void Communicator::FailLocked(const Failure& failure) {
  if (last_finished_) return;
  // Read before the abort, after which kernels end with nothing done.
  last_finished_ = creating_ || Queued() == 0 ? 0 : progress_.Finished();
  failure_ = failure;
  failed_ = true;
  // A split can only be ended through its parent.
  if (parent_) parent_->FailLocked(failure);
  communicators.changed.notify_all();
  Post(kFailed);
}

std::optional<Communicator::Failure> Communicator::GetFailure() const {
  if (!failed_) return std::nullopt;
  Lock lock(communicators.mutex);
  return failure_;
}

uint64_t Communicator::Finished() const {
  Lock lock(communicators.mutex);
  return last_finished_ ? *last_finished_ : creating_ ? 0 : progress_.Finished();
}

void Communicator::Close() {
  Lock lock(communicators.mutex);
  if (!close_by_) close_by_ = Clock::now() + kLongestClose;
  communicators.changed.notify_all();
}

bool Communicator::InFlight() const { return !creating_ && !last_finished_ && progress_.Finished() < Queued(); }

bool Communicator::AnyInFlightLocked() {
  return std::any_of(communicators.all.begin(), communicators.all.end(), [](auto& one) { return one->InFlight(); });
}

bool Communicator::AnyInFlight() {
  Lock lock(communicators.mutex);
  return AnyInFlightLocked();
}

bool Communicator::AwaitAll(Clock::duration most) {
  Lock lock(communicators.mutex);
  auto is_stalled = [&](auto& one) { return one->InFlight() && one->waited_ > most; };
  for (; AnyInFlightLocked(); communicators.changed.wait_for(lock, 1ms)) {
    if (std::any_of(communicators.all.begin(), communicators.all.end(), is_stalled)) return false;
  }
  return true;
}

void Communicator::CloseAll(const CompletionQueue& owner, bool orderly) {
  Lock lock(communicators.mutex);
  const auto all = communicators.all;
  lock.unlock();
  for (auto& one : all) {
    if (one->settings_.completions.get() != &owner) continue;
    if (!orderly) one->Fail({kAborted});
    one->Close();
    // A Worker can be terminated between Enter and Leave, and its streams are about to be destroyed.
    one->Leave();
    one->EndRun();
  }
}

void Communicator::AwaitClosed() {
  Lock lock(communicators.mutex);
  const auto all = communicators.all;
  for (auto& one : all) {
    if (!one->close_by_ || one->creating_ || one->size < 2) continue;
    communicators.changed.wait_until(lock, *one->close_by_, [&] { return one->last_finished_.has_value(); });
    const auto until = one->progress_.WasCaptured() ? Clock::now() + kLongestCloseWithGraphs : *one->close_by_;
    communicators.changed.wait_until(lock, until, [&] { return one->failure_ || one->released_; });
  }
}

}  // namespace cuda_sys
