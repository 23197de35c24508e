// The heap behind malloc and new in kernels. It lies apart from the host's, which a kernel's overrun must not damage.
#pragma once

#include <cstddef>

namespace cuda_sim::executor {

// Poisoned memory, or null once `limit` bytes would be in use.
void* HeapAllocate(size_t bytes, size_t limit);

// False if `address` is no live allocation.
bool HeapRelease(void* address);

}  // namespace cuda_sim::executor
