// The native handles that one environment owns, and the threads that release them: on request, in the order
// queued within each context, and all that remain when a Worker ends.
#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <vector>

#include "../completion_queue.h"
#include "driver_calls.h"

namespace cuda_sys {

// The same order as `STYLES` in releases.ts.
enum class ReleaseStyle {
  kValue,           // function(handle, extra)
  kPointer,         // function(&handle)
  kStream,          // as kValue; at teardown its work is awaited before anything is released
  kPrimaryContext,  // function(extra); kept at teardown while memory of the context is leaked
  kEvent,           // as kStream, for an event that follows the work on a borrowed stream
  kCapture,         // a stream whose capture is abandoned at teardown; nothing is released
  kEngine,          // as kValue; at teardown it goes before the memory that it may be copying to
};

struct Release {
  // The creating call writes straight to this field, so terminating a Worker can never lose the handle.
  // Zero means that there is nothing to release.
  Handle handle = 0;
  Handle context = 0;
  uint64_t function = 0;
  uint64_t extra = 0;
  ReleaseStyle style = ReleaseStyle::kValue;
  // ArrayBuffers that may still reach the memory.
  int views = 0;
  // For kEvent: how many BeginWork calls still lack their EndWork, and the stream that they named.
  int open_work = 0;
  Handle stream = 0;
};

class ReleaseList : public std::enable_shared_from_this<ReleaseList> {
 public:
  explicit ReleaseList(std::shared_ptr<CompletionQueue> completions) : completions_(std::move(completions)) {}

  int Run(Release release);

  // These run on the environment's thread.
  void Bind(const ReleaseCalls& calls);
  const ReleaseCalls& calls() const { return calls_; }
  uint64_t Add(const Release& release);
  Release* Find(uint64_t id);
  // Returns the handle that the creating call wrote. From now on, the idle gate watches a stream or an event.
  Handle ReadHandle(const Release& release);
  void Forget(uint64_t id);
  void CountViews(uint64_t id, int change);
  int RunNow(uint64_t id);
  void BeginWork(Release& event, Handle stream);
  int EndWork(Release& event);
  // Returns the job's number, which the next three take.
  uint64_t Queue(uint64_t id);
  bool IsQueued(uint64_t job);
  // Makes a job that has not begun an entry again, and returns its new id. Zero means that it is too late.
  uint64_t Reclaim(uint64_t job);
  // Runs the job ahead of the others, and whether or not the context is idle.
  void Prioritize(uint64_t job);
  // These two stop waiting for an idle moment. The first posts `ticket` once all that was queued before it has
  // been released; the second blocks until then, and for up to a second for other threads' releases too.
  void Drain(uint64_t ticket);
  void DrainSync();
  bool HasJobs();
  // See idle_gate.h. Resume ends the latest pause.
  void Pause(Handle context);
  void Resume();
  void TearDown();
  // While the token lives, on any thread, the remaining entries are not released. A thread that may use or produce
  // one of their handles holds a token.
  std::shared_ptr<void> DelayTeardown();

 private:
  struct Job {
    Release release;
    bool running = false;
  };
  // The numbers of one context's jobs. `prioritized` is a subset of `all`.
  struct ContextQueue {
    std::set<uint64_t> all, prioritized;
  };
  struct PendingDrain {
    uint64_t last_job;
    uint64_t ticket;
  };

  void RunWhenIdle(const Release& release);
  // These need the lock.
  bool IsUrgent(uint64_t job) const;
  void TryNextJob(const ContextQueue& queue, std::unique_lock<std::mutex>& lock);
  void Remove(uint64_t job);
  void CompleteDrains();
  void StartThread();

  void Work();
  bool IsCapturing(Handle stream) const;
  void AbandonCapture(const Release& stream);
  // The function that asks whether the entry is idle, or null unless it is a stream or an event.
  Query QueryOf(const Release& release) const;
  void AwaitWork(const Release& release);
  void ReleaseRemaining();

  std::shared_ptr<CompletionQueue> completions_;
  ReleaseCalls calls_{};
  // By id, which is the order of creation. The environment's thread owns it until TearDown.
  std::map<uint64_t, Release> entries_;
  uint64_t next_id_ = 1;
  std::vector<Handle> pauses_;

  std::mutex mutex_;
  std::condition_variable changed_;
  // By number, which is the order of queuing.
  std::map<uint64_t, Job> jobs_;
  uint64_t last_job_ = 0;
  // There is a thread for each queue, so one that blocks in the driver delays no other context.
  std::map<Handle, ContextQueue> queues_;
  std::deque<Handle> queues_without_thread_;
  size_t threads_ = 0;
  std::deque<PendingDrain> drains_;
  int delays_ = 0;
  bool ended_ = false;
  std::chrono::steady_clock::time_point ended_at_;
};

}  // namespace cuda_sys
