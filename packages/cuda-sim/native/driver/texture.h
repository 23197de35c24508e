#pragma once

#include "array.h"
#include "executor/executor.h"

namespace cuda_sim::driver {

// A texture or surface object. Its handle is the address of `texture`, which is what kernels read.
struct TextureObject {
  executor::Texture texture;
  Context* context = nullptr;
  bool is_surface = false;
  CUDA_RESOURCE_DESC resource = {};
  CUDA_TEXTURE_DESC description = {};
  RegionPointer memory;
  // Stands for the object itself, so that queued work faults once it is destroyed.
  RegionPointer lifetime;
};

void DestroyTextureObject(uint64_t handle);

}  // namespace cuda_sim::driver
