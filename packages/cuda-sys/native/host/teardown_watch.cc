#include "teardown_watch.h"

#include <cstdlib>
#include <utility>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace cuda_sys {
namespace {

// libuv's functions are looked up, since the other runtimes that load this addon lack them.
template <class Result = void, class... Arguments>
Result CallUv(const char* name, Arguments... arguments) {
#ifdef _WIN32
  auto* function = reinterpret_cast<void*>(GetProcAddress(GetModuleHandleW(nullptr), name));
#else
  void* function = dlsym(RTLD_DEFAULT, name);
#endif
  return function ? reinterpret_cast<Result (*)(Arguments...)>(function)(arguments...) : Result();
}

constexpr int kUvPrepare = 9;

struct Watch {
  napi_env env = nullptr;
  void (*stopped)(napi_env) = nullptr;
  napi_async_cleanup_hook_handle hook = nullptr;
};

thread_local Watch watch;

void BeforePolling(void*) {
  napi_handle_scope scope;
  if (!watch.stopped || napi_open_handle_scope(watch.env, &scope) != napi_ok) return;
  if (!CanRunJavaScript(watch.env)) std::exchange(watch.stopped, nullptr)(watch.env);
  napi_close_handle_scope(watch.env, scope);
}

void Closed(void* handle) {
  std::free(handle);
  napi_remove_async_cleanup_hook(watch.hook);
}

void Close(napi_async_cleanup_hook_handle, void* handle) { CallUv("uv_close", handle, &Closed); }

}  // namespace

bool CanRunJavaScript(napi_env env) {
  napi_value global;
  bool has;
  return napi_get_global(env, &global) == napi_ok && napi_has_named_property(env, global, "process", &has) == napi_ok;
}

void WatchForTeardown(napi_env env, void (*stopped)(napi_env env)) {
  if (watch.env) return;
  watch = {env, stopped};
  uv_loop_s* loop;
  const size_t size = CallUv<size_t>("uv_handle_size", kUvPrepare);
  void* handle = size > 0 && napi_get_uv_event_loop(env, &loop) == napi_ok ? std::malloc(size) : nullptr;
  if (!handle) return;
  CallUv<int>("uv_prepare_init", loop, handle);
  CallUv<int>("uv_prepare_start", handle, &BeforePolling);
  CallUv("uv_unref", handle);
  napi_add_async_cleanup_hook(env, Close, handle, &watch.hook);
}

}  // namespace cuda_sys
