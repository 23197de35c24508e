#include "shared_memory.h"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <system_error>

namespace cuda_sys::shared_memory {
namespace {

struct Memory;
using Blocks = std::multimap<std::string, Memory*>;

struct Memory {
  const Release release;
  const Traits traits;
  // Members go last to first, and the context has to outlive the pool.
  const std::shared_ptr<SharedContext> context;
  const std::shared_ptr<SharedPool> pool;
  std::atomic<int> holds{1};
  std::atomic<bool> reusable{true};
  // Set while it is queued.
  std::optional<Blocks::iterator> place = std::nullopt;
  uint64_t job = 0;
};

// The blocks of one kind. One that has lost its last hold is queued, and any thread may reclaim it, since a pipeline
// allocates on one thread and drops on another.
struct BlockList {
  Blocks queued_by_key;
  Totals totals;

  void Add(const Memory& memory) {
    const uint64_t held_bytes = totals.held_bytes += memory.traits.bytes;
    if (totals.queued == 0 || held_bytes > totals.peak_bytes) totals.peak_bytes = held_bytes;
  }

  void Queue(Memory& memory) {
    memory.place = queued_by_key.emplace(memory.reusable ? memory.traits.reuse_key : "", &memory);
    totals.held_bytes -= memory.traits.bytes;
    totals.queued_bytes += memory.traits.bytes;
    totals.queued++;
  }

  void Remove(const Memory& memory) {
    if (!memory.place) return static_cast<void>(totals.held_bytes -= memory.traits.bytes);
    queued_by_key.erase(*memory.place);
    totals.queued_bytes -= memory.traits.bytes;
    totals.queued--;
  }
};

// Never destroyed: other threads may come here while the process exits.
BlockList* const block_lists = new BlockList[kKinds];
// It also stands for the environment's thread in the calls to ProcessReleases().
std::mutex& block_mutex = *new std::mutex;

int RunHold(uint64_t, uint64_t held) {
  auto* memory = reinterpret_cast<Memory*>(held);
  if (--memory->holds > 0) return kSuccess;
  const std::unique_ptr<Memory> last(memory);
  if (memory->pool) {
    block_lists[memory->traits.kind].totals.pooled_bytes -= memory->traits.bytes;
    return memory->pool->FreeShared(memory->release, memory->traits.bytes);
  }
  const int status = ProcessReleases().Run(memory->release);
  std::lock_guard lock(block_mutex);
  block_lists[memory->traits.kind].Remove(*memory);
  return status;
}

Release HoldOn(Memory& memory) {
  Release hold = memory.release;
  hold.function = reinterpret_cast<uint64_t>(RunHold);
  hold.extra = reinterpret_cast<uint64_t>(&memory);
  return hold;
}

Memory& HeldBy(const Release& hold) {
  if (!IsHold(hold)) throw std::invalid_argument("this release is not a hold on shared memory");
  return *reinterpret_cast<Memory*>(hold.extra);
}

}  // namespace

bool IsHold(const Release& release) { return release.function == reinterpret_cast<uint64_t>(RunHold); }

void Share(Release& memory, Traits traits, std::shared_ptr<SharedContext> context, std::shared_ptr<SharedPool> pool) {
  Memory& shared = *new Memory{memory, std::move(traits), std::move(context), std::move(pool)};
  memory = HoldOn(shared);
  if (shared.pool) {
    block_lists[shared.traits.kind].totals.pooled_bytes += shared.traits.bytes;
    return shared.pool->AddShared(shared.traits.bytes);
  }
  std::lock_guard lock(block_mutex);
  block_lists[shared.traits.kind].Add(shared);
}

Release CopyHold(const Release& hold) {
  Memory& memory = HeldBy(hold);
  memory.holds++;
  return HoldOn(memory);
}

void ForbidReuse(const Release& hold) { HeldBy(hold).reusable = false; }

void Drop(const Release& hold) {
  Memory& memory = HeldBy(hold);
  if (memory.pool) return static_cast<void>(ProcessReleases().Run(hold));
  if (--memory.holds > 0) return;
  // The job is the one hold from here on.
  memory.holds = 1;
  std::lock_guard lock(block_mutex);
  block_lists[memory.traits.kind].Queue(memory);
  try {
    memory.job = ProcessReleases().Queue(ProcessReleases().Add(HoldOn(memory)));
  } catch (const std::system_error&) {
    // At the process's thread limit, the job waits for the thread that a later one starts.
  }
}

std::optional<std::pair<Release, uint64_t>> Reclaim(size_t kind, const std::string& key, uint64_t bytes) {
  // It goes after the lock, since it may let go of a context.
  std::unique_ptr<Memory> found;
  std::lock_guard lock(block_mutex);
  for (auto [entry, end] = block_lists[kind].queued_by_key.equal_range(key); entry != end && !key.empty(); ++entry) {
    const uint64_t id = entry->second->traits.bytes < bytes ? 0 : ProcessReleases().Reclaim(entry->second->job);
    if (id == 0) continue;
    ProcessReleases().Forget(id);
    found.reset(entry->second);
    block_lists[kind].Remove(*found);
    return std::pair(found->release, found->traits.bytes);
  }
  return std::nullopt;
}

const Totals& TotalsOf(size_t kind) { return block_lists[kind].totals; }

bool HasQueuedBlocks() {
  return std::any_of(block_lists, block_lists + kKinds, [](const BlockList& list) { return list.totals.queued > 0; });
}

}  // namespace cuda_sys::shared_memory
