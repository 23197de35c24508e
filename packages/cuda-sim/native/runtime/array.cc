#include "call.h"

using namespace cuda_sim::runtime;

namespace {

struct ChannelFormat {
  cudaChannelFormatKind kind;
  int bits;
  CUarray_format format;
};

constexpr ChannelFormat kChannelFormats[] = {
    {cudaChannelFormatKindUnsigned, 8, CU_AD_FORMAT_UNSIGNED_INT8},
    {cudaChannelFormatKindUnsigned, 16, CU_AD_FORMAT_UNSIGNED_INT16},
    {cudaChannelFormatKindUnsigned, 32, CU_AD_FORMAT_UNSIGNED_INT32},
    {cudaChannelFormatKindSigned, 8, CU_AD_FORMAT_SIGNED_INT8},
    {cudaChannelFormatKindSigned, 16, CU_AD_FORMAT_SIGNED_INT16},
    {cudaChannelFormatKindSigned, 32, CU_AD_FORMAT_SIGNED_INT32},
    {cudaChannelFormatKindFloat, 16, CU_AD_FORMAT_HALF},
    {cudaChannelFormatKindFloat, 32, CU_AD_FORMAT_FLOAT},
};

template <class Create>
int CreateArray(const cudaChannelFormatDesc* channels, cudaExtent extent, unsigned flags, Create create) {
  if (!channels) return cudaErrorInvalidValue;
  auto [x, y, z, w, kind] = *channels;
  if ((y != 0 && y != x) || (z != 0 && z != y) || w != z) return cudaErrorInvalidChannelDescriptor;
  for (const ChannelFormat& known : kChannelFormats) {
    if (known.kind != kind || known.bits != x) continue;
    CUDA_ARRAY3D_DESCRIPTOR description = {extent.width, extent.height,        extent.depth,
                                           known.format, w ? 4u : y ? 2u : 1u, flags};
    return create(&description);
  }
  return kind > cudaChannelFormatKindNone ? cudaErrorNotSupported : cudaErrorInvalidChannelDescriptor;
}

int CreatePlainArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, cudaExtent extent, unsigned flags) {
  return CreateArray(channels, extent, flags,
                     [&](auto* description) { return cuArray3DCreate((CUarray*)array, description); });
}

CUDA_ARRAY_MEMORY_REQUIREMENTS* ForDriver(cudaArrayMemoryRequirements* requirements) {
  return reinterpret_cast<CUDA_ARRAY_MEMORY_REQUIREMENTS*>(requirements);
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, size_t width, size_t height,
                            unsigned flags) {
  return Call([&] { return CreatePlainArray(array, channels, {width, height, 0}, flags); });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* channels, cudaExtent extent,
                              unsigned flags) {
  return Call([&] { return CreatePlainArray(array, channels, extent, flags); });
}

cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t* array, const cudaChannelFormatDesc* channels,
                                     cudaExtent extent, unsigned levels, unsigned flags) {
  return Call([&] {
    return CreateArray(channels, extent, flags, [&](auto* description) {
      return cuMipmappedArrayCreate((CUmipmappedArray*)array, description, levels);
    });
  });
}

cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmapped, unsigned level) {
  return Call([&] { return cuMipmappedArrayGetLevel((CUarray*)array, (CUmipmappedArray)mipmapped, level); });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return Call([&] { return array ? cuArrayDestroy((CUarray)array) : CUDA_SUCCESS; });
}

cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t array) {
  return Call([&] { return array ? cuMipmappedArrayDestroy((CUmipmappedArray)array) : CUDA_SUCCESS; });
}

cudaError_t cudaArrayGetMemoryRequirements(cudaArrayMemoryRequirements* requirements, cudaArray_t array, int device) {
  return Call([&] { return cuArrayGetMemoryRequirements(ForDriver(requirements), (CUarray)array, device); });
}

cudaError_t cudaMipmappedArrayGetMemoryRequirements(cudaArrayMemoryRequirements* requirements,
                                                    cudaMipmappedArray_t array, int device) {
  return Call(
      [&] { return cuMipmappedArrayGetMemoryRequirements(ForDriver(requirements), (CUmipmappedArray)array, device); });
}
