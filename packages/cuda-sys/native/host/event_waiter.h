// Waits for CUDA events on one thread. It polls instead of blocking in the driver, so one
// thread serves any number of events of any kind, and can stop at any moment.
#pragma once

#include <chrono>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <vector>

#include "../completion_queue.h"
#include "driver_calls.h"

namespace cuda_sys {

class EventWaiter : public std::enable_shared_from_this<EventWaiter> {
 public:
  explicit EventWaiter(std::shared_ptr<CompletionQueue> completions) : completions_(std::move(completions)) {}

  // Starts the thread, which holds `teardown_delay` for as long as it may touch an event.
  void Start(const WaitCalls& calls, std::shared_ptr<void> teardown_delay);
  // Posts the event's status under `ticket` once it is anything but "not ready".
  void Add(Handle context, Handle event, uint64_t ticket);
  void Stop();

 private:
  using Clock = std::chrono::steady_clock;
  struct Wait {
    Handle context;
    Handle event;
    uint64_t ticket;
    Clock::time_point since;
  };

  void Run(const WaitCalls& calls);
  bool PostIfDone(const WaitCalls& calls, const Wait& wait);

  std::shared_ptr<CompletionQueue> completions_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<Wait> incoming_;
  bool stopped_ = false;
};

}  // namespace cuda_sys
