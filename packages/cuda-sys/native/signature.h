// A C function's signature, reduced to machine types. Functions with the same one share the code that calls them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace cuda_sys {

constexpr size_t kMaxArguments = 32;
constexpr size_t kResultBytes = 64;

struct Signature {
  const char* name;
  // Each argument is in the low bytes of one word. For a struct the word is its address.
  void (*call)(void* function, const uint64_t* words, void* result);
  uint32_t count;
  // A bit for each argument that is a pointer or a struct.
  uint32_t pointers;
};

// Throws if there is no such signature.
const Signature& FindSignature(const std::string& name);

template <class T>
T Load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void Store(void* to, const T& value) {
  static_assert(sizeof value <= kResultBytes);
  std::memcpy(to, &value, sizeof value);
}

extern const Signature kSignatures[];
extern const size_t kSignatureCount;

}  // namespace cuda_sys
