#include "call.h"

#include <mutex>
#include <utility>

namespace cuda_sim::runtime {
namespace {

constexpr int kMostDevices = 16;

thread_local cudaError_t last_error = cudaSuccess;
std::mutex retention_lock;
bool retained[kMostDevices];

}  // namespace

// The runtime keeps one reference to each primary context that it has used.
CUresult SelectDevice(int device) {
  std::lock_guard guard(retention_lock);
  CUcontext context;
  if (CUresult code = cuDevicePrimaryCtxRetain(&context, device)) return code;
  if (std::exchange(retained[device], true)) cuDevicePrimaryCtxRelease(device);
  return cuCtxSetCurrent(context);
}

CUresult Prepare(Needs needs) {
  if (needs == Needs::kNothing) return CUDA_SUCCESS;
  CUcontext context = nullptr;
  CUresult code = cuCtxGetCurrent(&context);
  if (code == CUDA_ERROR_NOT_INITIALIZED) code = cuInit(0);
  return code != CUDA_SUCCESS || context || needs == Needs::kDriver ? code : SelectDevice(0);
}

cudaError_t Remember(int code) {
  auto error = static_cast<cudaError_t>(code);
  if (error != cudaSuccess && error != cudaErrorNotReady) last_error = error;
  return error;
}

}  // namespace cuda_sim::runtime

cudaError_t cudaGetLastError() { return std::exchange(cuda_sim::runtime::last_error, cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return cuda_sim::runtime::last_error; }

const char* cudaGetErrorName(cudaError_t error) { return NameOf(error) ? NameOf(error) : "unrecognized error code"; }

const char* cudaGetErrorString(cudaError_t error) {
  const char* text = nullptr;
  cuGetErrorString(static_cast<CUresult>(error), &text);
  return text ? text : cudaGetErrorName(error);
}
