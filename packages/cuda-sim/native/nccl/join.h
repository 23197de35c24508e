// Making communicators, and forming cliques of them.
#pragma once

#include "communicator.h"

namespace cuda_sim::nccl {

// Checks a configuration, which may be null. `otherwise` is the answer for that.
bool IsBlocking(const ncclConfig_t* config, bool otherwise);
CommunicatorPointer NewCommunicator(int device, bool is_blocking);
// Called with the lock, once the clique has all its members.
void MarkComplete(const std::shared_ptr<Clique>& clique);
// Waits with the lock, and fails if the communicator is aborted first.
void AwaitRanks(std::unique_lock<std::mutex>& guard, const Communicator& communicator,
                const std::function<bool()>& have_come);

}  // namespace cuda_sim::nccl
