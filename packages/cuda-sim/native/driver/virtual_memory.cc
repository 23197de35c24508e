#include "virtual_memory.h"

#include <span>

#include "handles.h"

namespace cuda_sim::driver {
namespace {

constexpr size_t kGranularity = 2 << 20;

std::shared_ptr<PhysicalMemory> GetPhysical(CUmemGenericAllocationHandle handle) {
  return Handles<PhysicalMemory>::Get(handle, CUDA_ERROR_INVALID_VALUE);
}

Device& DeviceOf(const CUmemAllocationProp* properties) {
  Require(properties && properties->type == CU_MEM_ALLOCATION_TYPE_PINNED);
  Require(properties->location.type != CU_MEM_LOCATION_TYPE_INVALID);
  if (properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE) Refuse("physical memory on the host");
  return GetDevice(properties->location.id);
}

RegionPointer ReservationHolding(CUdeviceptr address, size_t size) {
  auto& reservations = Handles<AddressReservation>::All();
  auto after = reservations.upper_bound(address);
  Require(after != reservations.begin() && size > 0);
  auto& [start, reservation] = *std::prev(after);
  size_t length = reservation->region->length();
  Require(size <= length && address - start <= length - size);
  return reservation->region;
}

// The range may have gaps, but may not cut a mapping.
std::vector<Allocation*> MappingsIn(CUdeviceptr address, size_t size) {
  ReservationHolding(address, size);
  Require(!FindAllocation(address) || FindAllocation(address)->address == address);
  std::vector<Allocation*> mappings;
  for (auto entry = Allocations().lower_bound(address); entry != Allocations().lower_bound(address + size); ++entry) {
    Require(entry->first + entry->second.size <= address + size);
    mappings.push_back(&entry->second);
  }
  return mappings;
}

void SetMappingAccess(Allocation& mapping, const CUmemAccessDesc& description) {
  mapping.access[description.location.id] = description.flags;
  std::erase_if(mapping.access, [](auto granted) { return granted.second == CU_MEM_ACCESS_FLAGS_PROT_NONE; });
  Access widest = mapping.access.empty() ? Access::kNone : Access::kRead;
  for (auto [device, flags] : mapping.access) {
    if (flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE) widest = Access::kReadWrite;
  }
  mapping.region->Protect(widest);
}

}  // namespace
}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuMemGetAllocationGranularity(size_t* granularity, const CUmemAllocationProp* properties,
                                       CUmemAllocationGranularity_flags option) {
  return Call([&] {
    Require(properties && static_cast<unsigned>(option) <= CU_MEM_ALLOC_GRANULARITY_RECOMMENDED);
    Out(granularity) = kGranularity;
  });
}

CUresult cuMemCreate(CUmemGenericAllocationHandle* handle, size_t size, const CUmemAllocationProp* properties,
                     unsigned long long flags) {
  return Call([&] {
    Require(handle && size > 0 && size % kGranularity == 0 && flags == 0);
    Device& device = DeviceOf(properties);
    device.CheckHealthy();
    auto memory = std::make_shared<PhysicalMemory>(device, size, *properties);
    memory->pages.Poison(size);
    *handle = memory->handle = Handles<PhysicalMemory>::Add<CUmemGenericAllocationHandle>(memory);
  });
}

CUresult cuMemRelease(CUmemGenericAllocationHandle handle) {
  return Call([&] {
    if (--GetPhysical(handle)->references == 0) Handles<PhysicalMemory>::Remove(handle);
  });
}

CUresult cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* handle, void* address) {
  return Call([&] {
    Allocation* mapping = FindAllocation(reinterpret_cast<CUdeviceptr>(address));
    Require(handle && mapping && mapping->physical);
    mapping->physical->references++;
    *handle = Handles<PhysicalMemory>::Add<CUmemGenericAllocationHandle>(mapping->physical, mapping->physical->handle);
  });
}

CUresult cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties, CUmemGenericAllocationHandle handle) {
  return Call([&] { Out(properties) = GetPhysical(handle)->properties; });
}

CUresult cuMemAddressReserve(CUdeviceptr* address, size_t size, size_t alignment, CUdeviceptr hint,
                             unsigned long long flags) {
  return Call([&] {
    Require(address && size > 0 && size % kGranularity == 0 && flags == 0);
    Require((alignment & (alignment - 1)) == 0 && hint % kGranularity == 0);
    RegionPointer region = Region::Reserve(size, std::max(alignment, kGranularity));
    auto reservation = std::make_shared<AddressReservation>(AddressReservation{region});
    *address = Handles<AddressReservation>::Add<CUdeviceptr>(reservation, reinterpret_cast<uint64_t>(region->begin()));
  });
}

CUresult cuMemAddressFree(CUdeviceptr address, size_t size) {
  return Call([&] {
    RegionPointer region = ReservationHolding(address, size);
    Require(size == region->length() && !OverlapsAllocation(address, size));
    region->Retire();
    Handles<AddressReservation>::Remove(address);
  });
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset, CUmemGenericAllocationHandle handle,
                  unsigned long long flags) {
  return Call([&] {
    Require(flags == 0 && address % kGranularity == 0 && size % kGranularity == 0);
    auto memory = GetPhysical(handle);
    RegionPointer reservation = ReservationHolding(address, size);
    Require(offset == 0 && size == memory->size, CUDA_ERROR_NOT_SUPPORTED);
    Require(!memory->is_tile_pool() && !OverlapsAllocation(address, size));
    RegionPointer region = Region::Borrow(reinterpret_cast<void*>(address), size, reservation);
    region->Map(memory->pages, offset, Access::kNone);
    AddAllocation({MemoryKind::kMapped, address, size, region, &GetDevice(memory->properties.location.id)}).physical =
        memory;
  });
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size) {
  return Call([&] {
    std::vector<RegionPointer> regions;
    for (Allocation* mapping : MappingsIn(address, size)) regions.push_back(mapping->region);
    // Like the driver's, this does not wait for queued work, which will fault. Only what is running may finish.
    for (RegionPointer& region : regions) region->usable = false;
    for (RegionPointer& region : regions) AwaitUnused(*region);
    for (Allocation* mapping : MappingsIn(address, size)) {
      mapping->region->Unmap();
      RemoveAllocation(mapping->address);
    }
  });
}

CUresult cuMemSetAccess(CUdeviceptr address, size_t size, const CUmemAccessDesc* descriptions, size_t count) {
  return Call([&] {
    Require(descriptions && count > 0);
    std::vector<Allocation*> mappings = MappingsIn(address, size);
    size_t mapped = 0;
    for (Allocation* mapping : mappings) mapped += mapping->size;
    Require(mapped == size);
    for (const CUmemAccessDesc& description : std::span(descriptions, count)) {
      Require(description.location.type == CU_MEM_LOCATION_TYPE_DEVICE && IsDevice(description.location.id));
      Require(description.flags <= CU_MEM_ACCESS_FLAGS_PROT_READ ||
              description.flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
      Device& device = GetDevice(description.location.id);
      for (Allocation* mapping : mappings) {
        Require(mapping->device == &device || CanAccessPeer(device, *mapping->device), CUDA_ERROR_INVALID_DEVICE);
        SetMappingAccess(*mapping, description);
      }
    }
  });
}

CUresult cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location, CUdeviceptr address) {
  return Call([&] {
    Allocation* mapping = FindAllocation(address);
    Require(mapping && mapping->physical && Out(location).type == CU_MEM_LOCATION_TYPE_DEVICE);
    auto granted = mapping->access.find(GetDevice(location->id).ordinal);
    Out(flags) = granted == mapping->access.end() ? CU_MEM_ACCESS_FLAGS_PROT_NONE : granted->second;
  });
}
