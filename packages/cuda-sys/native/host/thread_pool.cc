#include "thread_pool.h"

#include <chrono>
#include <system_error>

namespace cuda_sys {
namespace {

// Long enough to bridge one turn of the event loop between two slices of a transfer.
constexpr std::chrono::microseconds kSpinTime{200};

}  // namespace

ThreadPool::~ThreadPool() {
  {
    std::lock_guard lock(mutex_);
    stopped_ = true;
  }
  started_.notify_all();
  for (auto& thread : threads_) thread.join();
}

void ThreadPool::Run(size_t thread_count, const std::function<void(size_t)>& task) {
  if (thread_count <= 1) return task(0);
  try {
    while (threads_.size() + 1 < thread_count) threads_.emplace_back(&ThreadPool::Work, this, threads_.size() + 1);
  } catch (const std::system_error&) {
    // At the process's thread limit, the threads that exist do the work.
  }
  thread_count_ = thread_count;
  task_ = &task;
  generation_++;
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

void ThreadPool::Work(size_t index) {
  using Clock = std::chrono::steady_clock;
  uint64_t seen = 0;
  auto has_work = [&] { return stopped_ || generation_ != seen; };
  for (;;) {
    for (auto until = Clock::now() + kSpinTime; !has_work() && Clock::now() < until;) std::this_thread::yield();
    if (!has_work()) {
      std::unique_lock lock(mutex_);
      sleepers_++;
      started_.wait(lock, has_work);
      sleepers_--;
    }
    if (stopped_) return;
    seen = generation_;
    working_++;
    const auto* task = task_.load();
    if (task && index < thread_count_) (*task)(index);
    working_--;
  }
}

}  // namespace cuda_sys
