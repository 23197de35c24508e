#pragma once

#include <set>

#include "context.h"

namespace cuda_sim::driver {

struct Node {
  Work work;
  // Indices of earlier nodes.
  std::set<size_t> dependencies;
  uint64_t handle;
};

struct Graph {
  std::vector<Node> nodes;
};

struct ExecutableGraph {
  Context* context;
  std::vector<Node> nodes;
  unsigned long long flags;
  OperationPointer last_launch = nullptr;
};

}  // namespace cuda_sim::driver
