#include <cstring>

#include "allocation.h"
#include "pool.h"

namespace cuda_sim::driver {
namespace {

// Without an allocation it writes the attribute's empty value.
void WritePointerAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr address, const Allocation* known) {
  Require(data);
  auto write = [&](auto value) { std::memcpy(data, &value, sizeof value); };
  auto is = [&](MemoryKind kind) { return known && known->kind == kind; };
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return write(known && known->context ? known->context->handle : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return write(!known ? 0 : int{known->is_host() ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE});
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return write(known ? address : 0);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return write(!known || known->is_host() || known->managed ? address : 0);
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
      return write(known ? known->id : 0);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return write(int{is(MemoryKind::kManaged)});
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return write(known ? known->device->ordinal : CU_DEVICE_INVALID);
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
      return write(int{is(MemoryKind::kDevice)});
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      return write(known ? known->address : 0);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return write(known ? known->size : 0);
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return write(int{known != nullptr});
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return write(known && known->pool ? known->pool->handle : nullptr);
    default:
      Require(attribute > 0 && attribute <= CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE);
      Refuse("pointer attribute " + std::to_string(attribute));
  }
}

}  // namespace
}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuPointerGetAttribute(void* data, CUpointer_attribute attribute, CUdeviceptr address) {
  return Call([&] {
    const Allocation* allocation = FindAllocation(address);
    Require(allocation);
    Require(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || allocation->is_host() || allocation->managed);
    WritePointerAttribute(data, attribute, address, allocation);
  });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** data, CUdeviceptr address) {
  return Call([&] {
    Require(count > 0 && attributes && data);
    for (unsigned index = 0; index < count; index++) {
      WritePointerAttribute(data[index], attributes[index], address, FindAllocation(address));
    }
  });
}
