#include "allocation.h"

#include <unistd.h>

#include "capture.h"
#include "handles.h"
#include "pool.h"
#include "settings.h"

namespace cuda_sim::driver {

bool Allocation::IsAccessibleFrom(const Context& user) const {
  switch (kind) {
    case MemoryKind::kDevice:
    case MemoryKind::kGlobal:
      return context == &user || user.peers.contains(context);
    case MemoryKind::kPooled:
      return device == user.device || pool->peers.contains(user.device->ordinal);
    case MemoryKind::kMapped:
      return access.contains(user.device->ordinal);
    default:
      return true;
  }
}

std::map<CUdeviceptr, Allocation>& Allocations() { return Immortal<std::map<CUdeviceptr, Allocation>>(); }

Allocation& AddAllocation(Allocation allocation) {
  allocation.id = NewHandle();
  CUdeviceptr address = allocation.address;
  return Allocations().insert_or_assign(address, std::move(allocation)).first->second;
}

void RemoveAllocation(CUdeviceptr address) {
  AllocationStartingAt(address).region->Retire();
  Allocations().erase(address);
}

Allocation* FindAllocation(CUdeviceptr address) {
  auto after = Allocations().upper_bound(address);
  if (after == Allocations().begin()) return nullptr;
  Allocation& allocation = std::prev(after)->second;
  return address - allocation.address < allocation.size ? &allocation : nullptr;
}

Allocation& AllocationStartingAt(CUdeviceptr address) {
  auto found = Allocations().find(address);
  Require(found != Allocations().end());
  return found->second;
}

bool OverlapsAllocation(CUdeviceptr address, size_t size) {
  auto next = Allocations().lower_bound(address);
  return FindAllocation(address) || (next != Allocations().end() && next->first - address < size);
}

std::vector<RegionPointer> RegionsOf(CUdeviceptr address, size_t size, CUmemAccess_flags access) {
  std::vector<RegionPointer> regions;
  for (;;) {
    Allocation* allocation = FindAllocation(address);
    Require(allocation);
    if (allocation->kind == MemoryKind::kMapped) {
      Require(std::ranges::any_of(allocation->access, [&](auto granted) { return granted.second >= access; }));
    } else {
      Require(regions.empty());
    }
    regions.push_back(allocation->region);
    size_t available = allocation->address + allocation->size - address;
    if (size <= available) return regions;
    Require(allocation->kind == MemoryKind::kMapped);
    address += available;
    size -= available;
  }
}

CUdeviceptr PlaceAtEnd(const Region& region, size_t size) {
  return reinterpret_cast<CUdeviceptr>(region.end()) - RoundUp(size, kAllocationAlignment);
}

Allocation& Allocate(Context& context, MemoryKind kind, size_t size) {
  ForbidDuringCapture();
  const bool managed = kind == MemoryKind::kManaged;
  const bool on_device = kind == MemoryKind::kDevice || (managed && !Machine().concurrent_managed_access);
  const size_t host_memory = sysconf(_SC_PHYS_PAGES) * Region::PageSize();
  Require(size <= (on_device ? Machine().memory : host_memory), CUDA_ERROR_OUT_OF_MEMORY);
  auto charge = on_device ? std::make_shared<Charge>(*context.device, RoundUp(size, kAllocationAlignment)) : nullptr;
  RegionPointer region = Region::Allocate(size, managed ? Machine().page_size : 1);
  region->Fill(region->begin(), region->length(), kPoison);
  CUdeviceptr address = managed ? reinterpret_cast<CUdeviceptr>(region->begin()) : PlaceAtEnd(*region, size);
  return AddAllocation({kind, address, size, region, context.device, &context, 0, 0, charge});
}

void FreeAfterDraining(CUdeviceptr address) {
  ForbidDuringCapture();
  const uint64_t id = AllocationStartingAt(address).id;
  DrainExclusively(*AllocationStartingAt(address).context);
  Require(AllocationStartingAt(address).id == id);
  RemoveAllocation(address);
}

}  // namespace cuda_sim::driver
