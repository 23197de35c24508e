// Arrays are stored row by row. Only their memory requirements follow the hardware's tiling.
#pragma once

#include "virtual_memory.h"

namespace cuda_sim::driver {

struct ArrayStorage {
  RegionPointer region;
  size_t required_bytes;
  std::shared_ptr<Charge> charge = nullptr;
  std::shared_ptr<PhysicalMemory> tiles = nullptr;
};

struct Array {
  Context* context;
  CUDA_ARRAY3D_DESCRIPTOR description;
  size_t element_bytes;
  std::shared_ptr<ArrayStorage> storage = nullptr;
  size_t offset = 0;
  bool is_level = false;

  uint8_t* bytes() const { return storage->region->begin() + offset; }
  size_t row_bytes() const { return description.Width * element_bytes; }
  size_t rows() const { return std::max<size_t>(description.Height, 1); }
  size_t slices() const { return std::max<size_t>(description.Depth, 1); }
};

struct MipmappedArray {
  Context* context;
  std::vector<CUarray> levels;
};

size_t ElementBytes(CUarray_format format, unsigned channels);
std::shared_ptr<Array> GetArray(CUarray handle);

}  // namespace cuda_sim::driver
