// Failures, with the text that ncclGetLastError gives.
#pragma once

#include <string>

#include "generated/nccl.h"
#include "library/call.h"

namespace cuda_sim::nccl {

void SetLastError(const std::string& reason);
// For a bug that NCCL itself would not report. It also goes to stderr.
void ReportMisuse(const std::string& reason);

[[noreturn]] void Fail(ncclResult_t status, const std::string& reason);
[[noreturn]] void FailOnMisuse(ncclResult_t status, const std::string& reason);
// Takes a CUresult or a cudaError_t.
void CheckCuda(int code);

template <class T>
T& Out(T* pointer) {
  if (!pointer) Fail(ncclInvalidArgument, "a pointer is null");
  return *pointer;
}

}  // namespace cuda_sim::nccl
