#include <bit>

#include "call.h"

using namespace cuda_sim::runtime;

namespace {

// Where the driver refuses a size of 0, the runtime gives a null pointer.
CUresult AllocateNothing(void** pointer) {
  if (!pointer) return CUDA_ERROR_INVALID_VALUE;
  *pointer = nullptr;
  return CUDA_SUCCESS;
}

}  // namespace

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return Call([&] { return cuMemGetInfo(free, total); });
}

cudaError_t cudaMalloc(void** pointer, size_t size) {
  return Call([&] { return size ? cuMemAlloc(AddressOut(pointer), size) : AllocateNothing(pointer); });
}

cudaError_t cudaMallocManaged(void** pointer, size_t size, unsigned flags) {
  return Call([&] { return size ? cuMemAllocManaged(AddressOut(pointer), size, flags) : AllocateNothing(pointer); });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return Call([&] {
    if (!pitch || (width && height)) return cuMemAllocPitch(AddressOut(pointer), pitch, width, height, 4);
    *pitch = 0;
    return AllocateNothing(pointer);
  });
}

cudaError_t cudaFree(void* pointer) {
  return Call([&] { return cuMemFree(Address(pointer)); });
}

cudaError_t cudaMallocAsync(void** pointer, size_t size, cudaStream_t stream) {
  return Call([&] { return cuMemAllocAsync(AddressOut(pointer), size, stream); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return Call([&] { return cuMemFreeAsync(Address(pointer), stream); });
}

cudaError_t cudaMallocHost(void** pointer, size_t size) {
  return Call([&] { return cuMemAllocHost(pointer, size); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned flags) {
  return Call([&] { return cuMemHostAlloc(pointer, size, flags); });
}

cudaError_t cudaFreeHost(void* pointer) {
  return Call([&] { return cuMemFreeHost(pointer); });
}

cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned flags) {
  return Call([&] { return cuMemHostRegister(pointer, size, flags); });
}

cudaError_t cudaHostUnregister(void* pointer) {
  return Call([&] { return cuMemHostUnregister(pointer); });
}

cudaError_t cudaMemset(void* pointer, int value, size_t size) {
  return Call([&] { return cuMemsetD8(Address(pointer), value, size); });
}

cudaError_t cudaMemsetAsync(void* pointer, int value, size_t size, cudaStream_t stream) {
  return Call([&] { return cuMemsetD8Async(Address(pointer), value, size, stream); });
}

cudaError_t cudaMemAdvise(const void* pointer, size_t count, cudaMemoryAdvise advice, cudaMemLocation location) {
  return Call([&] {
    return cuMemAdvise(Address(pointer), count, static_cast<CUmem_advise>(advice),
                       std::bit_cast<CUmemLocation>(location));
  });
}

cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t count, cudaMemLocation location, unsigned flags,
                                 cudaStream_t stream) {
  return Call([&] {
    return cuMemPrefetchAsync(Address(pointer), count, std::bit_cast<CUmemLocation>(location), flags, stream);
  });
}

cudaError_t cudaMemRangeGetAttribute(void* data, size_t size, cudaMemRangeAttribute attribute, const void* pointer,
                                     size_t count) {
  return Call([&] {
    return cuMemRangeGetAttribute(data, size, static_cast<CUmem_range_attribute>(attribute), Address(pointer), count);
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* result, const void* pointer) {
  return Call([&] {
    if (!result) return CUDA_ERROR_INVALID_VALUE;
    *result = {};
    int managed = 0;
    CUpointer_attribute wanted[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                                    CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER,
                                    CU_POINTER_ATTRIBUTE_IS_MANAGED};
    void* data[] = {&result->type, &result->device, &result->devicePointer, &result->hostPointer, &managed};
    CUresult code = cuPointerGetAttributes(5, wanted, data, Address(pointer));
    if (managed) result->type = cudaMemoryTypeManaged;
    return code;
  });
}
