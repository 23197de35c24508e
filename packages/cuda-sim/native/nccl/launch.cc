#include "launch.h"

#include <algorithm>

#include "control.h"
#include "generated/driver.h"

namespace cuda_sim::nccl {
namespace {

// A part that waits in its communicator's list.
struct WaitingPart {
  Communicator* owner;
  std::list<Part>::iterator part;
};

// Counts as a use of the communicator for as long as the driver keeps the work, queued or in a graph.
class Use {
 public:
  explicit Use(CommunicatorPointer used) : communicator(std::move(used)) {
    std::lock_guard guard(TheState().lock);
    communicator->uses++;
  }
  Use(const Use&) = delete;
  ~Use() {
    std::lock_guard guard(TheState().lock);
    if (--communicator->uses == 0) TheState().changed.notify_all();
  }

  const CommunicatorPointer communicator;
};

// `other` is a part of a peer, and `part` one of `rank`.
bool IsCounterpart(const Part& other, const Part& part, int rank) {
  if (part.is_collective()) return other.is_collective();
  return (other.pattern ^ part.pattern) == (kSend | kReceive) && other.root == rank;
}

bool Agree(const Part& a, const Part& b) {
  if (a.count != b.count || a.type != b.type) return false;
  return !a.is_collective() || (a.pattern == b.pattern && a.root == b.root && a.op == b.op);
}

// Every part of the collective or transfer, or none if some rank has not reached it.
std::vector<WaitingPart> FindParts(const WaitingPart& own) {
  const Part& part = *own.part;
  std::vector<WaitingPart> found;
  if (!part.is_collective()) found.push_back(own);
  for (auto& [rank, peer] : own.owner->clique->members) {
    if (!part.is_collective() && rank != part.root) continue;
    auto other = std::ranges::find_if(peer->unmatched,
                                      [&](const Part& other) { return IsCounterpart(other, part, own.owner->rank); });
    if (other == peer->unmatched.end() || peer->is_aborted) return {};
    found.push_back({peer.get(), other});
  }
  return found;
}

void Complete(const std::vector<WaitingPart>& found) {
  auto describe = [](const WaitingPart& waiting) {
    return "rank " + std::to_string(waiting.owner->rank) + " calls " + waiting.part->Describe();
  };
  std::vector<const Part*> parts;
  for (const WaitingPart& waiting : found) {
    if (!Agree(*found[0].part, *waiting.part)) {
      ReportMisuse(describe(found[0]) + ", but " + describe(waiting));
      waiting.owner->clique->error = ncclInvalidUsage;
      return;
    }
    parts.push_back(&*waiting.part);
  }
  Perform(parts);
  for (auto& [owner, part] : found) {
    owner->unmatched.erase(part);
    owner->is_waiting = !owner->unmatched.empty();
  }
}

// Completes each part for which this rank was the last to come.
void Match(Communicator& communicator) {
  std::list<Part>& parts = communicator.unmatched;
  // Completing a part removes it, and possibly a later one, so this holds on to the last one that stayed.
  auto kept = parts.end();
  while (communicator.clique->error == ncclSuccess) {
    const auto next = kept == parts.end() ? parts.begin() : std::next(kept);
    if (next == parts.end()) return;
    const std::vector<WaitingPart> found = FindParts({&communicator, next});
    if (found.empty()) {
      kept = next;
    } else {
      Complete(found);
    }
  }
}

// As over a network, only a rank that is waiting notices.
void NoticeKilledPeer(Communicator& communicator) {
  if (!communicator.is_waiting) return;
  SetLastError("the rank on device " + std::to_string(*communicator.clique->killed_device) + " was killed");
  communicator.has_lost_peer = true;
}

void Run(Communicator& communicator, const std::vector<Part>& parts) {
  std::unique_lock guard(TheState().lock);
  const Clique& clique = *communicator.clique;
  communicator.unmatched.assign(parts.begin(), parts.end());
  communicator.is_waiting = true;
  if (clique.killed_device) {
    NoticeKilledPeer(communicator);
  } else if (!communicator.is_aborted) {
    Match(communicator);
  }
  guard.unlock();
  cudaSimAwaitPeers(&communicator,
                    [&] { return !communicator.is_waiting || communicator.is_aborted || clique.error != ncclSuccess; });
  guard.lock();
  for (const Part& part : communicator.unmatched) PoisonOutput(part);
  communicator.unmatched.clear();
  communicator.is_waiting = false;
}

void CheckTransfersToSelf(const Launch& launch) {
  auto count = [&](unsigned pattern) {
    return std::ranges::count_if(launch.parts, [&](const Part& part) {
      return part.pattern == pattern && part.root == launch.communicator->rank;
    });
  };
  if (count(kSend) != count(kReceive)) {
    Fail(ncclInvalidUsage, "a rank's sends to itself and its receives from itself have to pair up in one group");
  }
}

}  // namespace

void Queue(const Launch& launch) {
  CheckTransfersToSelf(launch);
  const DeviceScope scope(launch.communicator->device);
  std::vector<Range> ranges;
  for (const Part& part : launch.parts) ranges.insert(ranges.end(), {part.input, part.output});
  auto run = [use = std::make_shared<Use>(launch.communicator), parts = launch.parts] {
    Run(*use->communicator, parts);
    return true;
  };
  const int code =
      cudaSimQueueCollective(launch.parts[0].function, launch.communicator.get(), launch.streams, ranges, run);
  if (code == CUDA_ERROR_INVALID_CONTEXT) {
    Fail(ncclUnhandledCudaError, "the stream is not in the primary context of the communicator's device");
  }
  if (code == CUDA_ERROR_STREAM_CAPTURE_ISOLATION) {
    Fail(ncclInvalidUsage, "a communicator's streams in one group have to be in the same capture, or in none");
  }
  CheckCuda(code);
}

}  // namespace cuda_sim::nccl

bool cudaSimKillPeer(int64_t device) {
  using namespace cuda_sim::nccl;
  std::lock_guard guard(TheState().lock);
  bool found = false;
  for (const auto& clique : TheState().cliques) {
    if (std::ranges::none_of(clique->members, [&](auto& member) { return member.second->device == device; })) continue;
    found = true;
    clique->killed_device = device;
    for (auto& [rank, member] : clique->members) NoticeKilledPeer(*member);
  }
  return found;
}
