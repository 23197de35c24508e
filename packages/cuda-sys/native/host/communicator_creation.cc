// The thread that makes a communicator, and afterwards the driver calls that its watching thread must not make.
#include <system_error>

#include "../exit_guard.h"
#include "communicator.h"

namespace cuda_sys {
namespace {

constexpr int kNcclSystemError = 2;
constexpr int kStackSizeLimit = 0;

}  // namespace

void Communicator::Join(const NcclId& id, int my_rank, int ranks) {
  Start([this, id, my_rank, ranks] {
    const CommunicatorCalls& calls = settings_.calls;
    // In a group the call gives the handle at once, so it can be aborted while the group's end waits for the peers.
    Handle made = 0;
    calls.ncclGroupStart();
    const int status = calls.ncclCommInitRankConfig(&made, ranks, id, my_rank, nullptr);
    {
      Lock lock(shared_.mutex);
      handle = made;
      shared_.changed.notify_all();
    }
    Post(kStarted);
    const int ended = calls.ncclGroupEnd();
    return status == kSuccess ? ended : status;
  });
}

void Communicator::Split(std::shared_ptr<Communicator> parent, int color, int key) {
  Start([this, parent, color, key] {
    Lock lock(shared_.mutex);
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
      shared_.changed.wait(lock, [&] { return parent->abort_begun_; });
    }
    handle = made;
    parent->splits_--;
    parent_.reset();
    return status;
  });
}

void Communicator::Start(std::function<int()> create) {
  FinishAtExit(CloseAtExit);
  // It may outlive the Worker that opened the context.
  Check(settings_.calls.cuDevicePrimaryCtxRetain(&context_, settings_.device));
  Lock lock(shared_.mutex);
  StartLibraryThread([self = shared_from_this()] { self->Watch(); });
  shared_.all.insert(shared_from_this());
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

  Lock lock(shared_.mutex);
  creating_ = false;
  waited_ = {};
  if (!failure_) Post(kJoined);
  // JavaScript may leave a run open for any length of time.
  while (!shared_.changed.wait_for(lock, kWatchInterval, [this] { return last_finished_.has_value(); })) {
    const bool in_flight = InFlight();
    lock.unlock();
    EndRun();
    // After a kernel's fault the collectives never start. Then even reading a limit gives that fault.
    size_t stack_bytes = 0;
    if (in_flight) Check(calls.cuCtxGetLimit(&stack_bytes, kStackSizeLimit));
    lock.lock();
  }
  has_second_thread_ = false;
  shared_.changed.notify_all();
}

}  // namespace cuda_sys
