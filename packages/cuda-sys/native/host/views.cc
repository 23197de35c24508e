// ArrayBuffers over native memory, and the knowledge of when none can reach that memory any more.
//
// JavaScript can move a buffer's memory to a new object, even in another thread, leaving the original
// detached. So the memory is out of reach only if the original is still attached when it is taken away, or if
// its finalizer runs during ordinary collection.
//
// At teardown Node detaches and finalizes every external buffer, whether or not an alias lives on, and does so
// before any cleanup hook. So each view lies between two guards, external buffers that are never collected.
// In whichever direction the runtime goes through them, a guard's finalizer comes first and tells of the teardown.
#include "arguments.h"
#include "environment.h"

namespace cuda_sys {
namespace {

struct Lease {
  Environment environment;
  uint64_t release_id;
  uint64_t ticket;
  // Weak.
  napi_ref buffer = nullptr;
  napi_ref guards[2] = {};
  char guard_bytes[2] = {};
  // Whether the release list counts this view.
  bool open = false;
  bool tearing_down = false;

  void SetOpen(bool now) {
    if (open != now) environment.releases->CountViews(release_id, now ? 1 : -1);
    open = now;
  }

  void DeleteReferences(napi_env env) {
    for (napi_ref* reference : {&buffer, &guards[0], &guards[1]}) {
      if (*reference) napi_delete_reference(env, *reference);
      *reference = nullptr;
    }
  }
};

using SharedLease = std::shared_ptr<Lease>;

SharedLease TakeLease(void* hint) { return *std::unique_ptr<SharedLease>(static_cast<SharedLease*>(hint)); }

bool IsAttached(napi_env env, napi_value buffer) {
  bool detached = true;
  return buffer != nullptr && napi_is_detached_arraybuffer(env, buffer, &detached) == napi_ok && !detached;
}

void FinalizeGuard(napi_env env, void*, void* hint) {
  SharedLease lease = TakeLease(hint);
  lease->tearing_down = true;
  napi_handle_scope scope;
  if (!lease->buffer || napi_open_handle_scope(env, &scope) != napi_ok) return;
  napi_value buffer = nullptr;
  napi_get_reference_value(env, lease->buffer, &buffer);
  if (IsAttached(env, buffer)) lease->SetOpen(false);
  napi_close_handle_scope(env, scope);
}

void FinalizeView(napi_env env, void*, void* hint) {
  SharedLease lease = TakeLease(hint);
  lease->DeleteReferences(env);
  if (lease->tearing_down || !lease->open) return;
  lease->SetOpen(false);
  lease->environment.mailbox->Post(lease->ticket, 0);
}

// Null where the runtime refuses.
napi_value CreateBuffer(napi_env env, void* address, size_t length, napi_finalize finalize, const SharedLease& lease) {
  auto* hint = new SharedLease(lease);
  napi_value buffer;
  napi_status status = napi_create_external_arraybuffer(env, address, length, finalize, hint, &buffer);
  // After any other failure the runtime may have run the finalizer already.
  if (status == napi_no_external_buffers_allowed) delete hint;
  return status == napi_ok ? buffer : nullptr;
}

bool CreateGuard(napi_env env, const SharedLease& lease, int index) {
  napi_value guard = CreateBuffer(env, &lease->guard_bytes[index], 1, FinalizeGuard, lease);
  return guard && napi_create_reference(env, guard, 1, &lease->guards[index]) == napi_ok;
}

// (address, byteLength, releaseId, ticket) -> [buffer, lease], or undefined where the runtime refuses
Napi::Value CreateView(const Napi::CallbackInfo& info) {
  Napi::Env env = info.Env();
  void* address = reinterpret_cast<void*>(AddressArgument(info[0]));
  size_t length = CountArgument(info[1]);
  auto lease = std::make_shared<Lease>(Lease{Environment::Of(env), CountArgument(info[2]), CountArgument(info[3])});
  napi_value buffer = CreateGuard(env, lease, 0) ? CreateBuffer(env, address, length, FinalizeView, lease) : nullptr;
  if (!buffer || !CreateGuard(env, lease, 1) || napi_create_reference(env, buffer, 0, &lease->buffer) != napi_ok) {
    lease->DeleteReferences(env);
    return env.Undefined();
  }
  lease->SetOpen(true);
  auto result = Napi::Array::New(env, 2);
  result[0u] = Napi::Value(env, buffer);
  result[1u] = Napi::External<Lease>::New(env, lease.get());
  return result;
}

// (buffer, lease) -> whether the memory is now out of reach. An attached buffer proves that its lease lives.
Napi::Value RevokeView(const Napi::CallbackInfo& info) {
  if (!IsAttached(info.Env(), info[0])) return Napi::Boolean::New(info.Env(), false);
  Lease* lease = info[1].As<Napi::External<Lease>>().Data();
  lease->SetOpen(false);
  // Some runtimes finalize inside the detach call, so the lease is not touched after one that succeeds.
  bool detached = napi_detach_arraybuffer(info.Env(), info[0]) == napi_ok;
  if (!detached) lease->SetOpen(true);
  return Napi::Boolean::New(info.Env(), detached);
}

}  // namespace

void InitViews(Napi::Env env, Napi::Object exports) {
  exports["createView"] = Napi::Function::New(env, CreateView, "createView");
  exports["revokeView"] = Napi::Function::New(env, RevokeView, "revokeView");
}

}  // namespace cuda_sys
