// Tells V8's garbage collector about native memory. These work even after JavaScript has stopped.
#pragma once

#include <napi.h>

#include <algorithm>

namespace cuda_sys {

// Newer versions of V8 abort on a change of 32 GiB or more.
constexpr int64_t kLargestChange = int64_t{16} << 30;

inline void AdjustExternalMemory(napi_env env, int64_t bytes) {
  for (int64_t step, total; bytes != 0; bytes -= step) {
    step = std::clamp(bytes, -kLargestChange, kLargestChange);
    napi_adjust_external_memory(env, step, &total);
  }
}

// V8 collects at once when external memory grows by more than half of the heap's limit.
inline void ForceCollection(napi_env env, uint64_t heap_limit) {
  const int64_t bytes = (static_cast<int64_t>(heap_limit / 2) / kLargestChange + 1) * kLargestChange;
  AdjustExternalMemory(env, bytes);
  AdjustExternalMemory(env, -bytes);
}

}  // namespace cuda_sys
