#include "allocation.h"
#include "capture.h"

namespace cuda_sim::driver {
namespace {

void AllocatePinned(void** pointer, size_t size, unsigned flags) {
  Context& context = CurrentContext();
  Require(pointer && flags < 2 * CU_MEMHOSTALLOC_WRITECOMBINED);
  *pointer = nullptr;
  if (size == 0) return;
  Allocation& allocation = Allocate(context, MemoryKind::kPinned, size);
  allocation.flags = flags;
  *pointer = allocation.bytes();
}

Allocation& HostAllocation(void* pointer, CUresult if_unknown = CUDA_ERROR_INVALID_VALUE) {
  Allocation* allocation = FindAllocation(reinterpret_cast<CUdeviceptr>(pointer));
  Require(allocation, if_unknown);
  Require(allocation->is_host());
  return *allocation;
}

}  // namespace
}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuMemAllocHost(void** pointer, size_t size) {
  return Call([&] { AllocatePinned(pointer, size, 0); });
}

CUresult cuMemHostAlloc(void** pointer, size_t size, unsigned flags) {
  return Call([&] { AllocatePinned(pointer, size, flags); });
}

CUresult cuMemFreeHost(void* pointer) {
  return Call([&] {
    if (!pointer) return;
    Require(HostAllocation(pointer).kind == MemoryKind::kPinned);
    FreeAfterDraining(reinterpret_cast<CUdeviceptr>(pointer));
  });
}

CUresult cuMemHostRegister(void* pointer, size_t size, unsigned flags) {
  return Call([&] {
    Context& context = CurrentContext();
    Require(pointer && size > 0 && flags < 2 * CU_MEMHOSTREGISTER_READ_ONLY);
    if (flags & CU_MEMHOSTREGISTER_IOMEMORY) Refuse("registering I/O memory");
    ForbidDuringCapture();
    auto address = reinterpret_cast<CUdeviceptr>(pointer);
    Allocation* known = FindAllocation(address);
    Require(!known || known->kind == MemoryKind::kRegistered);
    Require(!OverlapsAllocation(address, size), CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
    AddAllocation(
        {MemoryKind::kRegistered, address, size, Region::Borrow(pointer, size), context.device, &context, 0, flags});
  });
}

CUresult cuMemHostUnregister(void* pointer) {
  return Call([&] {
    Require(pointer);
    Require(HostAllocation(pointer, CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED).kind == MemoryKind::kRegistered);
    FreeAfterDraining(reinterpret_cast<CUdeviceptr>(pointer));
  });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags) {
  return Call([&] {
    CurrentContext();
    Require(flags == 0);
    HostAllocation(pointer);
    Out(address) = reinterpret_cast<CUdeviceptr>(pointer);
  });
}

CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return Call([&] {
    CurrentContext();
    Out(flags) = HostAllocation(pointer).flags | CU_MEMHOSTALLOC_DEVICEMAP;
  });
}
