// The address map: every range that CUDA knows about.
#pragma once

#include <map>
#include <optional>

#include "context.h"

namespace cuda_sim::driver {

struct Pool;
struct PhysicalMemory;
struct ManagedState;

enum class MemoryKind { kDevice, kPooled, kPinned, kRegistered, kManaged, kMapped, kImported, kGlobal };

constexpr size_t kAllocationAlignment = 512;

struct Allocation {
  MemoryKind kind;
  CUdeviceptr address;
  size_t size;
  RegionPointer region;
  Device* device;
  // Null for pooled and mapped memory, which outlives contexts.
  Context* context = nullptr;
  uint64_t id = 0;
  unsigned flags = 0;
  std::shared_ptr<Charge> charge = nullptr;

  std::shared_ptr<Pool> pool = nullptr;
  std::shared_ptr<ManagedState> managed = nullptr;
  std::shared_ptr<PhysicalMemory> physical = nullptr;
  std::map<CUdevice, CUmemAccess_flags> access = {};
  std::shared_ptr<SharedPages> shared_pages = nullptr;
  unsigned times_opened = 0;

  uint8_t* bytes() const { return reinterpret_cast<uint8_t*>(address); }
  bool is_host() const { return kind == MemoryKind::kPinned || kind == MemoryKind::kRegistered; }
  bool IsAccessibleFrom(const Context& user) const;
};

std::map<CUdeviceptr, Allocation>& Allocations();
Allocation& AddAllocation(Allocation allocation);
// Work that still names the memory will fault.
void RemoveAllocation(CUdeviceptr address);

// The allocation that holds the address, or null.
Allocation* FindAllocation(CUdeviceptr address);
Allocation& AllocationStartingAt(CUdeviceptr address);
bool OverlapsAllocation(CUdeviceptr address, size_t size);
// The regions behind a range, which has to lie in one allocation or in adjacent accessible mappings.
std::vector<RegionPointer> RegionsOf(CUdeviceptr address, size_t size, CUmemAccess_flags access);

// As close to the guard pages behind the region as the alignment allows.
CUdeviceptr PlaceAtEnd(const Region& region, size_t size);
// A new, poisoned allocation of the context's.
Allocation& Allocate(Context& context, MemoryKind kind, size_t size);
// Waits for the owning context, as the driver does, and then frees.
void FreeAfterDraining(CUdeviceptr address);

}  // namespace cuda_sim::driver
