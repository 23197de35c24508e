// Converts arguments from JavaScript, whose wrappers have checked their ranges already, and results back.
#pragma once

#include <napi.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace cuda_sys {

using Info = const Napi::CallbackInfo&;

inline uint64_t AddressArgument(const Napi::Value& value) {
  bool lossless;
  return value.As<Napi::BigInt>().Uint64Value(&lossless);
}

template <class Pointer = void*>
Pointer PointerArgument(const Napi::Value& value) {
  return reinterpret_cast<Pointer>(AddressArgument(value));
}

inline uint64_t CountArgument(const Napi::Value& value) {
  return static_cast<uint64_t>(value.As<Napi::Number>().Int64Value());
}

// Fills a struct of function pointers from a BigUint64Array of addresses in the same order.
template <class Calls>
Calls CallsArgument(const Napi::Value& value) {
  auto addresses = value.As<Napi::BigUint64Array>();
  if (addresses.ByteLength() != sizeof(Calls)) throw Napi::TypeError::New(value.Env(), "wrong table of driver calls");
  Calls calls;
  std::memcpy(&calls, addresses.Data(), sizeof calls);
  return calls;
}

// The first byte of a typed array, or null if it has none.
inline void* DataOf(napi_env env, napi_value view) {
  size_t length = 0;
  void* data = nullptr;
  napi_get_typedarray_info(env, view, nullptr, &length, &data, nullptr, nullptr);
  return length == 0 ? nullptr : data;
}

inline Napi::Value AddressFrom(Napi::Env env, const void* pointer) {
  return Napi::BigInt::New(env, static_cast<uint64_t>(reinterpret_cast<uintptr_t>(pointer)));
}

// Adds `function(Info)` to `exports`. An integer result becomes a number, so return a handle as a Napi::BigInt.
template <class Function>
void Define(Napi::Object exports, const char* name, Function function) {
  auto converting = [function](Info info) {
    if constexpr (std::is_void_v<decltype(function(info))>) {
      function(info);
    } else {
      return Napi::Value::From(info.Env(), function(info));
    }
  };
  exports[name] = Napi::Function::New(exports.Env(), converting, name);
}

}  // namespace cuda_sys
