// The way into a stand-in for one of NVIDIA's libraries: failures as exceptions, tracing and injected errors.
#pragma once

#include <cstdint>
#include <string>

namespace cuda_sim::library {

struct Failure {
  int status;
};

// Makes the running call return `status` unless the condition holds.
inline void Require(bool condition, int status) {
  if (!condition) throw Failure{status};
}

// For what the real library does and this one does not. It is named on stderr.
[[noreturn]] void Refuse(const std::string& feature, int status);

inline bool IsAligned(const void* address, uintptr_t bytes) {
  return reinterpret_cast<uintptr_t>(address) % bytes == 0;
}

void Admit(const char* function);
const char* RunningFunction();
// For a thread that carries on another's call.
void SetRunningFunction(const char* function);

// Success is 0 in every library.
template <class Status, class Body>
Status Call(Body&& body, const char* function = __builtin_FUNCTION()) {
  try {
    Admit(function);
    body();
    return Status{};
  } catch (const Failure& failure) {
    return static_cast<Status>(failure.status);
  }
}

// Answers a `GetProperty` call for the version major.minor.0.
template <class Status>
Status GetVersionPart(int part, int* value, int major, int minor, Status invalid) {
  if (!value || part < 0 || part > 2) return invalid;
  *value = part == 0 ? major : part == 1 ? minor : 0;
  return Status{};
}

}  // namespace cuda_sim::library
