// Gives CUPTI the buffers for its activity records, and keeps the filled ones until JavaScript takes them.
#include <cstdlib>
#include <mutex>
#include <string>
#include <vector>

#include "addon.h"

namespace cuda_sys {
namespace {

constexpr size_t kActivityBufferBytes = 1 << 20;

struct FilledBuffers {
  std::mutex mutex;
  std::vector<std::string> contents;
};

// Never destroyed: CUPTI flushes during exit.
FilledBuffers& filled = *new FilledBuffers;

// Given no buffer, CUPTI drops records and counts them.
void RequestActivityBuffer(uint8_t** buffer, size_t* size, size_t* max_records) {
  *buffer = static_cast<uint8_t*>(std::malloc(kActivityBufferBytes));
  *size = *buffer ? kActivityBufferBytes : 0;
  *max_records = 0;
}

void CompleteActivityBuffer(void*, uint32_t, uint8_t* buffer, size_t, size_t valid_size) {
  if (valid_size > 0) {
    std::lock_guard lock(filled.mutex);
    filled.contents.emplace_back(reinterpret_cast<char*>(buffer), valid_size);
  }
  std::free(buffer);
}

Napi::Value ActivityCallbacks(Info info) {
  auto addresses = Napi::Array::New(info.Env());
  addresses[0u] = AddressFrom(info.Env(), reinterpret_cast<void*>(RequestActivityBuffer));
  addresses[1u] = AddressFrom(info.Env(), reinterpret_cast<void*>(CompleteActivityBuffer));
  return addresses;
}

Napi::Value TakeActivityBuffers(Info info) {
  std::vector<std::string> taken;
  {
    std::lock_guard lock(filled.mutex);
    taken.swap(filled.contents);
  }
  auto buffers = Napi::Array::New(info.Env());
  for (const std::string& records : taken) {
    auto buffer = Napi::ArrayBuffer::New(info.Env(), records.size());
    records.copy(static_cast<char*>(buffer.Data()), records.size());
    buffers[buffers.Length()] = buffer;
  }
  return buffers;
}

}  // namespace

void InitActivityBuffers(Napi::Object exports) {
  Define(exports, "activityCallbacks", ActivityCallbacks);
  Define(exports, "takeActivityBuffers", TakeActivityBuffers);
}

}  // namespace cuda_sys
