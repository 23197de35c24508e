// Device memory shared between processes. Exporting moves its pages into a file that the other process maps.
#include <unistd.h>

#include <bit>

#include "allocation.h"

namespace cuda_sim::driver {
namespace {

struct ExportedMemory {
  static constexpr uint64_t kMagic = 0x6d69732d61647563;

  uint64_t magic, process, descriptor, identity, size, unused[3];
};

}  // namespace
}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address) {
  return Call([&] {
    CurrentContext();
    Allocation* allocation = FindAllocation(address);
    Require(handle && allocation && allocation->kind == MemoryKind::kDevice);
    if (!allocation->shared_pages) AwaitUnused(*RegionPointer(allocation->region));
    allocation = FindAllocation(address);
    Require(allocation);
    if (!allocation->shared_pages) {
      Region& region = *allocation->region;
      auto pages = std::make_shared<SharedPages>(region.length());
      pages->Write(region.begin(), region.length(), 0);
      region.Map(*pages, 0, Access::kReadWrite);
      allocation->shared_pages = pages;
    }
    const SharedPages& pages = *allocation->shared_pages;
    *handle = std::bit_cast<CUipcMemHandle>(ExportedMemory{ExportedMemory::kMagic,
                                                           static_cast<uint64_t>(getpid()),
                                                           static_cast<uint64_t>(pages.descriptor()),
                                                           pages.identity(),
                                                           allocation->size,
                                                           {}});
  });
}

CUresult cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned flags) {
  return Call([&] {
    Context& context = CurrentContext();
    auto exported = std::bit_cast<ExportedMemory>(handle);
    Require(address && flags <= CU_IPC_MEM_LAZY_ENABLE_PEER_ACCESS && exported.magic == ExportedMemory::kMagic);
    Require(exported.process != static_cast<uint64_t>(getpid()), CUDA_ERROR_INVALID_CONTEXT);
    auto pages = std::make_shared<SharedPages>(exported.process, exported.descriptor);
    Require(pages->identity() == exported.identity);
    for (auto& [start, opened] : Allocations()) {
      if (opened.times_opened == 0 || opened.context != &context ||
          opened.shared_pages->identity() != exported.identity)
        continue;
      opened.times_opened++;
      *address = start;
      return;
    }
    RegionPointer region = Region::Reserve(exported.size);
    region->Map(*pages, 0, Access::kReadWrite);
    *address = PlaceAtEnd(*region, exported.size);
    Allocation& allocation =
        AddAllocation({MemoryKind::kImported, *address, exported.size, region, context.device, &context});
    allocation.shared_pages = pages;
    allocation.times_opened = 1;
  });
}

CUresult cuIpcCloseMemHandle(CUdeviceptr address) {
  return Call([&] {
    CurrentContext();
    Allocation& allocation = AllocationStartingAt(address);
    Require(allocation.kind == MemoryKind::kImported);
    if (allocation.times_opened == 1) return FreeAfterDraining(address);
    allocation.times_opened--;
  });
}
