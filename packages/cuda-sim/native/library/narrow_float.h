#pragma once

#include <cstdint>

#include "cuda_sim/narrow_float.h"

namespace cuda_sim::library {

// A half with 10 fraction bits, or a bfloat16 with 7.
template <int kFraction>
struct NarrowFloat {
  NarrowFloat() = default;
  explicit NarrowFloat(double value) : bits(__cuda_sim::Narrow<kFraction>(value)) {}
  operator double() const { return __cuda_sim::Widen<kFraction>(bits); }
  uint16_t bits;
};

}  // namespace cuda_sim::library
