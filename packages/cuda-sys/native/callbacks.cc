// C function pointers that lead to JavaScript. They come from a fixed pool, so no code is made at run time.
#include <algorithm>
#include <array>
#include <utility>

#include "host/environment.h"

namespace cuda_sys {
namespace {

constexpr size_t kPoolSize = 2048;

// What is copied for an argument: nothing, a string, or (if positive) that many bytes.
constexpr int32_t kNoCopy = 0;
constexpr int32_t kCopyText = -1;

struct Callback {
  std::shared_ptr<CompletionQueue> completions;
  uint64_t ticket;
  bool queued;
  std::vector<int32_t> copies;
};

struct Pool {
  std::mutex mutex;
  std::array<std::shared_ptr<const Callback>, kPoolSize> callbacks;
  // Slots are reused round-robin, so a late call to a disposed pointer finds its slot still empty.
  size_t next = 0;
};

// Never destroyed: the driver's threads may call during exit.
Pool& pool = *new Pool;

uint64_t Dispatch(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f, size_t slot) {
  std::unique_lock lock(pool.mutex);
  std::shared_ptr<const Callback> callback = pool.callbacks[slot];
  lock.unlock();
  if (!callback) return 0;
  const uint64_t words[] = {a, b, c, d, e, f};
  std::vector<CompletionValue> values;
  for (int32_t copy : callback->copies) {
    auto word = static_cast<int64_t>(words[values.size()]);
    auto* bytes = reinterpret_cast<const char*>(word);
    if (copy == kNoCopy || !bytes) {
      values.push_back({CompletionValue::kWord, word, {}});
    } else if (copy == kCopyText) {
      values.push_back({CompletionValue::kText, 0, bytes});
    } else {
      values.push_back({CompletionValue::kBytes, 0, {bytes, static_cast<size_t>(copy)}});
    }
  }
  if (!callback->queued) return callback->completions->Call(callback->ticket, values);
  callback->completions->Post(callback->ticket, std::move(values));
  return 0;
}

// Volatile keeps the compiler from copying Dispatch into every trampoline.
decltype(&Dispatch) volatile dispatch = Dispatch;

// bindgen maps only callbacks of up to six integers or pointers. The words that a caller did not pass are ignored.
template <size_t kSlot>
uint64_t Trampoline(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e, uint64_t f) {
  return dispatch(a, b, c, d, e, f, kSlot);
}

template <size_t... kSlots>
constexpr std::array<decltype(&Trampoline<0>), kPoolSize> Trampolines(std::index_sequence<kSlots...>) {
  return {&Trampoline<kSlots>...};
}

constexpr auto kTrampolines = Trampolines(std::make_index_sequence<kPoolSize>());

// (ticket, queued, copies) -> the function pointer, or 0n if the pool is used up
Napi::Value Add(Info info) {
  auto copies = info[2].As<Napi::Int32Array>();
  auto callback = std::make_shared<Callback>(Callback{Environment::Of(info).completions,
                                                      CountArgument(info[0]),
                                                      info[1].As<Napi::Boolean>().Value(),
                                                      {copies.Data(), copies.Data() + copies.ElementLength()}});
  std::lock_guard lock(pool.mutex);
  for (size_t tried = 0; tried < kPoolSize; tried++) {
    size_t slot = pool.next++ % kPoolSize;
    if (pool.callbacks[slot]) continue;
    pool.callbacks[slot] = std::move(callback);
    return AddressFrom(info.Env(), reinterpret_cast<void*>(kTrampolines[slot]));
  }
  return AddressFrom(info.Env(), nullptr);
}

void Remove(Info info) {
  auto found = std::find(kTrampolines.begin(), kTrampolines.end(), PointerArgument<decltype(&Trampoline<0>)>(info[0]));
  std::lock_guard lock(pool.mutex);
  if (found != kTrampolines.end()) pool.callbacks[found - kTrampolines.begin()].reset();
}

}  // namespace

void InitCallbacks(Napi::Object exports) {
  Define(exports, "addCallback", Add);
  Define(exports, "removeCallback", Remove);
}

void RemoveCallbacks(const CompletionQueue& completions) {
  std::lock_guard lock(pool.mutex);
  for (auto& callback : pool.callbacks) {
    if (callback && callback->completions.get() == &completions) callback.reset();
  }
}

}  // namespace cuda_sys
