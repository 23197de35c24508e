// Stream-ordered allocation.
#pragma once

#include "allocation.h"

namespace cuda_sim::driver {

struct Pool {
  struct Block {
    RegionPointer region;
    std::shared_ptr<Charge> charge;
    OperationPointer freed;
    uint64_t stream_id;
  };

  Device* device = nullptr;
  CUmemoryPool handle = nullptr;
  bool is_default = false;
  size_t max_size = 0;
  RegionPointer addresses;
  std::set<CUdevice> peers;
  std::multimap<size_t, Block> free_blocks;
  // By stream id, the last free that no synchronizing call has covered.
  std::map<uint64_t, OperationPointer> unsynchronized_frees;
  std::array<int, 3> reuse_policies = {1, 1, 1};
  // Given to cuMemFree since the last wait. The driver's highest use, when reset, still includes these bytes.
  uint64_t lingering = 0;
  uint64_t release_threshold = 0, reserved = 0, reserved_high = 0, used = 0, used_high = 0;
};

// cuMemFree's way: no stream, and no wait.
void FreePooledMemoryNow(Allocation& allocation);
// For the calls in which the driver takes freed blocks back: those of a stream up to `last`, or all of a context's.
void SettleFrees(uint64_t stream_id, const OperationPointer& last);
void SettleFrees(const Context& context);
void TrimPoolsToThreshold(const Device& device);
void ReleaseIdlePoolMemory(const Device& device);

}  // namespace cuda_sim::driver
