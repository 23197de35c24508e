#pragma once

#include "../cuda_sim/group_operators.h"

namespace cooperative_groups {

template <class Value, class Combine = plus<Value>>
inline Value inclusive_scan(const coalesced_group& group, Value value, Combine combine = {}) {
  return __scan(group, value, combine);
}

template <class Value, class Combine = plus<Value>>
inline Value exclusive_scan(const coalesced_group& group, Value value, Combine combine = {}) {
  const Value below = group.shfl_up(__scan(group, value, combine), 1);
  return group.thread_rank() == 0 ? Value{} : below;
}

}  // namespace cooperative_groups
