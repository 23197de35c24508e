// Memory that several threads hold. Each hold is an entry of a release list, or a ticket, so a Worker's end drops its
// holds as it releases anything else. The last one frees the memory, and only then lets go of its pool and context.
#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <utility>

#include "shared_context.h"
#include "shared_pool.h"

namespace cuda_sys::shared_memory {

// As many as `KINDS` in shared-memory.ts.
constexpr size_t kKinds = 3;

struct Traits {
  uint64_t bytes;
  size_t kind;
  // A block can replace another with the same key, if it is large enough. Without a key it is never reused.
  std::string reuse_key;
};

// Makes the entry a hold on what it would have released. `pool` is null for a block, which is memory whose release
// waits for running kernels.
void Share(Release& memory, Traits traits, std::shared_ptr<SharedContext> context, std::shared_ptr<SharedPool> pool);

bool IsHold(const Release& release);
// These three throw unless they are given a hold on memory.
Release CopyHold(const Release& hold);
void ForbidReuse(const Release& hold);
// Unlike running the entry, this never waits for kernels: a block that loses its last hold is queued.
void Drop(const Release& hold);

// Takes a block of this kind and key, with at least `bytes`, out of the queue. Gives its own release and its size.
std::optional<std::pair<Release, uint64_t>> Reclaim(size_t kind, const std::string& key, uint64_t bytes);

// Of the memory of one kind. All but the last count only blocks.
struct Totals {
  std::atomic<uint64_t> queued{0}, queued_bytes{0}, held_bytes{0};
  // The most that were held at once since the queue was last empty.
  std::atomic<uint64_t> peak_bytes{0};
  std::atomic<uint64_t> pooled_bytes{0};
};

const Totals& TotalsOf(size_t kind);
bool HasQueuedBlocks();

}  // namespace cuda_sys::shared_memory
