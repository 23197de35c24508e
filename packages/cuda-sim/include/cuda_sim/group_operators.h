// What the reductions and scans of cooperative groups have in common.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {

#define __CUDA_SIM_GROUP_OPERATOR(name, combined)                 \
  template <class Value>                                          \
  struct name {                                                   \
    Value operator()(Value a, Value b) const { return combined; } \
  };
__CUDA_SIM_GROUP_OPERATOR(plus, a + b)
__CUDA_SIM_GROUP_OPERATOR(less, b < a ? b : a)
__CUDA_SIM_GROUP_OPERATOR(greater, a < b ? b : a)
__CUDA_SIM_GROUP_OPERATOR(bit_and, (a & b))
__CUDA_SIM_GROUP_OPERATOR(bit_or, a | b)
__CUDA_SIM_GROUP_OPERATOR(bit_xor, a ^ b)

template <class Value, class Combine>
inline Value __scan(const coalesced_group& group, Value value, Combine combine) {
  for (unsigned delta = 1; delta < group.size(); delta *= 2) {
    const Value below = group.shfl_up(value, delta);
    if (group.thread_rank() >= delta) value = combine(below, value);
  }
  return value;
}

}  // namespace cooperative_groups
