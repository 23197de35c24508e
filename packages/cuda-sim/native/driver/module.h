#pragma once

#include "context.h"
#include "executor/executor.h"

namespace cuda_sim::driver {

struct Function {
  Context* context;
  CUmodule module;
  executor::Kernel kernel;
  // Stands for the module's code, so that a graph faults if it runs after the module is unloaded.
  RegionPointer lifetime;
  std::array<int, CU_FUNC_ATTRIBUTE_MAX> attributes = {};

  executor::Extent required_cluster() const;
};

struct Module {
  Context* context;
  executor::Module image;
  std::vector<CUfunction> functions = {};
  RegionPointer lifetime = Region::Borrow(nullptr, 0);
};

std::shared_ptr<Function> GetFunction(CUfunction handle);
void UnloadModule(uint64_t handle);

}  // namespace cuda_sim::driver
