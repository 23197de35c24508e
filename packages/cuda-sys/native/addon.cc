#include "addon.h"

#include "host/host.h"

static_assert(sizeof(void*) == 8, "CUDA is 64-bit only");

namespace {

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  cuda_sys::InitLibraries(env, exports);
  cuda_sys::InitCalls(env, exports);
  cuda_sys::InitAddresses(env, exports);
  cuda_sys::InitInbox(env, exports);
  cuda_sys::InitHost(env, exports);
  return exports;
}

}  // namespace

NODE_API_MODULE(cuda_sys, Init)
