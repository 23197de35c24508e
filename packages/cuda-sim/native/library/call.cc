#include "call.h"

#include <cstdio>

#include "driver/control.h"

namespace cuda_sim::library {
namespace {
thread_local const char* running_function = "";
}

void Refuse(const std::string& feature, int status) {
  std::fprintf(stderr, "cuda-sim: %s: the simulator does not model %s\n", running_function, feature.c_str());
  throw Failure{status};
}

void Admit(const char* function) {
  running_function = function;
  if (int status = cudaSimIntercept(function)) throw Failure{status};
}

const char* RunningFunction() { return running_function; }

void SetRunningFunction(const char* function) { running_function = function; }

}  // namespace cuda_sim::library
