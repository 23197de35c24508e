// C function pointers that lead to JavaScript. They come from a fixed pool, so no code is made at run time.
#include <algorithm>
#include <array>
#include <utility>

#include "addon.h"
#include "inbox.h"

namespace cuda_sys {
namespace {

constexpr size_t kPoolSize = 2048;

// What is copied for an argument: nothing, a string, or (if positive) that many bytes.
constexpr int32_t kNoCopy = 0;
constexpr int32_t kCopyText = -1;

struct Callback {
  std::shared_ptr<Inbox> inbox;
  uint64_t ticket;
  bool queued;
  std::vector<int32_t> copies;
};

struct Pool {
  std::mutex mutex;
  std::array<std::shared_ptr<const Callback>, kPoolSize> callbacks;
  // Places are handed out in a circle, so a late call to a disposed pointer finds its place still empty.
  size_t next = 0;
};

// Never destroyed: the driver's threads may call during exit.
Pool& pool = *new Pool;

uint64_t Dispatch(uint64_t first, uint64_t second, uint64_t third, uint64_t fourth, size_t place) {
  std::unique_lock lock(pool.mutex);
  std::shared_ptr<const Callback> callback = pool.callbacks[place];
  lock.unlock();
  if (!callback) return 0;
  const uint64_t words[] = {first, second, third, fourth};
  Parcel parcel;
  for (int32_t copy : callback->copies) {
    uint64_t word = words[parcel.size()];
    auto* bytes = reinterpret_cast<const char*>(word);
    if (copy == kNoCopy || !bytes) {
      parcel.push_back({Item::kWord, word, {}});
    } else if (copy == kCopyText) {
      parcel.push_back({Item::kText, 0, bytes});
    } else {
      parcel.push_back({Item::kBytes, 0, {bytes, static_cast<size_t>(copy)}});
    }
  }
  if (!callback->queued) return callback->inbox->Ask(callback->ticket, parcel);
  callback->inbox->Send(callback->ticket, std::move(parcel));
  return 0;
}

// Volatile keeps the compiler from copying Dispatch into every trampoline.
decltype(&Dispatch) volatile dispatch = Dispatch;

// Every 64-bit ABI passes four integers or pointers in registers, and bindgen maps no other callback.
template <size_t kPlace>
uint64_t Trampoline(uint64_t first, uint64_t second, uint64_t third, uint64_t fourth) {
  return dispatch(first, second, third, fourth, kPlace);
}

template <size_t... kPlaces>
constexpr std::array<decltype(&Trampoline<0>), kPoolSize> Trampolines(std::index_sequence<kPlaces...>) {
  return {&Trampoline<kPlaces>...};
}

constexpr auto kTrampolines = Trampolines(std::make_index_sequence<kPoolSize>());

// (ticket, queued, copies) -> the function pointer, or 0n if the pool is used up
Napi::Value Add(const Napi::CallbackInfo& info, const std::shared_ptr<Inbox>& inbox) {
  auto copies = info[2].As<Napi::Int32Array>();
  auto callback = std::make_shared<Callback>(Callback{inbox,
                                                      static_cast<uint64_t>(info[0].As<Napi::Number>().Int64Value()),
                                                      info[1].As<Napi::Boolean>().Value(),
                                                      {copies.Data(), copies.Data() + copies.ElementLength()}});
  std::lock_guard lock(pool.mutex);
  for (size_t tried = 0; tried < kPoolSize; tried++) {
    size_t place = pool.next++ % kPoolSize;
    if (pool.callbacks[place]) continue;
    pool.callbacks[place] = std::move(callback);
    return AddressFrom(info.Env(), reinterpret_cast<void*>(kTrampolines[place]));
  }
  return AddressFrom(info.Env(), nullptr);
}

void Remove(const Napi::CallbackInfo& info) {
  auto found = std::find(kTrampolines.begin(), kTrampolines.end(), PointerFrom<decltype(&Trampoline<0>)>(info[0]));
  std::lock_guard lock(pool.mutex);
  if (found != kTrampolines.end()) pool.callbacks[found - kTrampolines.begin()].reset();
}

}  // namespace

void AddCallbacks(Napi::Object methods, const std::shared_ptr<Inbox>& inbox) {
  methods["addCallback"] =
      Napi::Function::New(methods.Env(), [inbox](const Napi::CallbackInfo& info) { return Add(info, inbox); });
  methods["removeCallback"] = Napi::Function::New(methods.Env(), Remove);
}

void RemoveCallbacks(const Inbox& inbox) {
  std::lock_guard lock(pool.mutex);
  for (auto& callback : pool.callbacks) {
    if (callback && callback->inbox.get() == &inbox) callback.reset();
  }
}

}  // namespace cuda_sys
