// What the driver library exports for the stand-ins of cuBLAS, cuFFT, cuSOLVER and NCCL.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

struct CUstream_st;

namespace cuda_sim {

// Device memory that queued work reads or writes. An empty range is ignored.
struct Range {
  const void* address;
  size_t bytes;
};

}  // namespace cuda_sim

extern "C" {
// Queues `compute` as a kernel would be, and returns a CUresult. A range that is not all in memory that the stream's
// context can reach makes it fault in place of running. `function` names it in the message. `compute` returns
// false if the host had too little memory. It must not throw, since each library may have its own C++ runtime.
int cudaSimQueueLibraryWork(const char* function, CUstream_st* stream, const std::vector<cuda_sim::Range>& ranges,
                            const std::function<bool()>& compute);
void cudaSimCountLibraryHandles(int change);
void cudaSimCountStaleHandleUse();

// Queues work that may wait for other devices' work. It comes after the communicator's earlier work, on any stream,
// and takes its place in each of `streams`. They have to be the current context's, and in one capture or none.
int cudaSimQueueCollective(const char* function, const void* communicator, const std::vector<CUstream_st*>& streams,
                           const std::vector<cuda_sim::Range>& ranges, const std::function<bool()>& compute);
// For that work's `compute`. Lets other work run until `is_over` holds or the device faults. `is_over` is called with
// the driver's lock, and again whenever cudaSimAwaitPeers or cudaSimWakeCollectives is called.
void cudaSimAwaitPeers(const void* communicator, const std::function<bool()>& is_over);
void cudaSimWakeCollectives();
}
