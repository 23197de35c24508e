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

class Crew {
 public:
  ~Crew();

  // Runs task(0) here and task(1) to task(members - 1) on those threads that wake before task(0) returns,
  // so the task must share its work out dynamically. Returns when all that joined have finished.
  void Run(size_t members, const std::function<void(size_t)>& task);

 private:
  void Work(size_t member);

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable started_;
  // A thread that is awake takes no lock: one that slept on a contended lock would miss a short task.
  std::atomic<const std::function<void(size_t)>*> task_{nullptr};
  std::atomic<size_t> members_{0};
  std::atomic<size_t> sleepers_{0};
  std::atomic<bool> stopped_{false};
  std::atomic<uint64_t> round_{0};
  std::atomic<size_t> working_{0};
};

}  // namespace cuda_sys
