// A thread's open group. A call outside any is a group of its own.
#pragma once

#include "launch.h"

namespace cuda_sim::nccl {

// A call that waits on the host. A group starts all of its jobs before it finishes any.
struct Job {
  CommunicatorPointer communicator;
  std::function<void()> start, finish;
  // Releasing blocks, whatever the communicator's setting.
  bool is_release = false;
};

void AddToGroup(Job job);
void AddToGroup(const CommunicatorPointer& communicator, const Part& part, cudaStream_t stream);
// Whether the running call is between the program's own ncclGroupStart and ncclGroupEnd.
bool IsInCallersGroup();

// Runs a call that may add to the group. If it fails, so does the group.
ncclResult_t CallInGroup(const std::function<void()>& body, const char* function = __builtin_FUNCTION());

}  // namespace cuda_sim::nccl
