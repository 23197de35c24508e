// Where concurrentManagedAccess is 0, the host may not touch managed memory while GPU work is unsynchronized.
// Kernels use the same addresses, so the pages are closed whenever such work is outstanding and none is running.
#pragma once

namespace cuda_sim::driver {

struct Stream;

void NoteDeviceWork();
void NoteSynchronized();
void UpdateManagedProtection();
void DetachManagedMemory(const Stream& stream);

}  // namespace cuda_sim::driver
