#pragma once

#include <map>
#include <memory>

#include "call.h"

namespace cuda_sim::driver {

// Never reused and never shared between kinds, so a stale or mistyped handle is always noticed.
inline uint64_t NewHandle() {
  static uint64_t last = 0x51a000000000;
  return last += 16;
}

inline uint64_t stale_handle_uses = 0;

// The real driver follows a handle without checking it, so a caller that ignores this error would crash there.
[[noreturn]] inline void FailOnHandle(uint64_t handle, CUresult code) {
  if (handle != 0) stale_handle_uses++;
  Fail(code);
}

// The live objects of one kind.
template <class T>
class Handles {
 public:
  static auto& All() { return Immortal<Handles>().objects_; }

  template <class Handle>
  static Handle Add(std::shared_ptr<T> object, uint64_t key = NewHandle()) {
    All()[key] = std::move(object);
    return (Handle)key;
  }

  // Shared, since the object may be destroyed by another thread while the caller waits.
  template <class Handle>
  static std::shared_ptr<T> Get(Handle handle, CUresult otherwise = CUDA_ERROR_INVALID_HANDLE) {
    auto found = All().find((uint64_t)handle);
    if (found == All().end()) FailOnHandle((uint64_t)handle, otherwise);
    return found->second;
  }

  template <class Handle>
  static void Remove(Handle handle, CUresult otherwise = CUDA_ERROR_INVALID_HANDLE) {
    if (All().erase((uint64_t)handle) == 0) FailOnHandle((uint64_t)handle, otherwise);
  }

  template <class Owner>
  static void RemoveOwnedBy(const Owner& context) {
    std::erase_if(All(), [&](const auto& entry) { return entry.second->context == &context; });
  }

 private:
  std::map<uint64_t, std::shared_ptr<T>> objects_;
};

}  // namespace cuda_sim::driver
