// A shape is what the machine sees of a C signature. Functions of one shape share the code that calls them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>

namespace cuda_sys {

constexpr size_t kMaxArguments = 32;
constexpr size_t kResultBytes = 64;

struct Shape {
  const char* name;
  // Each argument is in the low bytes of one word. For a struct the word is its address.
  void (*call)(void* function, const uint64_t* words, void* result);
  uint32_t count;
  // A bit for each argument that is a pointer or a struct.
  uint32_t pointers;
};

// Throws if there is no such shape.
const Shape& FindShape(const std::string& name);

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

extern const Shape kShapes[];
extern const size_t kShapeCount;

}  // namespace cuda_sys
