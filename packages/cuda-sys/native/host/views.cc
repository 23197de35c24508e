// ArrayBuffers over native memory, and finding out when none can reach that memory any more.
//
// JavaScript can move a buffer's memory to a new object, even in another thread, leaving the original detached. So the
// memory is unreachable only if the original is still attached at the end, or is finalized by a normal collection.
//
// At teardown Node finalizes every external buffer before any cleanup hook, even if an alias lives on. To tell that
// from a collection, each view is created between two guards, external buffers that are never collected. Whether the
// runtime finalizes oldest or newest first, a guard comes before the view and marks it as tearing down.
//
// V8 frees a collected buffer's memory later, on a sweeper thread. Until then the buffer looks as if it was moved, so a
// Worker's end would leak it. The event loop therefore stays alive while views are unswept, and a Worker that ends
// anyway finishes the sweeping first.
//
// Bun and Deno run these finalizers inside the collector or on its threads, where Node-API must not be called.
#include <atomic>
#include <set>
#include <thread>

#include "environment.h"
#include "external_memory.h"
#include "teardown_watch.h"

namespace cuda_sys {
namespace {

struct View;
// This thread's views that are not closed, if it is a Worker of Node's.
thread_local std::set<View*> worker_views;
// Those whose buffer was collected, and whose memory V8 may have yet to sweep.
thread_local std::set<View*> unswept;
thread_local uint64_t worker_heap_limit = 0;

void ForgetUnswept(View* view) {
  if (unswept.erase(view) > 0 && unswept.empty()) LetLoopEnd();
}

struct View {
  Environment environment;
  uint64_t release_id;
  uint64_t ticket;
  // Weak.
  napi_ref buffer = nullptr;
  napi_ref guards[2] = {};
  char guard_bytes[2] = {};
  // Whether a buffer may reach the memory. The release list counts such views.
  std::atomic<bool> reachable{false};
  // Whether JavaScript is done with the view, after which its guards are collected like anything else.
  std::atomic<bool> closed{false};
  std::atomic<bool> tearing_down{false};
  const std::thread::id thread = std::this_thread::get_id();

  bool on_own_thread() const { return std::this_thread::get_id() == thread; }

  void SetReachable(bool now) {
    if (reachable.exchange(now) != now) environment.releases->CountViews(release_id, now ? 1 : -1);
  }

  void Close(napi_env env) {
    closed = true;
    worker_views.erase(this);
    ForgetUnswept(this);
    for (napi_ref* reference : {&buffer, &guards[0], &guards[1]}) {
      if (*reference) napi_delete_reference(env, *reference);
      *reference = nullptr;
    }
  }
};

using SharedView = std::shared_ptr<View>;

SharedView TakeView(void* hint) { return *std::unique_ptr<SharedView>(static_cast<SharedView*>(hint)); }

bool IsAttached(napi_env env, napi_value buffer) {
  bool detached = true;
  return buffer != nullptr && napi_is_detached_arraybuffer(env, buffer, &detached) == napi_ok && !detached;
}

// Once JavaScript has stopped, a buffer that is still attached can never be moved.
void MarkUnreachableIfAttached(napi_env env, View& view) {
  napi_value buffer = nullptr;
  napi_get_reference_value(env, view.buffer, &buffer);
  if (IsAttached(env, buffer)) view.SetReachable(false);
}

// A collection begins by finishing the last one's sweeping.
void FinishSweeping(napi_env env) {
  unswept.clear();
  LetLoopEnd();
  ForceCollection(env, worker_heap_limit);
}

// The guards would do this too late: Node's teardown may finish a collection before it finalizes them.
void CheckWorkerViews(napi_env env) {
  bool any_reachable = false;
  for (View* view : worker_views) {
    MarkUnreachableIfAttached(env, *view);
    any_reachable |= view->reachable;
  }
  if (any_reachable) FinishSweeping(env);
}

void FinalizeGuard(napi_env env, void*, void* hint) {
  SharedView view = TakeView(hint);
  view->tearing_down = true;
  napi_handle_scope scope;
  if (view->closed || !view->on_own_thread() || napi_open_handle_scope(env, &scope) != napi_ok) return;
  MarkUnreachableIfAttached(env, *view);
  napi_close_handle_scope(env, scope);
  view->Close(env);
}

void FinalizeView(napi_env, void*, void* hint) {
  SharedView view = TakeView(hint);
  if (view->tearing_down || !view->reachable) return;
  if (view->on_own_thread()) view->SetReachable(false);
  ForgetUnswept(view.get());
  view->environment.completions->Post(view->ticket, 0);
}

// Runs when the ArrayBuffer object is collected, which is before the sweeper frees its memory and FinalizeView runs.
void FinalizeObject(napi_env, void* data, void*) {
  SharedView view = TakeView(data);
  if (view->tearing_down || !view->reachable || CheckForTeardown()) return;
  if (unswept.empty()) KeepLoopAlive(FinishSweeping);
  unswept.insert(view.get());
}

// Null where the runtime refuses.
napi_value CreateBuffer(napi_env env, void* address, size_t length, napi_finalize finalize, const SharedView& view) {
  auto* hint = new SharedView(view);
  napi_value buffer;
  napi_status status = napi_create_external_arraybuffer(env, address, length, finalize, hint, &buffer);
  // After any other failure the runtime may have run the finalizer already.
  if (status == napi_no_external_buffers_allowed) delete hint;
  return status == napi_ok ? buffer : nullptr;
}

bool CreateGuard(napi_env env, const SharedView& view, int index) {
  napi_value guard = CreateBuffer(env, &view->guard_bytes[index], 1, FinalizeGuard, view);
  return guard && napi_create_reference(env, guard, 1, &view->guards[index]) == napi_ok;
}

// (address, byteLength, releaseId, ticket, workerHeapLimit) -> [buffer, view], or undefined where the runtime refuses.
// The heap limit is 0 unless this thread is a Worker of Node's.
Napi::Value CreateView(Info info) {
  Napi::Env env = info.Env();
  void* address = PointerArgument(info[0]);
  size_t length = CountArgument(info[1]);
  SharedView view(new View{Environment::Of(info), CountArgument(info[2]), CountArgument(info[3])});
  auto result = Napi::Array::New(env, 2);
  if (view->ticket == 0) {
    napi_value unwatched = CreateBuffer(env, address, length, FinalizeView, view);
    if (!unwatched) return env.Undefined();
    result[0u] = Napi::Value(env, unwatched);
    return result;
  }
  napi_value buffer = CreateGuard(env, view, 0) ? CreateBuffer(env, address, length, FinalizeView, view) : nullptr;
  if (!buffer || !CreateGuard(env, view, 1) || napi_create_reference(env, buffer, 0, &view->buffer) != napi_ok) {
    view->Close(env);
    return env.Undefined();
  }
  worker_heap_limit = CountArgument(info[4]);
  if (worker_heap_limit != 0) {
    WatchForTeardown(env, CheckWorkerViews);
    worker_views.insert(view.get());
    auto data = std::make_unique<SharedView>(view);
    if (napi_add_finalizer(env, buffer, data.get(), FinalizeObject, nullptr, nullptr) == napi_ok) data.release();
  }
  view->SetReachable(true);
  result[0u] = Napi::Value(env, buffer);
  result[1u] =
      Napi::External<SharedView>::New(env, new SharedView(view), [](Napi::Env, SharedView* held) { delete held; });
  return result;
}

View& ViewArgument(const Napi::Value& value) { return **value.As<Napi::External<SharedView>>().Data(); }

// (buffer, view) -> whether the memory is now unreachable
bool RevokeView(Info info) {
  if (!IsAttached(info.Env(), info[0])) return false;
  View& view = ViewArgument(info[1]);
  // First, since some runtimes finalize inside the detach call.
  view.SetReachable(false);
  bool detached = napi_detach_arraybuffer(info.Env(), info[0]) == napi_ok;
  if (!detached) view.SetReachable(true);
  return detached;
}

// (view), once the memory is unreachable
void CloseView(Info info) {
  View& view = ViewArgument(info[0]);
  view.SetReachable(false);
  view.Close(info.Env());
}

}  // namespace

void InitViews(Napi::Object exports) {
  Define(exports, "createView", CreateView);
  Define(exports, "closeView", CloseView);
  Define(exports, "revokeView", RevokeView);
}

}  // namespace cuda_sys
