#include "pool.h"

#include <sys/resource.h>

#include <span>

#include "capture.h"
#include "control.h"
#include "handles.h"
#include "settings.h"

namespace cuda_sim::driver {
namespace {

using PoolPointer = std::shared_ptr<Pool>;

struct DevicePools {
  PoolPointer standard, current;
};

uint64_t unsafe_destroys = 0;

PoolPointer NewPool(Device& device) {
  Require(Machine().memory_pools, CUDA_ERROR_NOT_SUPPORTED);
  auto pool = std::make_shared<Pool>();
  pool->device = &device;
  pool->handle = Handles<Pool>::Add<CUmemoryPool>(pool);
  return pool;
}

// A pool takes addresses for twice the device's memory, which matters only where they are limited.
RegionPointer ReserveAddresses(size_t max_size) {
  rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return nullptr;
  return Region::Reserve(max_size ? max_size : 2 * Machine().memory);
}

DevicePools& PoolsOf(Device& device) {
  DevicePools& pools = Immortal<std::map<CUdevice, DevicePools>>()[device.ordinal];
  if (!pools.standard) {
    pools.standard = pools.current = NewPool(device);
    pools.standard->is_default = true;
  }
  return pools;
}

PoolPointer GetPool(CUmemoryPool handle) { return Handles<Pool>::Get(handle, CUDA_ERROR_INVALID_VALUE); }

// Gives blocks back to the device until the pool holds no more than `keep`. Queued work keeps the pages alive.
template <class Predicate>
void ReleaseBlocks(Pool& pool, uint64_t keep, Predicate may_release) {
  for (auto entry = pool.free_blocks.begin(); entry != pool.free_blocks.end() && pool.reserved > keep;) {
    Pool::Block& block = entry->second;
    if (!may_release(block)) {
      ++entry;
      continue;
    }
    if (IsDone(block.freed)) block.region->Retire();
    pool.reserved -= entry->first;
    entry = pool.free_blocks.erase(entry);
  }
}

void Trim(Pool& pool, uint64_t keep) {
  ReleaseBlocks(pool, keep, [](Pool::Block& block) { return IsDone(block.freed); });
}

Work PoisonWork(const RegionPointer& region) {
  auto run = [region](CUresult) {
    region->Fill(region->begin(), region->length(), kPoison);
    return CUDA_SUCCESS;
  };
  return {WorkKind::kHousekeeping, run, {region}};
}

Pool::Block TakeBlock(Pool& pool, size_t length, Stream& stream) {
  auto is_reusable = [&](Pool::Block& block) { return block.stream_id == stream.id || IsDone(block.freed); };
  for (auto [entry, end] = pool.free_blocks.equal_range(length); entry != end; ++entry) {
    if (is_reusable(entry->second)) return pool.free_blocks.extract(entry).mapped();
  }
  // The driver would carve the new block out of free ones of other sizes.
  ReleaseBlocks(pool, pool.reserved - std::min<uint64_t>(pool.reserved, length), is_reusable);
  auto fits = [&] {
    return length <= pool.device->free_bytes() && (!pool.max_size || pool.reserved + length <= pool.max_size);
  };
  if (!fits()) ReleaseIdlePoolMemory(*pool.device);
  // As a last resort it makes the stream wait for frees that other streams have queued.
  if (!fits() && pool.reuse_policies[CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES - 1]) {
    Require(length <= pool.device->free_bytes() + pool.reserved - pool.used, CUDA_ERROR_OUT_OF_MEMORY);
    ReleaseBlocks(pool, 0, [&](Pool::Block& block) {
      if (fits()) return false;
      Enqueue(stream, {}, {block.freed});
      return true;
    });
  }
  Require(fits(), CUDA_ERROR_OUT_OF_MEMORY);
  auto charge = std::make_shared<Charge>(*pool.device, length);
  RegionPointer region = Region::Allocate(length);
  OperationPointer poisoned = Enqueue(stream, PoisonWork(region));
  pool.reserved += length;
  pool.reserved_high = std::max(pool.reserved_high, pool.reserved);
  return {region, charge, poisoned, stream.id};
}

void CheckNotCaptured(const Stream& stream) {
  if (stream.capture) Refuse("allocating or freeing inside a graph");
  ForbidDuringCapture();
}

void AllocatePooled(CUdeviceptr* address, size_t size, const PoolPointer& pool, Stream& stream) {
  Out(address) = 0;
  if (size == 0) return;
  CheckNotCaptured(stream);
  Require(size <= Machine().memory, CUDA_ERROR_OUT_OF_MEMORY);
  Pool::Block block = TakeBlock(*pool, RoundUp(size, Region::PageSize()), stream);
  *address = PlaceAtEnd(*block.region, size);
  Allocation& allocation = AddAllocation({MemoryKind::kPooled, *address, size, block.region, pool->device});
  allocation.charge = block.charge;
  allocation.pool = pool;
  pool->used += size;
  pool->used_high = std::max(pool->used_high, pool->used);
}

void ReturnBlock(Allocation& allocation, OperationPointer freed, uint64_t stream_id) {
  Pool& pool = *allocation.pool;
  pool.used -= allocation.size;
  pool.free_blocks.insert({allocation.region->length(), {allocation.region, allocation.charge, freed, stream_id}});
  Allocations().erase(CUdeviceptr{allocation.address});
}

int& ReusePolicy(Pool& pool, CUmemPool_attribute attribute) { return pool.reuse_policies[attribute - 1]; }

bool IsReusePolicy(CUmemPool_attribute attribute) {
  return attribute > 0 && attribute < CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
}

uint64_t& PoolCounter(Pool& pool, CUmemPool_attribute attribute) {
  Require(attribute >= CU_MEMPOOL_ATTR_RELEASE_THRESHOLD && attribute <= CU_MEMPOOL_ATTR_USED_MEM_HIGH);
  uint64_t* counters[] = {&pool.release_threshold, &pool.reserved, &pool.reserved_high, &pool.used, &pool.used_high};
  return *counters[attribute - CU_MEMPOOL_ATTR_RELEASE_THRESHOLD];
}

}  // namespace

void FreePooledMemoryNow(Allocation& allocation) {
  ForbidDuringCapture();
  // Work that still names the memory now faults. The pool gets fresh pages in their place.
  Pool& pool = *allocation.pool;
  RegionPointer stale = std::exchange(allocation.region, Region::Allocate(allocation.region->length()));
  allocation.region->Fill(allocation.region->begin(), allocation.region->length(), kPoison);
  stale->Retire();
  PoolPointer keep_alive = allocation.pool;
  pool.lingering += allocation.size;
  ReturnBlock(allocation, nullptr, 0);
  Trim(pool, pool.release_threshold);
}

void SettleFrees(uint64_t stream_id, const OperationPointer& last) {
  for (auto& [handle, pool] : Handles<Pool>::All()) {
    auto& frees = pool->unsynchronized_frees;
    auto entry = frees.find(stream_id);
    if (entry != frees.end() && last && entry->second->sequence <= last->sequence) frees.erase(entry);
  }
}

void SettleFrees(const Context& context) {
  for (auto& [handle, pool] : Handles<Pool>::All()) {
    std::erase_if(pool->unsynchronized_frees,
                  [&](auto& entry) { return entry.second->context == &context && IsDone(entry.second); });
  }
}

void TrimPoolsToThreshold(const Device& device) {
  for (auto& [handle, pool] : Handles<Pool>::All()) {
    if (pool->device != &device) continue;
    pool->lingering = 0;
    Trim(*pool, pool->release_threshold);
  }
}

void ReleaseIdlePoolMemory(const Device& device) {
  for (auto& [handle, pool] : Handles<Pool>::All()) {
    if (pool->device == &device) Trim(*pool, 0);
  }
}

}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

uint64_t cudaSimUnsafePoolDestroys() {
  std::lock_guard guard(Lock());
  return unsafe_destroys;
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t size, CUstream handle) {
  return Call([&] {
    StreamPointer stream = GetStream(handle);
    AllocatePooled(address, size, PoolsOf(*stream->context->device).current, *stream);
  });
}

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t size, CUmemoryPool pool, CUstream stream) {
  return Call([&] { AllocatePooled(address, size, GetPool(pool), *GetStream(stream)); });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return Call([&] {
    StreamPointer stream = GetStream(handle);
    if (!address) return;
    Allocation& allocation = AllocationStartingAt(address);
    Require(allocation.kind == MemoryKind::kPooled || allocation.kind == MemoryKind::kDevice);
    // Only a graph's own allocations may be freed in it.
    Require(!stream->capture);
    ForbidDuringCapture();
    OperationPointer freed = Enqueue(*stream, PoisonWork(allocation.region));
    if (allocation.pool) allocation.pool->unsynchronized_frees[stream->id] = freed;
    if (allocation.pool) return ReturnBlock(allocation, freed, stream->id);
    Allocations().erase(address);
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return Call([&] { Out(pool) = PoolsOf(GetDevice(device)).standard->handle; });
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return Call([&] { Out(pool) = PoolsOf(GetDevice(device)).current->handle; });
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool handle) {
  return Call([&] {
    PoolPointer pool = GetPool(handle);
    Require(pool->device == &GetDevice(device));
    PoolsOf(*pool->device).current = pool;
  });
}

CUresult cuMemPoolCreate(CUmemoryPool* handle, const CUmemPoolProps* properties) {
  return Call([&] {
    Require(handle && properties);
    if (properties->allocType == CU_MEM_ALLOCATION_TYPE_MANAGED) Refuse("pools of managed memory");
    Require(properties->allocType == CU_MEM_ALLOCATION_TYPE_PINNED &&
            properties->location.type != CU_MEM_LOCATION_TYPE_INVALID);
    if (properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE) Refuse("pools of host memory");
    Require(IsDevice(properties->location.id));
    const size_t max_size = RoundUp(properties->maxSize, 32 << 20);
    RegionPointer addresses = ReserveAddresses(max_size);
    PoolPointer pool = NewPool(GetDevice(properties->location.id));
    pool->max_size = max_size;
    pool->addresses = addresses;
    *handle = pool->handle;
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool handle) {
  return Call([&] {
    PoolPointer pool = GetPool(handle);
    Require(!pool->is_default);
    DevicePools& pools = PoolsOf(*pool->device);
    if (pools.current == pool) pools.current = pools.standard;
    if (!pool->unsynchronized_frees.empty()) unsafe_destroys++;
    Trim(*pool, 0);
    Handles<Pool>::Remove(handle);
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t keep) {
  return Call([&] {
    ForbidDuringCapture();
    Trim(*GetPool(pool), keep);
  });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return Call([&] {
    PoolPointer pool = GetPool(handle);
    if (IsReusePolicy(attribute)) {
      Out(static_cast<int*>(value)) = ReusePolicy(*pool, attribute);
    } else {
      Out(static_cast<uint64_t*>(value)) = PoolCounter(*pool, attribute);
    }
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return Call([&] {
    PoolPointer pool = GetPool(handle);
    if (IsReusePolicy(attribute)) {
      ReusePolicy(*pool, attribute) = Out(static_cast<int*>(value)) != 0;
      return;
    }
    uint64_t wanted = Out(static_cast<uint64_t*>(value));
    if (attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) {
      pool->release_threshold = wanted;
      return;
    }
    Require(wanted == 0 &&
            (attribute == CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH || attribute == CU_MEMPOOL_ATTR_USED_MEM_HIGH));
    PoolCounter(*pool, attribute) =
        attribute == CU_MEMPOOL_ATTR_USED_MEM_HIGH ? pool->used + pool->lingering : pool->reserved;
  });
}

CUresult cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc* descriptions, size_t count) {
  return Call([&] {
    PoolPointer pool = GetPool(handle);
    Require(descriptions || count == 0);
    for (const auto& [location, flags] : std::span(descriptions, count)) {
      Require(location.type == CU_MEM_LOCATION_TYPE_DEVICE);
      Require(flags != CU_MEM_ACCESS_FLAGS_PROT_READ, CUDA_ERROR_NOT_SUPPORTED);
      Require(flags == CU_MEM_ACCESS_FLAGS_PROT_NONE || flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
      Device& device = GetDevice(location.id);
      Require(&device == pool->device ? flags != 0 : !flags || CanAccessPeer(device, *pool->device),
              CUDA_ERROR_INVALID_DEVICE);
      if (flags) pool->peers.insert(location.id);
      if (!flags) pool->peers.erase(location.id);
    }
  });
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool handle, CUmemLocation* location) {
  return Call([&] {
    PoolPointer pool = GetPool(handle);
    Require(Out(location).type == CU_MEM_LOCATION_TYPE_DEVICE);
    bool allowed = &GetDevice(location->id) == pool->device || pool->peers.contains(location->id);
    Out(flags) = allowed ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_NONE;
  });
}
