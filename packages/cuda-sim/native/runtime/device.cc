// Devices, limits, streams and events.
#include "call.h"

using namespace cuda_sim::runtime;

cudaError_t cudaProfilerStart() { return Call(cuProfilerStart); }

cudaError_t cudaProfilerStop() { return Call(cuProfilerStop); }

cudaError_t cudaRuntimeGetVersion(int* version) {
  return Call([&] { return cuDriverGetVersion(version); }, Needs::kNothing);
}

cudaError_t cudaDriverGetVersion(int* version) {
  return Call([&] { return cuDriverGetVersion(version); }, Needs::kNothing);
}

cudaError_t cudaGetDeviceCount(int* count) {
  return Call([&] { return cuDeviceGetCount(count); }, Needs::kDriver);
}

cudaError_t cudaSetDevice(int device) {
  return Call([&] { return SelectDevice(device); }, Needs::kDriver);
}

cudaError_t cudaGetDevice(int* device) {
  auto body = [&] {
    if (!device) return CUDA_ERROR_INVALID_VALUE;
    if (cuCtxGetDevice(device) != CUDA_SUCCESS) *device = 0;
    return CUDA_SUCCESS;
  };
  return Call(body, Needs::kDriver);
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  return Call([&] { return cuDeviceGetAttribute(value, static_cast<CUdevice_attribute>(attribute), device); },
              Needs::kDriver);
}

cudaError_t cudaDeviceSynchronize() {
  return Call([&] { return cuCtxSynchronize(); });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  return Call([&] { return cuCtxGetLimit(value, static_cast<CUlimit>(limit)); });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  return Call([&] { return cuCtxSetLimit(static_cast<CUlimit>(limit), value); });
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) {
  return Call([&] { return cuStreamCreate(stream, 0); });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return Call([&] { return cuStreamCreate(stream, flags); });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  return Call([&] { return cuStreamDestroy(stream); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  return Call([&] { return cuStreamQuery(stream); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return Call([&] { return cuStreamSynchronize(stream); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
  return Call([&] { return cuStreamWaitEvent(stream, event, flags); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* user) {
  return Call([&] { return cuLaunchHostFunc(stream, function, user); });
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  return Call([&] { return cuEventCreate(event, 0); });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return Call([&] { return cuEventCreate(event, flags); });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  return Call([&] { return cuEventDestroy(event); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return Call([&] { return cuEventRecord(event, stream); });
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  return Call([&] { return cuEventQuery(event); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  return Call([&] { return cuEventSynchronize(event); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  return Call([&] { return cuEventElapsedTime(milliseconds, start, end); });
}
