#pragma once

#include "executor/kernel_code.h"

namespace cuda_sim::executor {

// Writes four channels: the bits of floats, or integers where the texture is read as such.
void Sample(abi::Bits texture, const abi::Fetch* fetch, unsigned* channels);

void* LocateTexel(abi::Bits surface, int x, int y, int z, size_t bytes, int boundary_mode);

}  // namespace cuda_sim::executor
