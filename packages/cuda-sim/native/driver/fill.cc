#include <algorithm>

#include "allocation.h"
#include "transfer.h"

namespace cuda_sim::driver {
namespace {

template <class Element>
void FillRows(CUdeviceptr address, size_t pitch, Element value, size_t width, size_t height, CUstream handle,
              Completion completion) {
  StreamPointer stream = ClaimStream(handle);
  if (width == 0 || height == 0) return;
  Require(address % sizeof value == 0 && width <= SIZE_MAX / sizeof value);
  const Box box{width * sizeof value, height};
  Require(height == 1 || (pitch % sizeof value == 0 && pitch >= box.width));
  std::vector<RegionPointer> regions = RegionsOf(address, box.Span(pitch, 0), CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
  auto run = [=, region = regions[0]](CUresult) {
    for (size_t y = 0; y < height; y++) {
      auto* row = reinterpret_cast<Element*>(address + y * pitch);
      if (value == 0 || sizeof value == 1) {
        region->Fill(reinterpret_cast<uint8_t*>(row), box.width, static_cast<uint8_t>(value));
      } else {
        std::fill_n(row, width, value);
      }
    }
    return CUDA_SUCCESS;
  };
  const Allocation& allocation = *FindAllocation(address);
  // Even the calls without Async return at once, unless the host can see the memory.
  const bool wait = completion == Completion::kBlocking && (allocation.is_host() || allocation.managed);
  const WorkLabel label{.kind = WorkLabel::kFill, .bytes = box.width * height};
  Enqueue(*stream, {WorkKind::kFill, run, regions, height == 1 ? 0 : box.width << 32 ^ height, label});
  if (wait) Drain(*stream);
}

}  // namespace
}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

// The host may be watching the word, and then relies on the stream's earlier work.
CUresult cuStreamWriteValue32(CUstream handle, CUdeviceptr address, cuuint32_t value, unsigned flags) {
  return Call([&] {
    StreamPointer stream = ClaimStream(handle);
    Require(address % sizeof value == 0 && flags == 0);
    std::vector<RegionPointer> regions = RegionsOf(address, sizeof value, CU_MEM_ACCESS_FLAGS_PROT_READWRITE);
    if (FindAllocation(address)->managed) Refuse("cuStreamWriteValue32 on managed memory");
    auto run = [=](CUresult) {
      __atomic_store_n(reinterpret_cast<cuuint32_t*>(address), value, __ATOMIC_RELEASE);
      return CUDA_SUCCESS;
    };
    Enqueue(*stream, {WorkKind::kWriteValue, run, regions});
  });
}

CUresult cuMemsetD8(CUdeviceptr address, unsigned char value, size_t count) {
  return Call([&] { FillRows(address, 0, value, count, 1, nullptr, Completion::kBlocking); });
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t count, CUstream stream) {
  return Call([&] { FillRows(address, 0, value, count, 1, stream, Completion::kAsynchronous); });
}

CUresult cuMemsetD2D8(CUdeviceptr address, size_t pitch, unsigned char value, size_t width, size_t height) {
  return Call([&] { FillRows(address, pitch, value, width, height, nullptr, Completion::kBlocking); });
}

CUresult cuMemsetD2D8Async(CUdeviceptr address, size_t pitch, unsigned char value, size_t width, size_t height,
                           CUstream stream) {
  return Call([&] { FillRows(address, pitch, value, width, height, stream, Completion::kAsynchronous); });
}

CUresult cuMemsetD16(CUdeviceptr address, unsigned short value, size_t count) {
  return Call([&] { FillRows(address, 0, value, count, 1, nullptr, Completion::kBlocking); });
}

CUresult cuMemsetD16Async(CUdeviceptr address, unsigned short value, size_t count, CUstream stream) {
  return Call([&] { FillRows(address, 0, value, count, 1, stream, Completion::kAsynchronous); });
}

CUresult cuMemsetD2D16(CUdeviceptr address, size_t pitch, unsigned short value, size_t width, size_t height) {
  return Call([&] { FillRows(address, pitch, value, width, height, nullptr, Completion::kBlocking); });
}

CUresult cuMemsetD2D16Async(CUdeviceptr address, size_t pitch, unsigned short value, size_t width, size_t height,
                            CUstream stream) {
  return Call([&] { FillRows(address, pitch, value, width, height, stream, Completion::kAsynchronous); });
}

CUresult cuMemsetD32(CUdeviceptr address, unsigned value, size_t count) {
  return Call([&] { FillRows(address, 0, value, count, 1, nullptr, Completion::kBlocking); });
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t count, CUstream stream) {
  return Call([&] { FillRows(address, 0, value, count, 1, stream, Completion::kAsynchronous); });
}

CUresult cuMemsetD2D32(CUdeviceptr address, size_t pitch, unsigned value, size_t width, size_t height) {
  return Call([&] { FillRows(address, pitch, value, width, height, nullptr, Completion::kBlocking); });
}

CUresult cuMemsetD2D32Async(CUdeviceptr address, size_t pitch, unsigned value, size_t width, size_t height,
                            CUstream stream) {
  return Call([&] { FillRows(address, pitch, value, width, height, stream, Completion::kAsynchronous); });
}
