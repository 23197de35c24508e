#include <algorithm>

#include "group.h"
#include "join.h"

namespace cuda_sim::nccl {

// One rank's call of ncclCommSplit.
struct SplitRequest {
  int color, key;
  // Null for NCCL_SPLIT_NOCOLOR.
  CommunicatorPointer child;
  bool is_answered = false;
};

namespace {

using SplitRequests = std::vector<std::shared_ptr<SplitRequest>>;

// `requests` are in the order of the parent's ranks, which decides between equal keys.
void FormCliques(SplitRequests requests) {
  std::ranges::stable_sort(requests, {}, &SplitRequest::key);
  std::map<int, std::shared_ptr<Clique>> by_color;
  for (const auto& request : requests) {
    request->is_answered = true;
    if (!request->child) continue;
    std::shared_ptr<Clique>& clique = by_color[request->color];
    if (!clique) clique = std::make_shared<Clique>();
    request->child->clique = clique;
    request->child->rank = clique->members.size();
    request->child->size = std::ranges::count(requests, request->color, &SplitRequest::color);
    clique->members[request->child->rank] = request->child;
  }
  for (auto& [color, clique] : by_color) MarkComplete(clique);
  TheState().changed.notify_all();
}

void RequestSplit(Communicator& parent, const std::shared_ptr<SplitRequest>& request) {
  // These outlive the lock, since the last reference to one frees its child.
  SplitRequests oldest;
  std::lock_guard guard(TheState().lock);
  parent.split_requests.push_back(request);
  for (auto& [rank, member] : parent.clique->members) {
    if (member->split_requests.empty() || member->is_aborted) return;
    oldest.push_back(member->split_requests.front().lock());
    if (!oldest.back()) return;
  }
  for (auto& [rank, member] : parent.clique->members) member->split_requests.pop_front();
  FormCliques(oldest);
}

// As in NCCL, the handle is written only at the end, and it is the parent that is aborted to end the wait.
void FinishSplit(const Communicator& parent, const SplitRequest& request, ncclComm_t* handle) {
  std::unique_lock guard(TheState().lock);
  AwaitRanks(guard, parent, [&] { return request.is_answered; });
  guard.unlock();
  if (request.child) *handle = library::Handles<Communicator>::Add<ncclComm_t>(request.child);
}

}  // namespace
}  // namespace cuda_sim::nccl

using namespace cuda_sim::nccl;

ncclResult_t ncclCommSplit(ncclComm_t parent_handle, int color, int key, ncclComm_t* handle, ncclConfig_t* config) {
  const ncclResult_t status = CallInGroup([&] {
    const CommunicatorPointer parent = GetReadyCommunicator(parent_handle);
    Out(handle) = nullptr;
    auto request = std::make_shared<SplitRequest>(SplitRequest{color, key, nullptr});
    if (color != NCCL_SPLIT_NOCOLOR)
      request->child = NewCommunicator(parent->device, IsBlocking(config, parent->is_blocking));
    AddToGroup({parent, [=] { RequestSplit(*parent, request); }, [=] { FinishSplit(*parent, *request, handle); }});
  });
  // Only the parent's own status says that this call is still in progress.
  return status == ncclInProgress ? ncclSuccess : status;
}
