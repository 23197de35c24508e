#include "errors.h"

#include <cstdio>
#include <mutex>

#include "generated/runtime.h"

namespace cuda_sim::nccl {
namespace {

// As in NCCL, the whole process shares one.
std::mutex last_error_lock;
char last_error[1024];

std::string InRunningFunction(const std::string& reason) { return library::RunningFunction() + (": " + reason); }

}  // namespace

void SetLastError(const std::string& reason) {
  std::lock_guard guard(last_error_lock);
  std::snprintf(last_error, sizeof last_error, "%s", reason.c_str());
}

void ReportMisuse(const std::string& reason) {
  std::fprintf(stderr, "cuda-sim: %s\n", reason.c_str());
  SetLastError(reason);
}

void Fail(ncclResult_t status, const std::string& reason) {
  SetLastError(InRunningFunction(reason));
  throw library::Failure{status};
}

void FailOnMisuse(ncclResult_t status, const std::string& reason) {
  ReportMisuse(InRunningFunction(reason));
  throw library::Failure{status};
}

void CheckCuda(int code) {
  if (code != 0) Fail(ncclUnhandledCudaError, cudaGetErrorName(static_cast<cudaError_t>(code)));
}

}  // namespace cuda_sim::nccl

using namespace cuda_sim::nccl;

const char* ncclGetLastError(ncclComm_t) {
  thread_local std::string copy;
  std::lock_guard guard(last_error_lock);
  return (copy = last_error).c_str();
}

const char* ncclGetErrorString(ncclResult_t status) {
  constexpr const char* kMeanings[] = {
      "no error",         "a CUDA call failed", "a system call failed",          "internal error",
      "invalid argument", "invalid usage",      "a peer or the network is gone", "still in progress",
  };
  return static_cast<size_t>(status) < std::size(kMeanings) ? kMeanings[status] : "unknown status";
}
