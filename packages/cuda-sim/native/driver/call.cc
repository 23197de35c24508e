#include "call.h"

#include <cstdio>

#include "interception.h"

namespace cuda_sim::driver {
namespace {
bool initialized = false;
thread_local const char* running_function = "";
thread_local bool inside_host_function = false;
}  // namespace

std::mutex& Lock() { return Immortal<std::mutex>(); }

void Fail(CUresult code) { throw Failure{code}; }

void Explain(CUresult code, const std::string& reason) {
  std::fprintf(stderr, "cuda-sim: %s: %s\n", running_function, reason.c_str());
  Fail(code);
}

void Refuse(const std::string& feature) {
  Explain(CUDA_ERROR_NOT_SUPPORTED, "the simulator does not model " + feature);
}

void SetInsideHostFunction(bool inside) { inside_host_function = inside; }
void MarkInitialized() { initialized = true; }
bool IsInitialized() { return initialized; }

void Admit(const char* function, bool needs_init) {
  running_function = function;
  if (int code = Intercept(function)) Fail(static_cast<CUresult>(code));
  if (!needs_init) return;
  Require(initialized, CUDA_ERROR_NOT_INITIALIZED);
  if (inside_host_function) Explain(CUDA_ERROR_NOT_PERMITTED, "a host function may not call CUDA");
}

}  // namespace cuda_sim::driver
