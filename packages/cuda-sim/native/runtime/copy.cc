#include <optional>

#include "call.h"

using namespace cuda_sim::runtime;

namespace {

// Either linear memory with its pitch, or a position in an array.
struct Plane {
  const void* pointer;
  size_t pitch;
  cudaArray_const_t array = nullptr;
  size_t x = 0, y = 0;
};

// A kind is checked only for the sides that it puts on the device.
CUmemorytype TypeOf(const Plane& plane, cudaMemcpyKind kind, cudaMemcpyKind device_kind) {
  if (plane.array) return CU_MEMORYTYPE_ARRAY;
  return kind == device_kind || kind == cudaMemcpyDeviceToDevice ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_UNIFIED;
}

bool Contradicts(const Plane& plane, cudaMemcpyKind kind, cudaMemcpyKind host_kind) {
  return plane.array && (kind == host_kind || kind == cudaMemcpyHostToHost);
}

int CopyPlane(Plane target, Plane source, size_t width, size_t height, cudaMemcpyKind kind,
              std::optional<cudaStream_t> stream = {}) {
  if (static_cast<unsigned>(kind) > cudaMemcpyDefault || Contradicts(target, kind, cudaMemcpyDeviceToHost) ||
      Contradicts(source, kind, cudaMemcpyHostToDevice)) {
    return cudaErrorInvalidMemcpyDirection;
  }
  if ((!target.array && target.pitch < width) || (!source.array && source.pitch < width))
    return cudaErrorInvalidPitchValue;
  CUDA_MEMCPY2D copy = {source.x,
                        source.y,
                        TypeOf(source, kind, cudaMemcpyDeviceToHost),
                        nullptr,
                        Address(source.pointer),
                        (CUarray)source.array,
                        source.pitch,
                        target.x,
                        target.y,
                        TypeOf(target, kind, cudaMemcpyHostToDevice),
                        nullptr,
                        Address(target.pointer),
                        (CUarray)target.array,
                        target.pitch,
                        width,
                        height};
  return stream ? cuMemcpy2DAsync(&copy, *stream) : cuMemcpy2DUnaligned(&copy);
}

}  // namespace

cudaError_t cudaMemcpy(void* target, const void* source, size_t size, cudaMemcpyKind kind) {
  return Call([&] { return CopyPlane({target, size}, {source, size}, size, 1, kind); });
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t size, cudaMemcpyKind kind, cudaStream_t stream) {
  return Call([&] { return CopyPlane({target, size}, {source, size}, size, 1, kind, stream); });
}

cudaError_t cudaMemcpy2D(void* target, size_t target_pitch, const void* source, size_t source_pitch, size_t width,
                         size_t height, cudaMemcpyKind kind) {
  return Call([&] { return CopyPlane({target, target_pitch}, {source, source_pitch}, width, height, kind); });
}

cudaError_t cudaMemcpy2DAsync(void* target, size_t target_pitch, const void* source, size_t source_pitch, size_t width,
                              size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return Call([&] { return CopyPlane({target, target_pitch}, {source, source_pitch}, width, height, kind, stream); });
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t target, size_t x, size_t y, const void* source, size_t pitch, size_t width,
                                size_t height, cudaMemcpyKind kind) {
  return Call([&] { return CopyPlane({nullptr, 0, target, x, y}, {source, pitch}, width, height, kind); });
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t target, size_t x, size_t y, const void* source, size_t pitch,
                                     size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return Call([&] { return CopyPlane({nullptr, 0, target, x, y}, {source, pitch}, width, height, kind, stream); });
}

cudaError_t cudaMemcpy2DFromArray(void* target, size_t pitch, cudaArray_const_t source, size_t x, size_t y,
                                  size_t width, size_t height, cudaMemcpyKind kind) {
  return Call([&] { return CopyPlane({target, pitch}, {nullptr, 0, source, x, y}, width, height, kind); });
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* target, size_t pitch, cudaArray_const_t source, size_t x, size_t y,
                                       size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream) {
  return Call([&] { return CopyPlane({target, pitch}, {nullptr, 0, source, x, y}, width, height, kind, stream); });
}
