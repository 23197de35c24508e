#pragma once

#include "../cuda_sim/group_operators.h"

namespace cooperative_groups {

template <class Value, class Combine>
inline Value reduce(const coalesced_group& group, Value value, Combine combine) {
  return group.shfl(__scan(group, value, combine), group.size() - 1);
}

}  // namespace cooperative_groups
