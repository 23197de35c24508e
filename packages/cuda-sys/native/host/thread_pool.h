// A fixed set of threads that run one task together with the calling thread.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cuda_sys {

class ThreadPool {
 public:
  ~ThreadPool();

  // Runs task(0) here, and task(1) to task(thread_count - 1) on the pool. A thread that wakes after task(0) has
  // returned is skipped, so the task must divide its work dynamically. Returns when all have finished.
  void Run(size_t thread_count, const std::function<void(size_t)>& task);

 private:
  void Work(size_t index);

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable started_;
  // Atomics, so that a spinning thread takes no lock: sleeping on a contended one would make it miss a short task.
  std::atomic<const std::function<void(size_t)>*> task_{nullptr};
  std::atomic<size_t> thread_count_{0};
  std::atomic<size_t> sleepers_{0};
  std::atomic<bool> stopped_{false};
  std::atomic<uint64_t> generation_{0};
  std::atomic<size_t> working_{0};
};

}  // namespace cuda_sys
