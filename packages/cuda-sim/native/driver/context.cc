#include "context.h"

#include <condition_variable>

#include "capture.h"
#include "executor/executor.h"
#include "handles.h"
#include "managed.h"
#include "pool.h"
#include "stream.h"

namespace cuda_sim::driver {
namespace {

// Plain data, so that it outlives the thread's destructors, which may still call CUDA.
struct ContextStack {
  Context* entries[256];
  size_t depth;
};
thread_local ContextStack context_stack;

Context* TopContext() { return context_stack.depth ? context_stack.entries[context_stack.depth - 1] : nullptr; }

void PushContext(Context& context) {
  if (context_stack.depth == std::size(context_stack.entries)) {
    Explain(CUDA_ERROR_OUT_OF_MEMORY, "256 contexts are pushed on this thread; is a cuCtxPopCurrent missing?");
  }
  context_stack.entries[context_stack.depth++] = &context;
}

Context& NewContext(Device& device) {
  auto context = std::make_shared<Context>();
  context->device = &device;
  context->handle = Handles<Context>::Add<CUcontext>(context);
  return *context;
}

Context& PrimaryContext(CUdevice ordinal) {
  Device& device = GetDevice(ordinal);
  if (!device.primary) device.primary = &NewContext(device);
  return *device.primary;
}

void Activate(Context& context) {
  context.alive = true;
  context.id = NewHandle();
  context.limits = DefaultLimits();
  context.cache_preference = CU_FUNC_CACHE_PREFER_NONE;
  context.legacy_stream = NewStream(context, CU_STREAM_DEFAULT, 0);
}

void Deactivate(Context& context) {
  if (!context.alive) return;
  context.alive = false;
  AbandonCaptures(context);
  DestroyObjectsOf(context);
}

// Waiting lets other threads in, so a caller decides whether to deactivate only afterwards.
void AwaitContext(Context& context) {
  Await(SubmitBarrier(context));
  executor::FlushOutput();
}

void CheckContextFlags(unsigned flags) {
  unsigned scheduling = flags & CU_CTX_SCHED_MASK;
  Require((flags & ~CU_CTX_FLAGS_MASK) == 0 && (scheduling & (scheduling - 1)) == 0);
}

// Also a primary context that is not active, which may be made current.
Context& KnownContext(CUcontext handle) {
  Context& context = *Handles<Context>::Get(handle, CUDA_ERROR_INVALID_CONTEXT);
  Require(context.alive || context.is_primary(), CUDA_ERROR_INVALID_CONTEXT);
  return context;
}

Context& LiveContext(CUcontext handle) {
  Context* context = handle ? &KnownContext(handle) : TopContext();
  Require(context, CUDA_ERROR_INVALID_CONTEXT);
  Require(context->alive, CUDA_ERROR_CONTEXT_IS_DESTROYED);
  return *context;
}

void CreateContext(CUcontext* handle, unsigned flags, CUdevice ordinal) {
  Require(handle);
  Device& device = GetDevice(ordinal);
  CheckContextFlags(flags);
  device.CheckHealthy();
  Context& context = NewContext(device);
  PushContext(context);
  context.flags = flags;
  Activate(context);
  *handle = context.handle;
}

void SynchronizeContext(Context& context) {
  ForbidCapturesIn(context);
  Drain(context);
  SettleFrees(context);
  AfterSynchronizing(context);
}

}  // namespace

Context& GetContext(CUcontext handle) {
  Context& context = LiveContext(handle);
  context.device->CheckHealthy();
  return context;
}

Context& CurrentContext() { return GetContext(nullptr); }

size_t CountLiveContexts() {
  return std::ranges::count_if(Handles<Context>::All(), [](auto& entry) { return entry.second->alive; });
}

void Drain(Context& context) {
  AwaitContext(context);
  context.device->CheckHealthy();
  NoteSynchronized();
}

void DrainExclusively(Context& context) {
  context.exclusive_waiters++;
  AwaitContext(context);
  context.exclusive_waiters--;
  Immortal<std::condition_variable_any>().notify_all();
  context.device->CheckHealthy();
  NoteSynchronized();
}

void AwaitContextLock(Context& context) {
  Immortal<std::condition_variable_any>().wait(Lock(), [&] { return context.exclusive_waiters == 0; });
}

Context& ClaimContext() {
  AwaitContextLock(CurrentContext());
  return CurrentContext();
}

void AfterSynchronizing(Context& context) {
  executor::FlushOutput();
  context.device->CheckHealthy();
  NoteSynchronized();
  TrimPoolsToThreshold(*context.device);
}

}  // namespace cuda_sim::driver

using namespace cuda_sim::driver;

CUresult cuDevicePrimaryCtxRetain(CUcontext* handle, CUdevice device) {
  return Call([&] {
    Require(handle);
    Context& context = PrimaryContext(device);
    if (!context.alive) {
      context.device->CheckHealthy();
      Activate(context);
    }
    context.device->primary_references++;
    *handle = context.handle;
  });
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  return Call([&] {
    Context& context = PrimaryContext(device);
    unsigned& references = context.device->primary_references;
    if (references == 1) AwaitContext(context);
    Require(references > 0, CUDA_ERROR_INVALID_CONTEXT);
    if (--references == 0) Deactivate(context);
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice device) {
  return Call([&] {
    Context& context = PrimaryContext(device);
    AwaitContext(context);
    Deactivate(context);
    context.flags = 0;
  });
}

CUresult cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active) {
  return Call([&] {
    Context& context = PrimaryContext(device);
    Out(flags) = context.flags;
    Out(active) = context.alive;
  });
}

CUresult cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags) {
  return Call([&] {
    Context& context = PrimaryContext(device);
    CheckContextFlags(flags);
    context.flags = flags;
  });
}

CUresult cuCtxCreate(CUcontext* handle, CUctxCreateParams* parameters, unsigned flags, CUdevice device) {
  return Call([&] {
    if (parameters && (parameters->execAffinityParams || parameters->cigParams)) Refuse("context parameters");
    CreateContext(handle, flags, device);
  });
}

extern "C" CUresult cuCtxCreate_v2(CUcontext* handle, unsigned flags, CUdevice device) {
  return Call([&] { CreateContext(handle, flags, device); });
}

CUresult cuCtxCreate_v3(CUcontext* handle, CUexecAffinityParam* affinities, int count, unsigned flags,
                        CUdevice device) {
  return Call([&] {
    if (affinities && count > 0) Refuse("context parameters");
    CreateContext(handle, flags, device);
  });
}

// No profiler is ever attached, so there is nothing to start or stop.
CUresult cuProfilerStart() {
  return Call([] { CurrentContext(); });
}

CUresult cuProfilerStop() {
  return Call([] { CurrentContext(); });
}

CUresult cuCtxDestroy(CUcontext handle) {
  return Call([&] {
    Require(handle);
    Context& context = KnownContext(handle);
    Require(!context.is_primary(), CUDA_ERROR_INVALID_CONTEXT);
    AwaitContext(context);
    Deactivate(context);
    if (TopContext() == &context) context_stack.depth--;
  });
}

CUresult cuCtxSetCurrent(CUcontext handle) {
  return Call([&] {
    Context* context = handle ? &KnownContext(handle) : nullptr;
    if (context_stack.depth > 0) context_stack.depth--;
    if (context) PushContext(*context);
  });
}

CUresult cuCtxGetCurrent(CUcontext* handle) {
  return Call([&] { Out(handle) = TopContext() ? TopContext()->handle : nullptr; });
}

CUresult cuCtxPushCurrent(CUcontext handle) {
  return Call([&] {
    Require(handle);
    PushContext(KnownContext(handle));
  });
}

CUresult cuCtxPopCurrent(CUcontext* handle) {
  return Call([&] {
    Require(TopContext(), CUDA_ERROR_INVALID_CONTEXT);
    if (handle) *handle = TopContext()->handle;
    context_stack.depth--;
  });
}

CUresult cuCtxGetDevice(CUdevice* device) {
  return Call([&] {
    Context* context = TopContext();
    Out(device) = (context && context->is_primary() ? *context : LiveContext(nullptr)).device->ordinal;
  });
}

CUresult cuCtxGetDevice_v2(CUdevice* device, CUcontext context) {
  return Call([&] { Out(device) = LiveContext(context).device->ordinal; });
}

CUresult cuCtxGetFlags(unsigned* flags) {
  return Call([&] { Out(flags) = CurrentContext().flags; });
}

CUresult cuCtxGetId(CUcontext context, unsigned long long* id) {
  return Call([&] { Out(id) = LiveContext(context).id; });
}

CUresult cuCtxSynchronize() {
  return Call([&] { SynchronizeContext(CurrentContext()); });
}

CUresult cuCtxSynchronize_v2(CUcontext context) {
  return Call([&] { SynchronizeContext(GetContext(context)); });
}

CUresult cuCtxEnablePeerAccess(CUcontext handle, unsigned flags) {
  return Call([&] {
    Context& context = CurrentContext();
    Require(handle, CUDA_ERROR_INVALID_CONTEXT);
    Require(flags == 0);
    Context& peer = GetContext(handle);
    Require(CanAccessPeer(*context.device, *peer.device), CUDA_ERROR_PEER_ACCESS_UNSUPPORTED);
    Require(context.peers.insert(&peer).second, CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED);
  });
}

CUresult cuCtxDisablePeerAccess(CUcontext handle) {
  return Call([&] {
    Context& context = CurrentContext();
    Require(handle, CUDA_ERROR_INVALID_CONTEXT);
    Require(context.peers.erase(&GetContext(handle)), CUDA_ERROR_PEER_ACCESS_NOT_ENABLED);
  });
}
