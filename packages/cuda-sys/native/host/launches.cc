// Makes a context current and launches a kernel, in one call from JavaScript that has no arguments to convert.
#include "driver_calls.h"
#include "environment.h"

namespace cuda_sys {
namespace {

// src/host/launches.ts fills these in.
struct Launch {
  int (*cuCtxSetCurrent)(Handle context);
  int (*cuLaunchKernel)(Handle kernel, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned shared_bytes, Handle stream, void** parameters, void** extra);
  // Null where it is disabled.
  int (*cuCtxGetCurrent)(Handle* context);
  Handle context;
  Handle kernel;
  void** parameters;
  unsigned grid[3];
  unsigned block[3];
  unsigned shared_bytes;
};

struct Request {
  const Launch* launch;
  Handle stream;
  int context_status;
  int launch_status;
};

// Plain Node-API, since this is every launch's path.
napi_value Run(napi_env env, napi_callback_info info) {
  void* data;
  napi_get_cb_info(env, info, nullptr, nullptr, nullptr, &data);
  Request& request = *static_cast<Request*>(data);
  const Launch& launch = *request.launch;
  // Asking takes less than half the time of setting.
  Handle current = 0;
  const bool is_current =
      launch.cuCtxGetCurrent && launch.cuCtxGetCurrent(&current) == kSuccess && current == launch.context;
  request.context_status = is_current ? kSuccess : launch.cuCtxSetCurrent(launch.context);
  if (request.context_status != kSuccess) return nullptr;
  request.launch_status = launch.cuLaunchKernel(launch.kernel, launch.grid[0], launch.grid[1], launch.grid[2],
                                                launch.block[0], launch.block[1], launch.block[2], launch.shared_bytes,
                                                request.stream, launch.parameters, nullptr);
  return nullptr;
}

// (request) -> the function that carries it out. JavaScript keeps the request for as long as that function.
Napi::Value BindLaunches(const Napi::CallbackInfo& info) {
  auto request = info[0].As<Napi::ArrayBuffer>();
  if (request.ByteLength() != sizeof(Request)) throw Napi::Error::New(info.Env(), "the request has the wrong size");
  napi_value function;
  if (napi_create_function(info.Env(), nullptr, 0, Run, request.Data(), &function) != napi_ok) {
    throw Napi::Error::New(info.Env());
  }
  return {info.Env(), function};
}

}  // namespace

void InitLaunches(Napi::Env env, Napi::Object exports) {
  exports["bindLaunches"] = Napi::Function::New(env, BindLaunches, "bindLaunches");
}

}  // namespace cuda_sys
