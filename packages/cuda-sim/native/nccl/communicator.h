#pragma once

#include <atomic>
#include <condition_variable>
#include <list>
#include <map>
#include <optional>
#include <set>

#include "errors.h"
#include "library/handle.h"
#include "part.h"

namespace cuda_sim::nccl {

struct Communicator;
struct SplitRequest;
using CommunicatorPointer = std::shared_ptr<Communicator>;

// The communicators that were joined together.
struct Clique {
  // By rank.
  std::map<int, CommunicatorPointer> members;
  // Orders the launches of a group alike on every rank.
  uint64_t number = 0;
  bool is_complete = false;
  // Why it could not be joined, or that its ranks' calls did not match.
  std::atomic<ncclResult_t> error = ncclSuccess;
  // The device of a rank that a test has killed.
  std::optional<int> killed_device;
  size_t released = 0;
};

// One rank. Its fields, and its clique's, are guarded by State::lock unless they are atomic or set once.
struct Communicator {
  Communicator(int device, bool is_blocking) : device(device), is_blocking(is_blocking) {}

  bool has_joined() const { return clique && clique->is_complete; }

  const int device;
  const bool is_blocking;
  int rank = 0, size = 0;
  std::shared_ptr<Clique> clique;
  // It is freed by hand, since the driver may drop the last reference to a communicator under its own lock.
  std::optional<library::OwnMemory> memory;

  // That of its last call, if it does not block.
  ncclResult_t status = ncclSuccess;
  bool has_lost_peer = false;
  // A thread of ours is carrying out a call of a communicator that does not block.
  bool has_background_call = false;
  std::atomic<bool> is_finalized = false, is_aborted = false;
  // Queued launches, and graphs that hold one.
  size_t uses = 0;
  // What its running launch still waits for.
  std::list<Part> unmatched;
  std::atomic<bool> is_waiting = false;
  // Its splits that some rank has not asked for yet.
  std::list<std::weak_ptr<SplitRequest>> split_requests;
  // The last thread to queue work outside a group.
  uint64_t ungrouped_thread = 0;
};

struct State {
  // The driver takes it under its own lock, so nothing that holds it may call the driver.
  std::mutex lock;
  std::condition_variable changed;
  // The complete ones, until their last rank is released.
  std::set<std::shared_ptr<Clique>> cliques;
};

State& TheState();

CommunicatorPointer GetCommunicator(ncclComm_t handle);
// Fails if it has an error, or if an earlier call is still in progress.
void CheckStatus(const Communicator& communicator);
// One that has joined its peers, and whose status is good.
CommunicatorPointer GetReadyCommunicator(ncclComm_t handle);
void RemoveHandle(ncclComm_t handle);

// NCCL selects devices through the runtime, so afterwards the caller's device has its primary context current.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  DeviceScope(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  int previous_;
};

int CurrentDevice();

}  // namespace cuda_sim::nccl
