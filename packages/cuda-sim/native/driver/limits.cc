// A context's limits and preferences.
#include <algorithm>

#include "context.h"
#include "stream.h"

namespace cuda_sim::driver {
namespace {

constexpr size_t kPersistingCacheStep = 3276800;

void CheckLimit(CUlimit limit) {
  Require(static_cast<unsigned>(limit) < CU_LIMIT_MAX);
  Require(limit != CU_LIMIT_DEV_RUNTIME_SYNC_DEPTH && limit != CU_LIMIT_CIG_SHMEM_FALLBACK_ENABLED,
          CUDA_ERROR_UNSUPPORTED_LIMIT);
}

size_t SettleLimit(const Device& device, CUlimit limit, size_t value) {
  switch (limit) {
    case CU_LIMIT_STACK_SIZE:
      Require(value < 512 << 10);
      return RoundUp(value, 16);
    case CU_LIMIT_PRINTF_FIFO_SIZE:
      return RoundUp(std::max<size_t>(value, 512 << 10), 256);
    case CU_LIMIT_MALLOC_HEAP_SIZE:
      return RoundUp(std::max<size_t>(value, 4 << 20), 1 << 16);
    case CU_LIMIT_DEV_RUNTIME_PENDING_LAUNCH_COUNT:
      return std::max<size_t>(value, 32);
    case CU_LIMIT_MAX_L2_FETCH_GRANULARITY:
      Require(value <= 128);
      return value;
    case CU_LIMIT_PERSISTING_L2_CACHE_SIZE:
      Require(value <= static_cast<size_t>(device.Attribute(CU_DEVICE_ATTRIBUTE_MAX_PERSISTING_L2_CACHE_SIZE)));
      return RoundUp(value, kPersistingCacheStep);
    default:
      Fail(CUDA_ERROR_NOT_PERMITTED);
  }
}

}  // namespace

std::array<size_t, CU_LIMIT_MAX> DefaultLimits() {
  return {1024, 8650752, 8 << 20, 0, 2048, 64, 3 * kPersistingCacheStep, 232448, 0, 0};
}

}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuCtxGetLimit(size_t* value, CUlimit limit) {
  return Call([&] {
    Context& context = CurrentContext();
    CheckLimit(limit);
    Out(value) = context.limits[limit];
  });
}

CUresult cuCtxSetLimit(CUlimit limit, size_t value) {
  return Call([&] {
    Context& context = CurrentContext();
    CheckLimit(limit);
    const size_t settled = SettleLimit(*context.device, limit, value);
    if (limit == CU_LIMIT_STACK_SIZE) Drain(context);
    context.limits[limit] = settled;
  });
}

CUresult cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  return Call([&] {
    CurrentContext();
    if (least) *least = 0;
    if (greatest) *greatest = kGreatestPriority;
  });
}

CUresult cuCtxGetCacheConfig(CUfunc_cache* preference) {
  return Call([&] { Out(preference) = CurrentContext().cache_preference; });
}

CUresult cuCtxSetCacheConfig(CUfunc_cache preference) {
  return Call([&] {
    Context& context = CurrentContext();
    Require(static_cast<unsigned>(preference) <= CU_FUNC_CACHE_PREFER_EQUAL);
    context.cache_preference = preference;
  });
}
