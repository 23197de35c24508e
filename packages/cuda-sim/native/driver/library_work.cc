#include "library_work.h"

#include <cstdio>

#include "allocation.h"
#include "capture.h"
#include "error_log.h"
#include "stream.h"

namespace cuda_sim::driver {
namespace {

// Adds the regions behind the range, or returns false if a kernel of the context could not use all of it.
bool AddRegions(std::vector<RegionPointer>& regions, Range range, const Context& context) {
  if (range.bytes == 0) return true;
  const auto address = reinterpret_cast<CUdeviceptr>(range.address);
  try {
    for (RegionPointer& region : RegionsOf(address, range.bytes, CU_MEM_ACCESS_FLAGS_PROT_READ)) {
      regions.push_back(std::move(region));
    }
  } catch (const Failure&) {
    return false;
  }
  return FindAllocation(address)->IsAccessibleFrom(context);
}

Work FaultingWork(const char* function, Range range) {
  auto run = [=](CUresult) {
    char text[256];
    std::snprintf(text, sizeof text,
                  "%s needs %zu bytes at %p, which are not all in one buffer that its context can use", function,
                  range.bytes, range.address);
    return LogFault(CUDA_ERROR_ILLEGAL_ADDRESS, text);
  };
  return {WorkKind::kKernel, run};
}

Work LibraryWork(const char* function, const Context& context, const std::vector<Range>& ranges,
                 const std::function<bool()>& compute) {
  Work work{WorkKind::kKernel, [compute](CUresult) { return compute() ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY; }};
  work.label = {WorkLabel::kKernel, function};
  for (Range range : ranges) {
    if (!AddRegions(work.regions, range, context)) return FaultingWork(function, range);
  }
  return work;
}

void WaitForStream(Stream& waiter, Stream& other) {
  if (other.capture) return JoinCapture(waiter, other.capture, other.frontier);
  Enqueue(waiter, {}, {Enqueue(other, {})});
}

}  // namespace
}  // namespace cuda_sim::driver

int cudaSimQueueLibraryWork(const char* function, CUstream handle, const std::vector<cuda_sim::Range>& ranges,
                            const std::function<bool()>& compute) {
  using namespace cuda_sim::driver;
  std::lock_guard guard(Lock());
  try {
    StreamPointer stream = ClaimStream(handle);
    Enqueue(*stream, LibraryWork(function, *stream->context, ranges, compute));
    return CUDA_SUCCESS;
  } catch (const Failure& failure) {
    return failure.code;
  }
}

int cudaSimQueueCollective(const char* function, const void* communicator, const std::vector<CUstream>& handles,
                           const std::vector<cuda_sim::Range>& ranges, const std::function<bool()>& compute) {
  using namespace cuda_sim::driver;
  std::lock_guard guard(Lock());
  try {
    Context& context = ClaimContext();
    std::vector<StreamPointer> others;
    for (CUstream handle : handles) {
      others.push_back(GetStream(handle));
      Require(others.back()->context == &context, CUDA_ERROR_INVALID_CONTEXT);
      Require(others.back()->capture == others.front()->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
    }
    const StreamPointer first = others.front();
    std::erase(others, first);
    Work work = LibraryWork(function, context, ranges, compute);
    work.communicator = communicator;
    for (const StreamPointer& other : others) WaitForStream(*first, *other);
    Enqueue(*first, std::move(work));
    for (const StreamPointer& other : others) WaitForStream(*other, *first);
    return CUDA_SUCCESS;
  } catch (const Failure& failure) {
    return failure.code;
  }
}
