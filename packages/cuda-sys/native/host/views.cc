// ArrayBuffers over native memory, and the knowledge of when none can reach that memory any more.
//
// JavaScript can move a buffer's memory to a new object, even in another thread, leaving the original
// detached. So the memory is out of reach only if the original is still attached when it is taken away, or if
// its finalizer runs during ordinary collection.
//
// At teardown Node detaches and finalizes every external buffer, whether or not an alias lives on, and does so
// before any cleanup hook. So each view lies between two guards, external buffers that are never collected.
// In whichever direction the runtime goes through them, a guard's finalizer comes first and tells of the teardown.
//
// V8 frees a collected buffer's memory later, on another thread, and until that sweeping it looks like one that was
// moved. So a Worker's end first has the sweeping finished, and its event loop is kept alive to give the time for that.
//
// Other runtimes run these finalizers inside the collector or on its threads, where Node-API must not be called.
#include <atomic>
#include <set>
#include <thread>

#include "environment.h"
#include "external_memory.h"
#include "teardown_watch.h"

namespace cuda_sys {
namespace {

struct Lease;
// This thread's leases that are not closed, if it is a Worker of Node's.
thread_local std::set<Lease*> worker_leases;
// Those whose buffer was collected, and whose memory V8 may have yet to sweep.
thread_local std::set<Lease*> unswept;
thread_local uint64_t worker_heap_limit = 0;

void ForgetUnswept(Lease* lease) {
  if (unswept.erase(lease) > 0 && unswept.empty()) ReleaseLoop();
}

struct Lease {
  Environment environment;
  uint64_t release_id;
  uint64_t ticket;
  // Weak.
  napi_ref buffer = nullptr;
  napi_ref guards[2] = {};
  char guard_bytes[2] = {};
  // Whether the release list counts this view.
  std::atomic<bool> open{false};
  // Whether JavaScript is done with the lease, after which its guards are collected like anything else.
  std::atomic<bool> closed{false};
  std::atomic<bool> tearing_down{false};
  const std::thread::id thread = std::this_thread::get_id();

  bool on_own_thread() const { return std::this_thread::get_id() == thread; }

  void SetOpen(bool now) {
    if (open.exchange(now) != now) environment.releases->CountViews(release_id, now ? 1 : -1);
  }

  void Close(napi_env env) {
    closed = true;
    worker_leases.erase(this);
    ForgetUnswept(this);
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

// Once JavaScript has stopped, a buffer that is still attached can never be moved.
void SettleAtTeardown(napi_env env, Lease& lease) {
  napi_value buffer = nullptr;
  napi_get_reference_value(env, lease.buffer, &buffer);
  if (IsAttached(env, buffer)) lease.SetOpen(false);
}

// A collection begins by finishing the last one's sweeping.
void FinishSweeping(napi_env env) {
  unswept.clear();
  ReleaseLoop();
  ForceCollection(env, worker_heap_limit);
}

// Not left to the guards: Node's teardown may finish a collection before it comes to them.
void SettleWorkerLeases(napi_env env) {
  bool any_open = false;
  for (Lease* lease : worker_leases) {
    SettleAtTeardown(env, *lease);
    any_open |= lease->open;
  }
  if (any_open) FinishSweeping(env);
}

void FinalizeGuard(napi_env env, void*, void* hint) {
  SharedLease lease = TakeLease(hint);
  lease->tearing_down = true;
  napi_handle_scope scope;
  if (lease->closed || !lease->on_own_thread() || napi_open_handle_scope(env, &scope) != napi_ok) return;
  SettleAtTeardown(env, *lease);
  napi_close_handle_scope(env, scope);
  lease->Close(env);
}

void FinalizeView(napi_env, void*, void* hint) {
  SharedLease lease = TakeLease(hint);
  if (lease->tearing_down || !lease->open) return;
  if (lease->on_own_thread()) lease->SetOpen(false);
  ForgetUnswept(lease.get());
  lease->environment.completions->Post(lease->ticket, 0);
}

// For the view's object rather than its memory. At teardown, Node runs this just before the sweeper's last reports.
void FinalizeObject(napi_env, void* data, void*) {
  SharedLease lease = TakeLease(data);
  if (lease->tearing_down || !lease->open || CheckForTeardown()) return;
  if (unswept.empty()) HoldLoop(FinishSweeping);
  unswept.insert(lease.get());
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

// (address, byteLength, releaseId, ticket, workerHeapLimit) -> [buffer, lease], or undefined where the runtime refuses.
// The heap limit is 0 unless this thread is a Worker of Node's.
Napi::Value CreateView(Info info) {
  Napi::Env env = info.Env();
  void* address = PointerArgument(info[0]);
  size_t length = CountArgument(info[1]);
  SharedLease lease(new Lease{Environment::Of(info), CountArgument(info[2]), CountArgument(info[3])});
  auto result = Napi::Array::New(env, 2);
  if (lease->ticket == 0) {
    napi_value unwatched = CreateBuffer(env, address, length, FinalizeView, lease);
    if (!unwatched) return env.Undefined();
    result[0u] = Napi::Value(env, unwatched);
    return result;
  }
  napi_value buffer = CreateGuard(env, lease, 0) ? CreateBuffer(env, address, length, FinalizeView, lease) : nullptr;
  if (!buffer || !CreateGuard(env, lease, 1) || napi_create_reference(env, buffer, 0, &lease->buffer) != napi_ok) {
    lease->Close(env);
    return env.Undefined();
  }
  worker_heap_limit = CountArgument(info[4]);
  if (worker_heap_limit != 0) {
    WatchForTeardown(env, SettleWorkerLeases);
    worker_leases.insert(lease.get());
    auto data = std::make_unique<SharedLease>(lease);
    if (napi_add_finalizer(env, buffer, data.get(), FinalizeObject, nullptr, nullptr) == napi_ok) data.release();
  }
  lease->SetOpen(true);
  result[0u] = Napi::Value(env, buffer);
  result[1u] =
      Napi::External<SharedLease>::New(env, new SharedLease(lease), [](Napi::Env, SharedLease* held) { delete held; });
  return result;
}

Lease& LeaseArgument(const Napi::Value& value) { return **value.As<Napi::External<SharedLease>>().Data(); }

// (buffer, lease) -> whether the memory is now out of reach
bool RevokeView(Info info) {
  if (!IsAttached(info.Env(), info[0])) return false;
  Lease& lease = LeaseArgument(info[1]);
  // First, since some runtimes finalize inside the detach call.
  lease.SetOpen(false);
  bool detached = napi_detach_arraybuffer(info.Env(), info[0]) == napi_ok;
  if (!detached) lease.SetOpen(true);
  return detached;
}

// (lease), once the memory is out of reach
void CloseView(Info info) {
  Lease& lease = LeaseArgument(info[0]);
  lease.SetOpen(false);
  lease.Close(info.Env());
}

}  // namespace

void InitViews(Napi::Object exports) {
  Define(exports, "createView", CreateView);
  Define(exports, "closeView", CloseView);
  Define(exports, "revokeView", RevokeView);
}

}  // namespace cuda_sys
