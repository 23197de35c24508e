// How far the GPU has got through one communicator's collectives. Their stream writes to pinned words before and
// after them, so reading the progress needs no driver call, which could block behind the very collective.
#pragma once

#include <atomic>
#include <chrono>
#include <mutex>

#include "driver_calls.h"

namespace cuda_sys {

class CollectiveProgress {
 public:
  using Clock = std::chrono::steady_clock;

  explicit CollectiveProgress(const ProgressCalls& calls) : calls_(calls) {}

  // These three need the context to be current, and return its status.
  int Allocate();
  // Around a call that queues a collective, or with `most_in_run` 0 around the replay of a graph that has some.
  // Up to `most_in_run` calls in a row share their writes. Enter returns kClosed after Close.
  int Enter(Handle stream, unsigned most_in_run);
  int Leave();
  // Queues the write that Leave put off, if any. It must come before all other work on that stream.
  int EndRun(Handle context);
  // Refuses further calls, and returns whether the last one has left.
  bool Close();
  void Free();

  uint64_t Queued() const { return queued_; }
  uint64_t Finished() const;
  bool WasCaptured() const { return was_captured_; }
  // For how long the collective that has its turn has been waiting. One thread calls this, at short intervals.
  Clock::duration Waited();

  static constexpr int kClosed = -1;

 private:
  struct Words {
    // Twice the number that have finished, plus 1 while the next is running.
    std::atomic<uint32_t> count;
    // A graph writes the same values at each replay, so Waited clears this to see the next one.
    std::atomic<uint32_t> replay;
  };

  int Write(std::atomic<uint32_t>& word, uint64_t value);
  int WriteEnd();

  const ProgressCalls calls_;
  Words* words_ = nullptr;
  std::atomic<uint64_t> queued_{0};
  // A captured call can wait for its peers too, as NCCL connects to them.
  std::atomic<bool> capturing_{false};
  std::atomic<bool> was_captured_{false};

  // Held during driver calls.
  std::mutex mutex_;
  Handle stream_ = 0;
  unsigned in_run_ = 0;
  bool shares_writes_ = false;
  bool in_call_ = false;
  bool closed_ = false;

  uint32_t last_count_ = 0;
  bool in_replay_ = false;
  bool waited_ = false;
  Clock::time_point since_;
};

}  // namespace cuda_sys
