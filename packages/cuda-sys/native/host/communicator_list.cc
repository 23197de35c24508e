// What concerns all of the process's communicators.
#include <algorithm>
#include <utility>

#include "communicator.h"

namespace cuda_sys {
namespace {

using namespace std::chrono_literals;

// NCCL's release waits for the graphs that hold the communicator, and at exit those are never destroyed.
constexpr auto kLongestCloseWithGraphs = 1s;

}  // namespace

// Never destroyed: other threads may come here while the process exits.
Communicator::Shared& Communicator::shared_ = *new Shared;

bool Communicator::AnyInFlightLocked() {
  return std::any_of(shared_.all.begin(), shared_.all.end(), [](auto& one) { return one->InFlight(); });
}

bool Communicator::AnyInFlight() {
  Lock lock(shared_.mutex);
  return AnyInFlightLocked();
}

std::optional<Communicator::Clock::duration> Communicator::LongestWait(int device) {
  Lock lock(shared_.mutex);
  std::optional<Clock::duration> longest;
  for (auto& one : shared_.all) {
    if (one->settings_.device != device || !one->InFlight()) continue;
    longest = std::max(longest, std::optional(Clock::now() - one->advanced_at_));
  }
  return longest;
}

bool Communicator::AwaitAll(Clock::duration most) {
  Lock lock(shared_.mutex);
  auto is_stalled = [&](auto& one) { return one->InFlight() && one->waited_ > most; };
  for (; AnyInFlightLocked(); shared_.changed.wait_for(lock, 1ms)) {
    if (std::any_of(shared_.all.begin(), shared_.all.end(), is_stalled)) return false;
  }
  return true;
}

void Communicator::CloseAll(const CompletionQueue& owner, std::optional<int> exit_code) {
  Lock lock(shared_.mutex);
  const auto all = shared_.all;
  lock.unlock();
  for (auto& one : all) {
    if (one->settings_.completions.get() != &owner) continue;
    if (!exit_code) one->Fail({kAborted});
    one->Close(exit_code != 0);
    // A Worker can be terminated between Enter and Leave, and its streams are about to be destroyed.
    one->Leave();
    one->EndRun();
  }
}

void Communicator::CloseAtExit() {
  Lock lock(shared_.mutex);
  const auto all = shared_.all;
  lock.unlock();
  for (auto& one : all) one->Close(true);
  AwaitClosed();
}

void Communicator::AwaitClosed() {
  Lock lock(shared_.mutex);
  if (std::exchange(shared_.awaited_closed, true)) return;
  const auto all = shared_.all;
  for (auto& one : all) {
    if (!one->close_by_ || one->creating_ || one->size < 2) continue;
    shared_.changed.wait_until(lock, *one->close_by_, [&] { return one->last_finished_.has_value(); });
    const auto until = one->progress_.WasCaptured() ? Clock::now() + kLongestCloseWithGraphs : *one->close_by_;
    shared_.changed.wait_until(lock, until, [&] { return one->failure_ || one->released_; });
  }
}

}  // namespace cuda_sys
