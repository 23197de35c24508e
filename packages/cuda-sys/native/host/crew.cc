#include "crew.h"

#include <chrono>
#include <system_error>

namespace cuda_sys {
namespace {

// Long enough to bridge one turn of the event loop between two slices of a transfer.
constexpr std::chrono::microseconds kStayAwake{200};

}  // namespace

Crew::~Crew() {
  {
    std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  started_.notify_all();
  for (auto& thread : threads_) thread.join();
}

void Crew::Run(size_t members, const std::function<void(size_t)>& task) {
  try {
    while (threads_.size() + 1 < members) threads_.emplace_back(&Crew::Work, this, threads_.size() + 1);
  } catch (const std::system_error&) {
    // At the process's thread limit, the threads that exist do the work.
  }
  if (members <= 1) return task(0);
  members_ = members;
  task_ = &task;
  round_++;
  if (sleepers_ > 0) {
    {
      std::lock_guard lock(mutex_);
    }
    started_.notify_all();
  }
  task(0);
  task_ = nullptr;
  while (working_ > 0) std::this_thread::yield();
}

void Crew::Work(size_t member) {
  using Clock = std::chrono::steady_clock;
  uint64_t seen = 0;
  auto called = [&] { return stopped_ || round_ != seen; };
  for (;;) {
    for (auto until = Clock::now() + kStayAwake; !called() && Clock::now() < until;) std::this_thread::yield();
    if (!called()) {
      std::unique_lock lock(mutex_);
      sleepers_++;
      started_.wait(lock, called);
      sleepers_--;
    }
    if (stopped_) return;
    seen = round_;
    working_++;
    const auto* task = task_.load();
    if (task && member < members_) (*task)(member);
    working_--;
  }
}

}  // namespace cuda_sys
