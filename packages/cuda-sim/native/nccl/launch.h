// The work that a communicator queues, which meets that of its peers as it runs.
#pragma once

#include "communicator.h"

namespace cuda_sim::nccl {

// All that one group asks of one communicator. It runs as one kernel.
struct Launch {
  CommunicatorPointer communicator;
  std::vector<Part> parts = {};
  std::vector<cudaStream_t> streams = {};
};

void Queue(const Launch& launch);

}  // namespace cuda_sim::nccl
