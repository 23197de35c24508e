#include "allocation.h"
#include "managed.h"
#include "pool.h"
#include "settings.h"

using namespace cuda_sim::driver;

CUresult cuMemGetInfo(size_t* free, size_t* total) {
  return Call([&] {
    Device& device = *CurrentContext().device;
    if (free) *free = device.free_bytes() - std::min(device.free_bytes(), ResidentManagedBytes(device));
    if (total) *total = Machine().memory;
  });
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  return Call([&] {
    Context& context = ClaimContext();
    Require(address && size > 0);
    *address = Allocate(context, MemoryKind::kDevice, size).address;
  });
}

CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t width, size_t height, unsigned element_size) {
  return Call([&] {
    Context& context = ClaimContext();
    Require(address && pitch && width > 0 && height > 0);
    Require(element_size == 4 || element_size == 8 || element_size == 16);
    size_t row = RoundUp(width, kAllocationAlignment), size = 0;
    Require(row >= width && !__builtin_mul_overflow(row, height, &size), CUDA_ERROR_OUT_OF_MEMORY);
    *address = Allocate(context, MemoryKind::kDevice, size).address;
    *pitch = row;
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return Call([&] {
    if (!address) return;
    Allocation& allocation = AllocationStartingAt(address);
    allocation.device->CheckHealthy();
    if (allocation.kind == MemoryKind::kPooled) return FreePooledMemoryNow(allocation);
    Require(allocation.kind == MemoryKind::kDevice || allocation.kind == MemoryKind::kManaged);
    FreeAfterDraining(address);
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* size, CUdeviceptr address) {
  return Call([&] {
    CurrentContext();
    Allocation* allocation = FindAllocation(address);
    Require(allocation, CUDA_ERROR_NOT_FOUND);
    if (base) *base = allocation->address;
    if (size) *size = allocation->size;
  });
}
