// The parts of the addon. Each adds its functions to the exports; src/addon.ts describes them.
#pragma once

#include <napi.h>

#include <cstdint>

namespace cuda_sys {

void InitLibraries(Napi::Env env, Napi::Object exports);
void InitCalls(Napi::Env env, Napi::Object exports);
void InitAddresses(Napi::Env env, Napi::Object exports);
void InitInbox(Napi::Env env, Napi::Object exports);

template <class Pointer = void*>
Pointer PointerFrom(const Napi::Value& address) {
  bool lossless;
  return reinterpret_cast<Pointer>(address.As<Napi::BigInt>().Uint64Value(&lossless));
}

inline Napi::Value AddressFrom(Napi::Env env, const void* pointer) {
  return Napi::BigInt::New(env, static_cast<uint64_t>(reinterpret_cast<uintptr_t>(pointer)));
}

// The first byte of a typed array, or null if it has none.
inline void* DataOf(napi_env env, napi_value view) {
  size_t length = 0;
  void* data = nullptr;
  napi_get_typedarray_info(env, view, nullptr, &length, &data, nullptr, nullptr);
  return length == 0 ? nullptr : data;
}

}  // namespace cuda_sys
