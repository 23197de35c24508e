#include "managed.h"

#include <algorithm>
#include <cstdio>
#include <span>

#include "allocation.h"
#include "capture.h"
#include "settings.h"
#include "stream.h"

namespace cuda_sim::driver {

struct ManagedPage {
  struct Place {
    CUmemLocationType type = CU_MEM_LOCATION_TYPE_INVALID;
    int id = 0;
    bool operator==(const Place&) const = default;
  };

  bool read_mostly = false;
  Place preferred, last_prefetch;
  // Bit 0 is the CPU, and bit n + 1 is device n.
  uint32_t accessed_by = 0;
};

struct ManagedState {
  std::vector<ManagedPage> pages;
  unsigned attachment;
  StreamPointer stream = nullptr;
  // The attachment takes effect when this has finished.
  OperationPointer attaching = nullptr;
  bool closed = false;
  const Device* resident_on = nullptr;
  size_t resident_bytes = 0;
};

namespace {

using Place = ManagedPage::Place;

bool work_is_unsynchronized = false;

std::span<ManagedPage> PagesOf(CUdeviceptr address, size_t count) {
  Allocation* allocation = FindAllocation(address);
  Require(allocation && allocation->managed && count > 0 && count <= allocation->address + allocation->size - address);
  size_t offset = address - allocation->address, page_size = Machine().page_size;
  size_t first = offset / page_size, last = (offset + count - 1) / page_size;
  return std::span(allocation->managed->pages).subspan(first, last - first + 1);
}

void CheckLocationType(CUmemLocation location) {
  Require(location.type >= CU_MEM_LOCATION_TYPE_DEVICE && location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT);
}

// The simulated host has one NUMA node.
Place PlaceOf(CUmemLocation location) {
  CheckLocationType(location);
  if (location.type == CU_MEM_LOCATION_TYPE_HOST) return {location.type, CU_DEVICE_CPU};
  if (location.type == CU_MEM_LOCATION_TYPE_DEVICE) {
    Require(IsDevice(location.id) && Machine().concurrent_managed_access, CUDA_ERROR_INVALID_DEVICE);
    return {location.type, location.id};
  }
  Require(location.type == CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT || location.id == 0);
  return {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};
}

void Advise(std::span<ManagedPage> pages, CUmem_advise advice, CUmemLocation location) {
  CheckLocationType(location);
  switch (advice) {
    case CU_MEM_ADVISE_SET_READ_MOSTLY:
    case CU_MEM_ADVISE_UNSET_READ_MOSTLY:
      for (ManagedPage& page : pages) page.read_mostly = advice == CU_MEM_ADVISE_SET_READ_MOSTLY;
      return;
    case CU_MEM_ADVISE_SET_PREFERRED_LOCATION:
    case CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION: {
      Place place = advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION ? PlaceOf(location) : Place{};
      for (ManagedPage& page : pages) page.preferred = place;
      return;
    }
    case CU_MEM_ADVISE_SET_ACCESSED_BY:
    case CU_MEM_ADVISE_UNSET_ACCESSED_BY: {
      Require(location.type <= CU_MEM_LOCATION_TYPE_HOST);
      uint32_t bit = 1u << (PlaceOf(location).id + 1);
      for (ManagedPage& page : pages) {
        page.accessed_by = advice == CU_MEM_ADVISE_SET_ACCESSED_BY ? page.accessed_by | bit : page.accessed_by & ~bit;
      }
      return;
    }
    default:
      Fail(CUDA_ERROR_INVALID_VALUE);
  }
}

Place UniformPlace(std::span<ManagedPage> pages, Place ManagedPage::* field) {
  bool uniform = std::ranges::all_of(pages, [&](ManagedPage& page) { return page.*field == pages[0].*field; });
  return uniform ? pages[0].*field : Place{};
}

int ProcessorOf(Place place) {
  if (place.type == CU_MEM_LOCATION_TYPE_INVALID) return CU_DEVICE_INVALID;
  return place.type == CU_MEM_LOCATION_TYPE_DEVICE ? place.id : CU_DEVICE_CPU;
}

int ScalarRangeAttribute(std::span<ManagedPage> pages, CUmem_range_attribute attribute) {
  Place preferred = UniformPlace(pages, &ManagedPage::preferred);
  Place prefetched = UniformPlace(pages, &ManagedPage::last_prefetch);
  switch (attribute) {
    case CU_MEM_RANGE_ATTRIBUTE_READ_MOSTLY:
      return std::ranges::all_of(pages, &ManagedPage::read_mostly);
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION:
      return ProcessorOf(preferred);
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_TYPE:
      return preferred.type;
    case CU_MEM_RANGE_ATTRIBUTE_PREFERRED_LOCATION_ID:
      return preferred.id;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION:
      return ProcessorOf(prefetched);
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_TYPE:
      return prefetched.type;
    case CU_MEM_RANGE_ATTRIBUTE_LAST_PREFETCH_LOCATION_ID:
      return prefetched.id;
    default:
      Fail(CUDA_ERROR_INVALID_VALUE);
  }
}

void ReadRangeAttribute(void* data, size_t size, CUmem_range_attribute attribute, std::span<ManagedPage> pages) {
  Require(data && size > 0 && size % sizeof(int) == 0);
  std::span values(static_cast<int*>(data), size / sizeof(int));
  if (attribute != CU_MEM_RANGE_ATTRIBUTE_ACCESSED_BY) {
    Require(values.size() == 1);
    values[0] = ScalarRangeAttribute(pages, attribute);
    return;
  }
  uint32_t everywhere = ~0u;
  for (ManagedPage& page : pages) everywhere &= page.accessed_by;
  std::vector<int> processors;
  for (CUdevice device = 0; IsDevice(device); device++) {
    if (everywhere >> (device + 1) & 1) processors.push_back(device);
  }
  if (everywhere & 1) processors.push_back(CU_DEVICE_CPU);
  processors.resize(values.size(), CU_DEVICE_INVALID);
  std::ranges::copy(processors, values.begin());
}

}  // namespace

void UpdateManagedProtection() {
  if (Machine().concurrent_managed_access) return;
  const bool close = work_is_unsynchronized && !IsDeviceWorkRunning();
  for (auto& [address, allocation] : Allocations()) {
    if (!allocation.managed) continue;
    ManagedState& state = *allocation.managed;
    bool exposed = state.attachment == CU_MEM_ATTACH_GLOBAL || !IsDone(state.attaching) ||
                   (state.stream && !IsDone(state.stream->tail));
    if (std::exchange(state.closed, close && exposed) == (close && exposed)) continue;
    allocation.region->Protect(state.closed ? Access::kNone : Access::kReadWrite);
  }
}

void NoteDeviceWork(Work& work, const Device& device) {
  for (const RegionPointer& region : work.regions) {
    Allocation* allocation = FindAllocation(reinterpret_cast<CUdeviceptr>(region->begin()));
    if (!allocation || !allocation->managed) continue;
    ManagedState& state = *allocation->managed;
    state.resident_on = &device;
    state.resident_bytes = allocation->size;
    if (Machine().concurrent_managed_access || state.attachment != CU_MEM_ATTACH_HOST) continue;
    work.run = [](CUresult) {
      std::fputs("cuda-sim: GPU work used managed memory that is attached to the host\n", stderr);
      return CUDA_ERROR_ILLEGAL_ADDRESS;
    };
  }
  work_is_unsynchronized = true;
  UpdateManagedProtection();
}

void NoteSynchronized() {
  if (!IsDeviceWorkPending()) work_is_unsynchronized = false;
  UpdateManagedProtection();
}

void DetachManagedMemory(const Stream& stream) {
  for (auto& [address, allocation] : Allocations()) {
    if (!allocation.managed || allocation.managed->stream.get() != &stream) continue;
    allocation.managed->attachment = allocation.flags;
    allocation.managed->stream = nullptr;
  }
  UpdateManagedProtection();
}

size_t ResidentManagedBytes(const Device& device) {
  size_t bytes = 0;
  // Without concurrent access, the whole allocation is charged when it is made.
  if (!Machine().concurrent_managed_access) return bytes;
  for (auto& [address, allocation] : Allocations()) {
    if (allocation.managed && allocation.managed->resident_on == &device) bytes += allocation.managed->resident_bytes;
  }
  return bytes;
}

}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t size, unsigned flags) {
  return Call([&] {
    Context& context = CurrentContext();
    Require(address && size > 0 && (flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST));
    Allocation& allocation = Allocate(context, MemoryKind::kManaged, size);
    std::vector<ManagedPage> pages((size - 1) / Machine().page_size + 1);
    allocation.flags = flags;
    allocation.managed = std::make_shared<ManagedState>(ManagedState{std::move(pages), flags});
    *address = allocation.address;
    UpdateManagedProtection();
  });
}

CUresult cuMemAdvise(CUdeviceptr address, size_t count, CUmem_advise advice, CUmemLocation location) {
  return Call([&] {
    CurrentContext();
    Advise(PagesOf(address, count), advice, location);
  });
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t count, CUmemLocation location, unsigned flags,
                            CUstream handle) {
  return Call([&] {
    StreamPointer stream = GetStream(handle);
    std::span<ManagedPage> pages = PagesOf(address, count);
    Require(flags == 0);
    Place place = PlaceOf(location);
    ForbidCapturing(*stream);
    // Nothing moves, but the prefetch takes its turn, and faults if the memory has been freed by then.
    Enqueue(*stream, {WorkKind::kPrefetch, [](CUresult) { return CUDA_SUCCESS; }, {FindAllocation(address)->region}});
    for (ManagedPage& page : pages) page.last_prefetch = place;
    Allocation& allocation = *FindAllocation(address);
    ManagedState& state = *allocation.managed;
    if (place.type == CU_MEM_LOCATION_TYPE_DEVICE) {
      if (state.resident_on != &GetDevice(place.id)) state.resident_bytes = 0;
      state.resident_on = &GetDevice(place.id);
      state.resident_bytes = std::min(allocation.size, state.resident_bytes + count);
    } else {
      state.resident_bytes -= std::min(state.resident_bytes, count);
    }
  });
}

CUresult cuMemRangeGetAttribute(void* data, size_t size, CUmem_range_attribute attribute, CUdeviceptr address,
                                size_t count) {
  return Call([&] {
    CurrentContext();
    ReadRangeAttribute(data, size, attribute, PagesOf(address, count));
  });
}

CUresult cuMemRangeGetAttributes(void** data, size_t* sizes, CUmem_range_attribute* attributes, size_t attribute_count,
                                 CUdeviceptr address, size_t count) {
  return Call([&] {
    CurrentContext();
    Require(data && sizes && attributes && attribute_count > 0);
    for (size_t index = 0; index < attribute_count; index++) {
      ReadRangeAttribute(data[index], sizes[index], attributes[index], PagesOf(address, count));
    }
  });
}

CUresult cuStreamAttachMemAsync(CUstream handle, CUdeviceptr address, size_t length, unsigned flags) {
  return Call([&] {
    StreamPointer stream = GetStream(handle);
    Allocation& allocation = AllocationStartingAt(address);
    const bool single = flags == CU_MEM_ATTACH_SINGLE;
    Require(allocation.managed && (length == 0 || length == allocation.size));
    Require(single ? !stream->is_legacy() : flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST);
    ForbidCapturing(*stream);
    allocation.managed->attachment = flags;
    allocation.managed->attaching = Enqueue(*stream, {});
    allocation.managed->stream = single ? stream : nullptr;
    UpdateManagedProtection();
  });
}
