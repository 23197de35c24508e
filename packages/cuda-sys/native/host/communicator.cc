// Watching, aborting and releasing one communicator.
#include "communicator.h"

#include <algorithm>
#include <utility>

#include "../exit_guard.h"
#include "idle_gate.h"

namespace cuda_sys {
namespace {

using namespace std::chrono_literals;

constexpr Communicator::Clock::duration kHurriedClose = 5s;
constexpr auto kUsualRelease = 2s;

}  // namespace

void Communicator::Watch() {
  // NCCL's own threads use the driver for as long as the communicator exists.
  LibraryCall inside;
  const auto start = Clock::now();
  Lock lock(shared_.mutex);
  for (uint64_t finished = 0; !last_finished_;) {
    int status = kSuccess;
    if (!creating_ && handle != 0) settings_.calls.ncclCommGetAsyncError(handle, &status);
    if (status != kSuccess) FailLocked({kNcclError, status, settings_.calls.ncclGetLastError(0)});
    if (failure_) break;
    waited_ = creating_ ? Clock::now() - start : progress_.Waited();
    const uint64_t before = std::exchange(finished, creating_ ? 0 : progress_.Finished());
    if (!InFlight() || finished != before) advanced_at_ = Clock::now();
    if (waited_ > settings_.timeout) FailLocked({kTimeout});
    if (close_by_ && (creating_ || Clock::now() > *close_by_)) FailLocked({kAborted});
    if (close_by_ && !failure_ && splits_ == 0 && !InFlight()) last_finished_ = Queued();
    if (!last_finished_) shared_.changed.wait_for(lock, kWatchInterval);
  }
  shared_.changed.notify_all();
  const bool aborted = failure_.has_value();
  lock.unlock();
  if (aborted) BeginAbort();
  Release(aborted);
}

// In a group, ncclCommAbort only ends the kernels and the blocked calls. The group's end frees the communicator.
void Communicator::BeginAbort() {
  Lock lock(shared_.mutex);
  shared_.changed.wait(lock, [this] { return handle != 0 || !creating_; });
  // The abort lets their kernels start, which must not send what it leaves.
  for (auto& entry : dependents_) shared_.changed.wait(lock, [&] { return entry.first->abort_begun_; });
  lock.unlock();
  settings_.calls.ncclGroupStart();
  if (handle != 0) settings_.calls.ncclCommAbort(handle);
  lock.lock();
  abort_begun_ = true;
  shared_.changed.notify_all();
}

void Communicator::Release(bool aborted) {
  const CommunicatorCalls& calls = settings_.calls;
  while (!progress_.Close()) std::this_thread::sleep_for(1ms);
  Lock lock(shared_.mutex);
  // Freeing waits for running kernels and holds up all other driver calls, on which a collective's peer may depend.
  auto free_memory = [&](auto call) {
    while (has_second_thread_ || splits_ > 0 || AnyInFlightLocked()) shared_.changed.wait_for(lock, 2ms);
    shared_.releasing++;
    shared_.release_began = Clock::now();
    lock.unlock();
    call();
    lock.lock();
    shared_.releasing--;
    shared_.changed.notify_all();
  };
  free_memory([&] {
    calls.progress.cuCtxSetCurrent(context_);
    if (aborted) calls.ncclGroupEnd();
    if (!aborted && handle != 0) calls.ncclCommDestroy(handle);
  });
  released_ = true;
  dependents_.clear();
  shared_.changed.wait(lock, [this] { return close_by_.has_value(); });
  free_memory([&] {
    progress_.Free();
    if (context_ != 0) calls.cuDevicePrimaryCtxRelease(settings_.device);
  });
  shared_.all.erase(shared_from_this());
}

bool Communicator::Enter(Handle stream, unsigned most_in_run) {
  // A release that is under way would wait for this collective, while holding up the calls that follow it.
  if (shared_.releasing > 0) {
    Lock lock(shared_.mutex);
    const auto until = shared_.release_began + kUsualRelease;
    shared_.changed.wait_until(lock, until, [] { return shared_.releasing == 0; });
  }
  if (failed_) return false;
  // So would another thread's release that has just found the GPU idle.
  if (!std::exchange(pauses_releases_, true)) idle_gate::Pause(context_);
  const int status = progress_.Enter(stream, most_in_run);
  Check(status);
  if (status != kSuccess) Leave();
  return status == kSuccess;
}

void Communicator::Leave() {
  Check(progress_.Leave());
  if (std::exchange(pauses_releases_, false)) idle_gate::Resume(context_);
}

void Communicator::Check(int driver_status) {
  if (driver_status != kSuccess) Fail({kDriverError, driver_status});
}

void Communicator::Fail(const Failure& failure) {
  Lock lock(shared_.mutex);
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
  for (const auto& [dependent, number] : std::exchange(dependents_, {})) {
    if (number <= *last_finished_ || dependent->last_finished_) continue;
    dependents_[dependent] = number;
    dependent->FailLocked(failure);
  }
  shared_.changed.notify_all();
  Post(kFailed);
}

void Communicator::DependOn(Communicator& other, uint64_t number) {
  Lock lock(shared_.mutex);
  if (other.last_finished_ || number <= other.progress_.Finished()) return;
  auto& dependents = other.dependents_;
  for (auto entry = dependents.begin(); entry != dependents.end();)
    entry = entry->first->last_finished_ ? dependents.erase(entry) : std::next(entry);
  uint64_t& latest = dependents[shared_from_this()];
  latest = std::max(latest, number);
}

std::optional<Communicator::Failure> Communicator::GetFailure() const {
  if (!failed_) return std::nullopt;
  Lock lock(shared_.mutex);
  return failure_;
}

uint64_t Communicator::Finished() const {
  Lock lock(shared_.mutex);
  return last_finished_ ? *last_finished_ : creating_ ? 0 : progress_.Finished();
}

void Communicator::Close(bool hurry) {
  hurry = hurry || Finished() < abandoned_;
  const auto until = Clock::now() + (hurry ? kHurriedClose : std::max(kHurriedClose, settings_.timeout));
  Lock lock(shared_.mutex);
  close_by_ = std::min(until, close_by_.value_or(until));
  shared_.changed.notify_all();
}

bool Communicator::InFlight() const { return !creating_ && !last_finished_ && progress_.Finished() < Queued(); }

}  // namespace cuda_sys
