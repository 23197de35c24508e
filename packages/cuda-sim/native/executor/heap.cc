#include "executor/heap.h"

#include <cstring>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "executor/window.h"

namespace cuda_sim::executor {
namespace {

// Sizes are rounded up to powers of two, and each size keeps its own free list.
struct Heap {
  std::mutex mutex;
  Window window{size_t{8} << 30};
  size_t end = 0, used = 0;
  std::unordered_map<void*, size_t> live;
  std::vector<void*> free[64];
};

// Never destroyed: kernels may still run while the process exits.
Heap& TheHeap() {
  static Heap* heap = new Heap;
  return *heap;
}

int SizeClass(size_t bytes) { return bytes <= 16 ? 4 : 64 - __builtin_clzll(bytes - 1); }

}  // namespace

void* HeapAllocate(size_t bytes, size_t limit) {
  Heap& heap = TheHeap();
  const std::lock_guard lock(heap.mutex);
  if (bytes > limit || heap.used > limit - bytes) return nullptr;
  std::vector<void*>& free = heap.free[SizeClass(bytes)];
  if (free.empty()) {
    const size_t end = heap.end + (size_t{1} << SizeClass(bytes));
    if (!heap.window.Open(end)) return nullptr;
    free.push_back(heap.window.start() + heap.end);
    heap.end = end;
  }
  void* address = free.back();
  free.pop_back();
  heap.used += heap.live[address] = bytes;
  return std::memset(address, kPoison, bytes);
}

bool HeapRelease(void* address) {
  Heap& heap = TheHeap();
  const std::lock_guard lock(heap.mutex);
  const auto found = heap.live.find(address);
  if (found == heap.live.end()) return false;
  heap.free[SizeClass(found->second)].push_back(std::memset(address, kPoison, found->second));
  heap.used -= found->second;
  heap.live.erase(found);
  return true;
}

}  // namespace cuda_sim::executor
