// Where concurrentManagedAccess is 0, the host may not touch managed memory while GPU work is unsynchronized.
// Kernels use the same addresses, so the pages are closed whenever such work is outstanding and none is running.
#pragma once

#include <cstddef>

namespace cuda_sim::driver {

struct Device;
struct Stream;
struct Work;

// Moves the managed memory that the work names to the device. If the device may not use it, the work becomes a fault.
void NoteDeviceWork(Work& work, const Device& device);
void NoteSynchronized();
void UpdateManagedProtection();
void DetachManagedMemory(const Stream& stream);
// The managed bytes that have moved to the device. They show as used, but give way to any allocation.
size_t ResidentManagedBytes(const Device& device);

}  // namespace cuda_sim::driver
