#include "launch.h"

namespace cuda_sim::driver {
namespace {

void CheckOccupancyFlags(unsigned flags) { Require(flags <= CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE); }

void ActiveBlocks(int* blocks, CUfunction handle, int threads, size_t shared_bytes, unsigned flags) {
  auto function = GetFunction(handle);
  CheckOccupancyFlags(flags);
  Require(threads > 0);
  Out(blocks) = BlocksPerMultiprocessor(*function, threads, shared_bytes);
}

void BestBlockSize(int* grid, int* block, CUfunction handle, CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes,
                   int limit, unsigned flags) {
  auto function = GetFunction(handle);
  CheckOccupancyFlags(flags);
  Require(grid && block && limit >= 0);
  *grid = *block = 0;
  int largest = std::min<int>(limit > 0 ? limit : INT32_MAX, function->kernel.max_threads);
  for (int aligned = RoundUp(largest, 32); aligned > 0; aligned -= 32) {
    int threads = std::min(aligned, largest);
    if (shared_bytes_for) {
      Lock().unlock();
      shared_bytes = shared_bytes_for(threads);
      Lock().lock();
    }
    int blocks = BlocksPerDevice(*function, threads, shared_bytes);
    if (blocks * threads <= *grid * *block) continue;
    *grid = blocks;
    *block = threads;
  }
}

}  // namespace

int BlocksPerMultiprocessor(const Function& function, uint64_t threads, size_t dynamic_shared_bytes) {
  auto limit = [&](CUdevice_attribute attribute) -> size_t { return function.context->device->Attribute(attribute); };
  size_t dynamic_limit = function.attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES];
  if (threads == 0 || threads > limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK) ||
      dynamic_shared_bytes > dynamic_limit)
    return 0;
  size_t shared_bytes = function.kernel.static_shared_bytes + dynamic_shared_bytes +
                        limit(CU_DEVICE_ATTRIBUTE_RESERVED_SHARED_MEMORY_PER_BLOCK);
  return std::min({limit(CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR),
                   limit(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / RoundUp(threads, 32),
                   limit(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR) / RoundUp(shared_bytes, 128)});
}

int BlocksPerDevice(const Function& function, uint64_t threads, size_t dynamic_shared_bytes) {
  return BlocksPerMultiprocessor(function, threads, dynamic_shared_bytes) *
         function.context->device->Attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
}

}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t shared_bytes) {
  return Call([&] { ActiveBlocks(blocks, function, threads, shared_bytes, 0); });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function, int threads,
                                                              size_t shared_bytes, unsigned flags) {
  return Call([&] { ActiveBlocks(blocks, function, threads, shared_bytes, flags); });
}

CUresult cuOccupancyMaxPotentialBlockSize(int* grid, int* block, CUfunction function,
                                          CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int limit) {
  return Call([&] { BestBlockSize(grid, block, function, shared_bytes_for, shared_bytes, limit, 0); });
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* grid, int* block, CUfunction function,
                                                   CUoccupancyB2DSize shared_bytes_for, size_t shared_bytes, int limit,
                                                   unsigned flags) {
  return Call([&] { BestBlockSize(grid, block, function, shared_bytes_for, shared_bytes, limit, flags); });
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction handle, const CUlaunchConfig* config) {
  return Call([&] {
    auto function = GetFunction(handle);
    cuda_sim::executor::Launch launch = DescribeLaunch(*function, Out(config));
    auto names_cluster = [](auto& attribute) { return attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION; };
    bool clustered = Volume(function->required_cluster()) > 0 ||
                     std::any_of(config->attrs, config->attrs + config->numAttrs, names_cluster);
    int blocks = BlocksPerDevice(*function, Volume(launch.block), launch.dynamic_shared_bytes);
    Out(clusters) = clustered ? blocks / Volume(launch.cluster) : 0;
  });
}

CUresult cuOccupancyMaxPotentialClusterSize(int* size, CUfunction handle, const CUlaunchConfig* config) {
  return Call([&] {
    auto function = GetFunction(handle);
    Require(config);
    uint64_t required = Volume(function->required_cluster());
    Out(size) = required ? required : LargestCluster(*function);
  });
}
