#pragma once

#define __CUDA_SIM_VECTOR4(name, Element, alignment) \
  struct alignas(alignment) name {                   \
    Element x, y, z, w;                              \
  };                                                 \
  inline name make_##name(Element x, Element y, Element z, Element w) { return {x, y, z, w}; }

#define __CUDA_SIM_VECTORS(name, Element)                                              \
  struct name##1 { Element x; };                                                       \
  struct alignas(2 * sizeof(Element)) name##2 { Element x, y; };                       \
  struct name##3 { Element x, y, z; };                                                 \
  inline name##1 make_##name##1(Element x) { return {x}; }                             \
  inline name##2 make_##name##2(Element x, Element y) { return {x, y}; }               \
  inline name##3 make_##name##3(Element x, Element y, Element z) { return {x, y, z}; } \
  __CUDA_SIM_VECTOR4(name##4, Element, sizeof(Element) < 4 ? 4 * sizeof(Element) : 16)

#define __CUDA_SIM_WIDE_VECTORS(name, Element) \
  __CUDA_SIM_VECTORS(name, Element)            \
  __CUDA_SIM_VECTOR4(name##4_16a, Element, 16) \
  __CUDA_SIM_VECTOR4(name##4_32a, Element, 32)

__CUDA_SIM_VECTORS(char, signed char)
__CUDA_SIM_VECTORS(uchar, unsigned char)
__CUDA_SIM_VECTORS(short, short)
__CUDA_SIM_VECTORS(ushort, unsigned short)
__CUDA_SIM_VECTORS(int, int)
__CUDA_SIM_VECTORS(uint, unsigned)
__CUDA_SIM_VECTORS(float, float)
__CUDA_SIM_WIDE_VECTORS(long, long)
__CUDA_SIM_WIDE_VECTORS(ulong, unsigned long)
__CUDA_SIM_WIDE_VECTORS(longlong, long long)
__CUDA_SIM_WIDE_VECTORS(ulonglong, unsigned long long)
__CUDA_SIM_WIDE_VECTORS(double, double)

struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
  constexpr dim3(uint3 size) : x(size.x), y(size.y), z(size.z) {}
  constexpr operator uint3() const { return uint3{x, y, z}; }
};
