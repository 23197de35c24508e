// ArrayBuffers over native memory, and the knowledge of when none can reach that memory any more.
//
// JavaScript can move a buffer's memory to a new object, even in another thread, leaving the original
// detached. So the memory is out of reach only if we detach the original ourselves, or if its finalizer runs
// during ordinary collection. At teardown Node runs finalizers whether or not an alias lives on.
#include "arguments.h"
#include "environment.h"

namespace cuda_sys {
namespace {

struct Lease {
  napi_env env;
  Environment environment;
  uint64_t release_id;
  uint64_t ticket;
  napi_ref buffer = nullptr;
  bool open = true;
  bool hooked = false;

  void End() {
    if (!open) return;
    open = false;
    if (Release* release = environment.releases->Find(release_id)) release->views--;
  }
};

bool IsAttached(napi_env env, napi_value buffer) {
  bool detached = true;
  return buffer != nullptr && napi_is_detached_arraybuffer(env, buffer, &detached) == napi_ok && !detached;
}

// Added after the buffer is made, so it runs before Node's own hook detaches the buffer.
void OnTeardown(void* data) {
  auto* lease = static_cast<Lease*>(data);
  lease->hooked = false;
  napi_handle_scope scope;
  if (napi_open_handle_scope(lease->env, &scope) == napi_ok) {
    napi_value buffer = nullptr;
    napi_get_reference_value(lease->env, lease->buffer, &buffer);
    if (IsAttached(lease->env, buffer)) lease->End();
    napi_close_handle_scope(lease->env, scope);
  }
  napi_delete_reference(lease->env, lease->buffer);
}

void OnFinalize(napi_env env, void*, void* hint) {
  std::unique_ptr<Lease> lease(static_cast<Lease*>(hint));
  if (!lease->hooked) return;
  napi_remove_env_cleanup_hook(env, OnTeardown, lease.get());
  napi_delete_reference(env, lease->buffer);
  if (lease->open) lease->environment.mailbox->Post(lease->ticket, 0);
  lease->End();
}

// (address, byteLength, releaseId, ticket) -> [buffer, lease], or undefined where the runtime refuses
Napi::Value CreateView(const Napi::CallbackInfo& info) {
  Napi::Env env = info.Env();
  void* address = reinterpret_cast<void*>(AddressArgument(info[0]));
  size_t length = CountArgument(info[1]);
  auto* lease = new Lease{env, Environment::Of(env), CountArgument(info[2]), CountArgument(info[3])};
  napi_value buffer;
  napi_status status = napi_create_external_arraybuffer(env, address, length, OnFinalize, lease, &buffer);
  if (status != napi_ok) {
    // After any other failure the runtime may have run the finalizer already.
    if (status == napi_no_external_buffers_allowed) delete lease;
    return env.Undefined();
  }
  napi_create_reference(env, buffer, 0, &lease->buffer);
  napi_add_env_cleanup_hook(env, OnTeardown, lease);
  lease->hooked = true;
  if (Release* release = lease->environment.releases->Find(lease->release_id)) release->views++;
  auto result = Napi::Array::New(env, 2);
  result[0u] = Napi::Value(env, buffer);
  result[1u] = Napi::External<Lease>::New(env, lease);
  return result;
}

// (buffer, lease) -> whether the memory is now out of reach. An attached buffer proves that its lease lives.
Napi::Value RevokeView(const Napi::CallbackInfo& info) {
  if (!IsAttached(info.Env(), info[0])) return Napi::Boolean::New(info.Env(), false);
  // Some runtimes finalize inside the detach call, so the lease is not touched after it.
  Lease* lease = info[1].As<Napi::External<Lease>>().Data();
  auto releases = lease->environment.releases;
  uint64_t release_id = lease->release_id;
  lease->End();
  bool detached = napi_detach_arraybuffer(info.Env(), info[0]) == napi_ok;
  if (Release* release = detached ? nullptr : releases->Find(release_id)) release->views++;
  return Napi::Boolean::New(info.Env(), detached);
}

}  // namespace

void InitViews(Napi::Env env, Napi::Object exports) {
  exports["createView"] = Napi::Function::New(env, CreateView, "createView");
  exports["revokeView"] = Napi::Function::New(env, RevokeView, "revokeView");
}

}  // namespace cuda_sys
