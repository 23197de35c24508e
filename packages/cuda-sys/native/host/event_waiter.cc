#include "event_waiter.h"

#include <algorithm>

#include "../exit_guard.h"

namespace cuda_sys {

using namespace std::chrono_literals;

void EventWaiter::Start(const WaitCalls& calls, std::shared_ptr<void> teardown_delay) {
  StartLibraryThread([self = shared_from_this(), calls, delay = std::move(teardown_delay)] { self->Run(calls); });
}

void EventWaiter::Add(Handle context, Handle event, uint64_t ticket) {
  std::lock_guard lock(mutex_);
  incoming_.push_back({context, event, ticket, Clock::now()});
  changed_.notify_one();
}

void EventWaiter::Stop() {
  std::lock_guard lock(mutex_);
  stopped_ = true;
  changed_.notify_one();
}

bool EventWaiter::Settle(const WaitCalls& calls, const Wait& wait) {
  LibraryCall call;
  int status = calls.cuCtxSetCurrent(wait.context);
  if (status == kSuccess) status = calls.cuEventQuery(wait.event);
  if (status == kNotReady) return false;
  mailbox_->Post(wait.ticket, status);
  return true;
}

void EventWaiter::Run(const WaitCalls& calls) {
  std::vector<Wait> waits;
  auto woken = [this] { return stopped_ || !incoming_.empty(); };
  for (;;) {
    {
      std::unique_lock lock(mutex_);
      if (waits.empty()) {
        changed_.wait(lock, woken);
      } else {
        // Sleeping a fraction of the youngest wait's age bounds both the added latency and the CPU used.
        auto age = Clock::now() - waits.back().since;
        changed_.wait_for(lock, std::clamp<Clock::duration>(age / 64, 10us, 2ms), woken);
      }
      if (stopped_) return;
      waits.insert(waits.end(), incoming_.begin(), incoming_.end());
      incoming_.clear();
    }
    waits.erase(std::remove_if(waits.begin(), waits.end(), [&](const Wait& wait) { return Settle(calls, wait); }),
                waits.end());
  }
}

}  // namespace cuda_sys
