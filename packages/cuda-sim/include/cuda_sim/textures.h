// Texture and surface objects. The executor does the addressing and filtering.
#pragma once

#include "kernel.h"
#include "narrow_float.h"

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;

enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero = 0, cudaBoundaryModeClamp = 1, cudaBoundaryModeTrap = 2 };

namespace __cuda_sim {

template <class Value>
constexpr auto ChannelBytes(int) -> decltype(sizeof(Value{}.x)) {
  return sizeof(Value{}.x);
}
template <class Value>
constexpr Size ChannelBytes(long) {
  return sizeof(Value);
}

template <class Value>
inline Value Sample(Bits texture, Fetch fetch) {
  constexpr Size kBytes = ChannelBytes<Value>(0), kCount = sizeof(Value) / kBytes;
  static_assert(kBytes <= 4 && kCount != 3 && kCount <= 4, "a texture gives 1, 2 or 4 channels of up to 32 bits");
  unsigned channels[4];
  services->sample(texture, &fetch, channels);
  Value value;
  for (Size index = 0; index < kCount; ++index) {
    __builtin_memcpy(reinterpret_cast<char*>(&value) + index * kBytes, &channels[index], kBytes);
  }
  return value;
}

}  // namespace __cuda_sim

#define __CUDA_SIM_SPREAD(...) __VA_ARGS__

#define __CUDA_SIM_TEXTURE(name, parameters, ...)                                              \
  template <class Value>                                                                       \
  inline Value name(cudaTextureObject_t texture, __CUDA_SIM_SPREAD parameters) {               \
    return __cuda_sim::Sample<Value>(texture, {__VA_ARGS__});                                  \
  }                                                                                            \
  template <class Value>                                                                       \
  inline void name(Value* result, cudaTextureObject_t texture, __CUDA_SIM_SPREAD parameters) { \
    *result = __cuda_sim::Sample<Value>(texture, {__VA_ARGS__});                               \
  }

__CUDA_SIM_TEXTURE(tex1Dfetch, (int index), 0, {}, index, 0)
__CUDA_SIM_TEXTURE(tex1D, (float x), 1, {x}, 0, 0)
__CUDA_SIM_TEXTURE(tex2D, (float x, float y), 2, {x, y}, 0, 0)
__CUDA_SIM_TEXTURE(tex3D, (float x, float y, float z), 3, {x, y, z}, 0, 0)
__CUDA_SIM_TEXTURE(tex1DLod, (float x, float level), 1, {x}, 0, level)
__CUDA_SIM_TEXTURE(tex2DLod, (float x, float y, float level), 2, {x, y}, 0, level)
__CUDA_SIM_TEXTURE(tex3DLod, (float x, float y, float z, float level), 3, {x, y, z}, 0, level)
__CUDA_SIM_TEXTURE(tex1DLayered, (float x, int layer), 1, {x}, layer, 0)
__CUDA_SIM_TEXTURE(tex2DLayered, (float x, float y, int layer), 2, {x, y}, layer, 0)
__CUDA_SIM_TEXTURE(tex1DLayeredLod, (float x, int layer, float level), 1, {x}, layer, level)
__CUDA_SIM_TEXTURE(tex2DLayeredLod, (float x, float y, int layer, float level), 2, {x, y}, layer, level)

#define __CUDA_SIM_SURFACE_PARAMETERS(...) \
  cudaSurfaceObject_t surface, __VA_ARGS__, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap

#define __CUDA_SIM_SURFACE(name, parameters, ...)                                                        \
  template <class Value>                                                                                 \
  inline void name##read(Value* result, __CUDA_SIM_SURFACE_PARAMETERS parameters) {                      \
    const void* texel = __cuda_sim::services->texel(surface, __VA_ARGS__, sizeof(Value), mode);          \
    texel ? __builtin_memcpy(result, texel, sizeof(Value)) : __builtin_memset(result, 0, sizeof(Value)); \
  }                                                                                                      \
  template <class Value>                                                                                 \
  inline Value name##read(__CUDA_SIM_SURFACE_PARAMETERS parameters) {                                    \
    const void* texel = __cuda_sim::services->texel(surface, __VA_ARGS__, sizeof(Value), mode);          \
    Value value{};                                                                                       \
    if (texel) __builtin_memcpy(&value, texel, sizeof value);                                            \
    return value;                                                                                        \
  }                                                                                                      \
  template <class Value>                                                                                 \
  inline void name##write(Value value, __CUDA_SIM_SURFACE_PARAMETERS parameters) {                       \
    void* texel = __cuda_sim::services->texel(surface, __VA_ARGS__, sizeof value, mode);                 \
    if (texel) __builtin_memcpy(texel, &value, sizeof value);                                            \
  }

__CUDA_SIM_SURFACE(surf1D, (int x), x, 0, 0)
__CUDA_SIM_SURFACE(surf2D, (int x, int y), x, y, 0)
__CUDA_SIM_SURFACE(surf3D, (int x, int y, int z), x, y, z)
__CUDA_SIM_SURFACE(surf1DLayered, (int x, int layer), x, 0, layer)
__CUDA_SIM_SURFACE(surf2DLayered, (int x, int y, int layer), x, y, layer)
