// Reads the arguments of the host functions. Their JavaScript wrappers have checked ranges already.
#pragma once

#include <napi.h>

#include <cstdint>
#include <cstring>

namespace cuda_sys {

inline uint64_t AddressArgument(const Napi::Value& value) {
  bool lossless;
  return value.As<Napi::BigInt>().Uint64Value(&lossless);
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

}  // namespace cuda_sys
