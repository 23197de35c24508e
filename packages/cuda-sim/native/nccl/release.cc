// Finalizing, destroying and aborting.
#include <algorithm>

#include "group.h"

namespace cuda_sim::nccl {
namespace {

// As in NCCL, a graph that holds its work keeps it in use until that is destroyed, even after an abort.
bool IsUnused(const CommunicatorPointer& communicator) { return communicator->uses == 0; }

void AwaitUnused(const CommunicatorPointer& communicator) {
  std::unique_lock guard(TheState().lock);
  TheState().changed.wait(guard, [&] { return IsUnused(communicator); });
}

// The communicators that can be freed now. In NCCL the last rank of a process to be released frees them all.
std::vector<CommunicatorPointer> Leave(const CommunicatorPointer& communicator) {
  std::unique_lock guard(TheState().lock);
  TheState().changed.wait(guard, [&] { return !communicator->has_background_call; });
  const std::shared_ptr<Clique> clique = communicator->clique;
  if (!communicator->has_joined()) {
    if (clique) std::erase_if(clique->members, [&](auto& member) { return member.second == communicator; });
    return {communicator};
  }
  if (++clique->released < clique->members.size()) return {};
  TheState().cliques.erase(clique);
  std::vector<CommunicatorPointer> members;
  for (auto& [rank, member] : clique->members) members.push_back(member);
  TheState().changed.wait(guard, [&] { return std::ranges::all_of(members, IsUnused); });
  clique->members.clear();
  return members;
}

void Release(ncclComm_t handle, const CommunicatorPointer& communicator) {
  RemoveHandle(handle);
  // Freeing waits for all that the device is running.
  for (const CommunicatorPointer& member : Leave(communicator)) member->memory.reset();
}

void AddRelease(ncclComm_t handle, const CommunicatorPointer& communicator) {
  AddToGroup({communicator, nullptr, [=] { Release(handle, communicator); }, true});
}

}  // namespace
}  // namespace cuda_sim::nccl

using namespace cuda_sim::nccl;

ncclResult_t ncclCommFinalize(ncclComm_t handle) {
  return CallInGroup([&] {
    if (!handle) return;
    const CommunicatorPointer communicator = GetReadyCommunicator(handle);
    if (communicator->is_finalized.exchange(true)) Fail(ncclInvalidArgument, "the communicator is already finalized");
    AddToGroup({communicator, nullptr, [=] { AwaitUnused(communicator); }});
  });
}

ncclResult_t ncclCommDestroy(ncclComm_t handle) {
  return CallInGroup([&] {
    if (!handle) return;
    const CommunicatorPointer communicator = GetCommunicator(handle);
    CheckStatus(*communicator);
    AddRelease(handle, communicator);
  });
}

ncclResult_t ncclCommAbort(ncclComm_t handle) {
  return CallInGroup([&] {
    if (!handle) return;
    const CommunicatorPointer communicator = GetCommunicator(handle);
    {
      std::lock_guard guard(TheState().lock);
      communicator->is_aborted = true;
      TheState().changed.notify_all();
    }
    cudaSimWakeCollectives();
    AddRelease(handle, communicator);
  });
}
