// The way into the driver: one lock, failures as exceptions, and the tests' tracing and injected errors.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <new>
#include <string>
#include <type_traits>
#include <utility>

#include "generated/driver.h"

namespace cuda_sim::driver {

struct Failure {
  CUresult code;
};

// Guards all of the driver's state. It is let go only while waiting and while queued work runs.
std::mutex& Lock();

[[noreturn]] void Fail(CUresult code);
// Fails and says why on stderr, where the code alone would leave the user guessing.
[[noreturn]] void Explain(CUresult code, const std::string& reason);
// For what the real driver does and this one does not.
[[noreturn]] void Refuse(const std::string& feature);

inline void Require(bool condition, CUresult code = CUDA_ERROR_INVALID_VALUE) {
  if (!condition) Fail(code);
}

template <class T>
T& Out(T* pointer) {
  Require(pointer != nullptr);
  return *pointer;
}

constexpr size_t RoundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

// Marks this thread as inside a user's host function, where CUDA may not be called.
void SetInsideHostFunction(bool inside);
void MarkInitialized();
bool IsInitialized();
void Admit(const char* function, bool needs_init);

template <class Body>
CUresult Call(Body&& body, bool needs_init = true, const char* function = __builtin_FUNCTION()) {
  std::lock_guard guard(Lock());
  try {
    Admit(function, needs_init);
    if constexpr (std::is_void_v<decltype(body())>) {
      body();
      return CUDA_SUCCESS;
    } else {
      return body();
    }
  } catch (const Failure& failure) {
    return failure.code;
  } catch (const std::bad_alloc&) {
    return CUDA_ERROR_OUT_OF_MEMORY;
  }
}

// State that is never destroyed, since workers and callers may still be running while the process exits.
template <class T>
T& Immortal() {
  static T* value = new T();
  return *value;
}

}  // namespace cuda_sim::driver
