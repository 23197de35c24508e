// The runtime API is a thin layer over the driver's, as NVIDIA's is. Their error codes share their numbers.
#pragma once

#include "driver/control.h"
#include "generated/driver.h"
#include "generated/runtime.h"

namespace cuda_sim::runtime {

// What a call sets up before it runs.
enum class Needs { kNothing, kDriver, kContext };

CUresult Prepare(Needs needs);
CUresult SelectDevice(int device);
cudaError_t Remember(int code);

template <class Body>
cudaError_t Call(Body&& body, Needs needs = Needs::kContext, const char* function = __builtin_FUNCTION()) {
  int code = cudaSimIntercept(function);
  if (code == 0) code = Prepare(needs);
  if (code == 0) code = body();
  return Remember(code);
}

inline CUdeviceptr Address(const void* pointer) { return reinterpret_cast<CUdeviceptr>(pointer); }
inline CUdeviceptr* AddressOut(void** pointer) { return reinterpret_cast<CUdeviceptr*>(pointer); }

}  // namespace cuda_sim::runtime
