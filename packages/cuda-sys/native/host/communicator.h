// An NCCL communicator from its creation to its release. One thread creates it, and another watches it: that one
// makes no driver call until it has aborted it, so it works while all others are blocked behind a collective.
#pragma once

#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "../completion_queue.h"
#include "collective_progress.h"

namespace cuda_sys {

class Communicator : public std::enable_shared_from_this<Communicator> {
 public:
  using Clock = CollectiveProgress::Clock;
  // The same orders as in communicators.ts.
  enum Event { kStarted, kJoined, kFailed };
  enum Reason { kNcclError, kDriverError, kTimeout, kAborted };
  struct Failure {
    Reason reason;
    int status = 0;
    std::string text = {};
  };
  struct Settings {
    CommunicatorCalls calls;
    int device;
    Clock::duration timeout;
    std::shared_ptr<CompletionQueue> completions;
    uint64_t ticket;
  };

  explicit Communicator(const Settings& settings) : settings_(settings), progress_(settings.calls.progress) {}

  // Each starts the threads, and comes once.
  void Join(const NcclId& id, int rank, int size);
  void Split(std::shared_ptr<Communicator> parent, int color, int key);

  // See CollectiveProgress. Enter returns false once it has failed.
  bool Enter(Handle stream, unsigned most_in_run);
  void Leave();
  void EndRun() { Check(progress_.EndRun(context_)); }
  uint64_t Queued() const { return progress_.Queued(); }
  // After a failure, this stays at the number that had finished before it.
  uint64_t Finished() const;

  // Only the first failure counts.
  void Fail(const Failure& failure);
  void FailInNccl(int status) { Fail({kNcclError, status, settings_.calls.ncclGetLastError(0)}); }
  std::optional<Failure> GetFailure() const;
  // Has it fail, and be aborted first, if collective `number` of `other` fails from now on.
  void DependOn(Communicator& other, uint64_t number);
  // The program has stopped waiting for the collectives that are queued now, so Close gives them little time.
  void Abandon() { abandoned_ = Queued(); }
  // Destroys it once its work has finished. It is aborted if that takes longer than the time limit, or with `hurry` a
  // few seconds.
  void Close(bool hurry);

  // Whether a collective of any thread has yet to finish.
  static bool AnyInFlight();
  // For how long a communicator on that device has had collectives in flight and finished none, if one has any.
  static std::optional<Clock::duration> LongestWait(int device);
  // Blocks until none is in flight, but returns false as soon as one has waited for its peers for longer than `most`.
  static bool AwaitAll(Clock::duration most);
  // For an environment that ends. If that has no exit code, it was terminated, and its communicators are aborted.
  static void CloseAll(const CompletionQueue& owner, std::optional<int> exit_code);
  // Blocks, for a limited time, until the closed ones have handed their last data to their peers.
  static void AwaitClosed();
  // For process.exit(0), which ends no environment.
  static void CloseAtExit();

  // Set before kJoined is posted. The handle is zero for a rank that a split left out.
  Handle handle = 0;
  int rank = 0, size = 0;

 private:
  using Lock = std::unique_lock<std::mutex>;
  struct Shared {
    std::mutex mutex;
    std::condition_variable changed;
    std::set<std::shared_ptr<Communicator>> all;
    // How many are freeing memory, and when the latest began to.
    std::atomic<int> releasing{0};
    Clock::time_point release_began;
    bool awaited_closed = false;
  };
  static constexpr std::chrono::milliseconds kWatchInterval{20};

  void Start(std::function<int()> create);
  void Check(int driver_status);
  void Post(Event event) { settings_.completions->Post(settings_.ticket, event); }
  void Create(const std::function<int()>& create);
  void Watch();
  void BeginAbort();
  void Release(bool aborted);
  // These need the lock.
  void FailLocked(const Failure& failure);
  bool InFlight() const;
  static bool AnyInFlightLocked();

  static Shared& shared_;
  const Settings settings_;
  Handle context_ = 0;
  CollectiveProgress progress_;
  // From Enter to Leave, which only its owner's thread calls.
  bool pauses_releases_ = false;
  std::atomic<bool> failed_{false};
  std::atomic<uint64_t> abandoned_{0};

  // The shared lock guards the rest.
  std::shared_ptr<Communicator> parent_;
  // Those that send the results of its collectives on, each with the latest number. After a failure, those that it
  // ended.
  std::map<std::shared_ptr<Communicator>, uint64_t> dependents_;
  std::optional<Failure> failure_;
  // Set when it fails or has no more work. From then on `progress_` is not read.
  std::optional<uint64_t> last_finished_;
  Clock::duration waited_{};
  // When it was last seen with nothing in flight, or with another number finished.
  Clock::time_point advanced_at_;
  std::optional<Clock::time_point> close_by_;
  int splits_ = 0;
  bool creating_ = true;
  bool has_second_thread_ = true;
  bool abort_begun_ = false;
  bool released_ = false;
};

}  // namespace cuda_sys
