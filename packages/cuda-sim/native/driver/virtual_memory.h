#pragma once

#include "allocation.h"

namespace cuda_sim::driver {

// What cuMemCreate makes. Its mappings keep it alive after cuMemRelease.
struct PhysicalMemory {
  PhysicalMemory(Device& device, size_t size, const CUmemAllocationProp& properties)
      : size(size), properties(properties), charge(device, size), pages(size) {}

  bool is_tile_pool() const { return properties.allocFlags.usage & CU_MEM_CREATE_USAGE_TILE_POOL; }

  size_t size;
  CUmemAllocationProp properties;
  Charge charge;
  SharedPages pages;
  CUmemGenericAllocationHandle handle = 0;
  unsigned references = 1;
};

struct AddressReservation {
  RegionPointer region;
};

}  // namespace cuda_sim::driver
