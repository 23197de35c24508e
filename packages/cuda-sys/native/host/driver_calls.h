// The driver functions that our threads call. JavaScript resolves them through the generated bindings, so
// discovery, symbol versions and CUDA_SYS_DISABLE apply to them too.
#pragma once

#include <cstddef>
#include <cstdint>

namespace cuda_sys {

using Handle = uint64_t;

constexpr int kSuccess = 0;
constexpr int kNotReady = 600;
constexpr unsigned kNonBlockingStream = 1;

// cuStreamQuery or cuEventQuery.
using Query = int (*)(Handle handle);

struct WaitCalls {
  int (*cuCtxSetCurrent)(Handle context);
  int (*cuEventQuery)(Handle event);
};

struct ReleaseCalls {
  int (*cuCtxSetCurrent)(Handle context);
  int (*cuStreamQuery)(Handle stream);
  int (*cuStreamIsCapturing)(Handle stream, int* status);
  int (*cuStreamEndCapture)(Handle stream, Handle* graph);
  int (*cuGraphDestroy)(Handle graph);
  int (*cuEventQuery)(Handle event);
  int (*cuStreamSynchronize)(Handle stream);
  int (*cuEventSynchronize)(Handle event);
  int (*cuEventRecord)(Handle event, Handle stream);
};

struct PoolCalls {
  int (*cuMemPoolGetAttribute)(Handle pool, int attribute, void* value);
  int (*cuMemPoolSetAttribute)(Handle pool, int attribute, void* value);
  int (*cuMemPoolTrimTo)(Handle pool, size_t keep);
  int (*cuMemFreeAsync)(Handle memory, Handle stream);
  int (*cuStreamCreate)(Handle* stream, unsigned flags);
  int (*cuStreamSynchronize)(Handle stream);
  int (*cuStreamDestroy)(Handle stream);
};

struct TransferCalls {
  int (*cuCtxSetCurrent)(Handle context);
  int (*cuMemHostAlloc)(void** memory, size_t bytes, unsigned flags);
  int (*cuMemFreeHost)(void* memory);
  int (*cuStreamCreate)(Handle* stream, unsigned flags);
  int (*cuStreamSynchronize)(Handle stream);
  int (*cuStreamQuery)(Handle stream);
  int (*cuStreamDestroy)(Handle stream);
  int (*cuEventCreate)(Handle* event, unsigned flags);
  int (*cuEventRecord)(Handle event, Handle stream);
  int (*cuEventQuery)(Handle event);
  int (*cuEventDestroy)(Handle event);
  int (*cuMemcpyHtoDAsync)(uint64_t target, const void* source, size_t bytes, Handle stream);
  int (*cuMemcpyDtoHAsync)(void* target, uint64_t source, size_t bytes, Handle stream);
  // Null where it cannot be used.
  int (*cuStreamWriteValue32)(Handle stream, uint64_t address, uint32_t value, unsigned flags);
};

struct ProgressCalls {
  int (*cuCtxSetCurrent)(Handle context);
  int (*cuMemHostAlloc)(void** memory, size_t bytes, unsigned flags);
  int (*cuMemFreeHost)(void* memory);
  int (*cuStreamIsCapturing)(Handle stream, int* status);
  int (*cuStreamWriteValue32)(Handle stream, uint64_t address, uint32_t value, unsigned flags);
};

struct NcclId {
  char bytes[128];
};

struct CommunicatorCalls {
  ProgressCalls progress;
  int (*cuCtxGetLimit)(size_t* value, int limit);
  int (*cuDevicePrimaryCtxRetain)(Handle* context, int device);
  int (*cuDevicePrimaryCtxRelease)(int device);
  int (*ncclGroupStart)();
  int (*ncclGroupEnd)();
  int (*ncclCommInitRankConfig)(Handle* communicator, int size, NcclId id, int rank, void* config);
  int (*ncclCommSplit)(Handle parent, int color, int key, Handle* communicator, void* config);
  int (*ncclCommUserRank)(Handle communicator, int* rank);
  int (*ncclCommCount)(Handle communicator, int* size);
  int (*ncclCommGetAsyncError)(Handle communicator, int* status);
  const char* (*ncclGetLastError)(Handle communicator);
  int (*ncclCommAbort)(Handle communicator);
  int (*ncclCommDestroy)(Handle communicator);
};

}  // namespace cuda_sys
