// Shared memory and tickets as JavaScript sees them. Each call moves a hold in one step, so a Worker that is terminated
// around it loses nothing.
#include <array>

#include "releases.h"
#include "shared_memory.h"
#include "tickets.h"

namespace cuda_sys {
namespace {

std::string TextArgument(const Napi::Value& value) { return value.As<Napi::String>(); }

size_t KindArgument(const Napi::Value& value) {
  if (CountArgument(value) >= shared_memory::kKinds) throw Napi::TypeError::New(value.Env(), "unknown kind of memory");
  return CountArgument(value);
}

// (id, context, pool, poolCalls, bytes, kind, reuseKey) -> status
int ShareMemory(Info info) {
  Release& memory = Entry(info);
  if (shared_memory::IsHold(memory)) return kSuccess;
  if (memory.style != ReleaseStyle::kValue || memory.handle == 0 || memory.context == 0 || memory.views > 0) {
    throw Napi::TypeError::New(info.Env(), "shareRelease needs memory that has a context and no views.");
  }
  shared_memory::Traits traits{CountArgument(info[4]), KindArgument(info[5]), TextArgument(info[6])};
  auto context = SharedContext::Of(Entry(info, 1), Releases(info).calls());
  std::shared_ptr<SharedPool> pool;
  if (CountArgument(info[2]) != 0) {
    const int status = SharedPool::Share(Entry(info, 2), context, CallsArgument<PoolCalls>(info[3]));
    if (status != kSuccess) return status;
    pool = SharedPool::OwnedBy(Entry(info, 2));
  }
  shared_memory::Share(memory, std::move(traits), std::move(context), std::move(pool));
  return kSuccess;
}

void DropHold(Info info) {
  if (Entry(info).handle != 0) shared_memory::Drop(Entry(info));
  Releases(info).Forget(CountArgument(info[0]));
}

// (into, kind, key, bytes) -> the block's size, or 0
uint64_t ReclaimSharedBlock(Info info) {
  Release& into = Entry(info);
  const auto block = shared_memory::Reclaim(KindArgument(info[1]), TextArgument(info[2]), CountArgument(info[3]));
  if (block) into = block->first;
  return block ? block->second : 0;
}

// (kind, total), in the order of `TOTALS` in shared-memory.ts
uint64_t SharedTotal(Info info) {
  const shared_memory::Totals& totals = shared_memory::TotalsOf(KindArgument(info[0]));
  const std::array values{&totals.queued, &totals.queued_bytes, &totals.held_bytes, &totals.peak_bytes,
                          &totals.pooled_bytes};
  return *values.at(CountArgument(info[1]));
}

// (id, text) -> the ticket's id
std::string IssueTicket(Info info) {
  const Release& hold = Entry(info);
  if (hold.handle != 0 && !shared_memory::IsHold(hold)) {
    throw Napi::TypeError::New(info.Env(), "issueTicket needs a hold from copyHold().");
  }
  std::string id = tickets::Issue(hold, TextArgument(info[1]));
  Releases(info).Forget(CountArgument(info[0]));
  return id;
}

// Overwrites the entry that the first argument names, if `take` gives a release.
template <class Take>
bool TakeInto(Info info, Take take) {
  Release& into = Entry(info);
  const std::optional<Release> taken = take();
  if (taken) into = *taken;
  return taken.has_value();
}

// (into, context) -> the bytes that the driver miscounts, or -1 if there is no pool to adopt
int64_t AdoptPool(Info info) {
  if (!TakeInto(info, [&] { return SharedPool::Adopt(AddressArgument(info[1])); })) return -1;
  return static_cast<int64_t>(SharedPool::OwnedBy(Entry(info))->MiscountedBytes());
}

}  // namespace

void InitSharing(Napi::Object exports) {
  Define(exports, "shareMemory", ShareMemory);
  Define(exports, "copyHold", [](Info info) { Entry(info, 1) = shared_memory::CopyHold(Entry(info)); });
  Define(exports, "dropHold", DropHold);
  Define(exports, "forbidReuse", [](Info info) { shared_memory::ForbidReuse(Entry(info)); });
  Define(exports, "reclaimSharedBlock", ReclaimSharedBlock);
  Define(exports, "sharedTotal", SharedTotal);
  Define(exports, "sharedPoolThreshold", [](Info info) -> Napi::Value {
    const auto pool = SharedPool::OwnedBy(Entry(info));
    return pool ? Napi::BigInt::New(info.Env(), pool->threshold()) : info.Env().Undefined();
  });
  Define(exports, "setSharedPoolThreshold", [](Info info) -> Napi::Value {
    const auto pool = SharedPool::OwnedBy(Entry(info));
    return pool ? Napi::Number::New(info.Env(), pool->SetThreshold(AddressArgument(info[1]))) : info.Env().Undefined();
  });
  Define(exports, "adoptPool", AdoptPool);
  Define(exports, "issueTicket", IssueTicket);
  Define(exports, "readTicket", [](Info info) -> Napi::Value {
    const auto text = tickets::Read(TextArgument(info[0]));
    return text ? Napi::String::New(info.Env(), *text) : info.Env().Undefined();
  });
  Define(exports, "takeTicket",
         [](Info info) { return TakeInto(info, [&] { return tickets::Take(TextArgument(info[1])); }); });
  Define(exports, "ticketPrefix", [](Info) { return tickets::Prefix(); });
}

}  // namespace cuda_sys
