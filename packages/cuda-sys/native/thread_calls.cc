// Runs one C call on a thread of its own, on a private copy of everything that its arguments point to.
#include "addon.h"
#include "exit_guard.h"
#include "host/host.h"
#include "inbox.h"
#include "shape.h"

namespace cuda_sys {
namespace {

constexpr size_t kAlignment = 128;

struct ThreadCall {
  uint64_t ticket;
  void* function;
  const Shape* shape;
  // The result, the argument words, then the copied memory (src/host/thread-call.ts), with room to align it.
  std::string arena;
  // Where the arena holds offsets into itself, which become addresses for the call.
  std::vector<double> relocations;
  int (*set_context)(void*) = nullptr;
  void* context = nullptr;

  void Relocate(char* base, uint64_t distance) const {
    for (double offset : relocations) {
      char* place = base + static_cast<size_t>(offset);
      Store(place, Load<uint64_t>(place) + distance);
    }
  }

  void Run(Inbox& inbox) {
    size_t size = arena.size() - kAlignment;
    size_t padding = (kAlignment - reinterpret_cast<uintptr_t>(arena.data()) % kAlignment) % kAlignment;
    char* base = static_cast<char*>(std::memmove(arena.data() + padding, arena.data(), size));
    uint64_t address = reinterpret_cast<uintptr_t>(base);
    Relocate(base, address);
    LibraryCall inside;
    if (context) set_context(context);
    shape->call(function, reinterpret_cast<uint64_t*>(base + kResultBytes), base);
    Relocate(base, 0 - address);
    arena.erase(0, padding).resize(size);
    Parcel parcel;
    parcel.push_back({Item::kBytes, 0, std::move(arena)});
    inbox.Send(ticket, std::move(parcel));
  }
};

// (ticket, function, shape, arena, relocations, cuCtxGetCurrent or 0n, cuCtxSetCurrent)
void StartCall(const Napi::CallbackInfo& info, const std::shared_ptr<Inbox>& inbox) {
  ThreadCall call;
  call.ticket = static_cast<uint64_t>(info[0].As<Napi::Number>().Int64Value());
  call.function = PointerFrom(info[1]);
  call.shape = &FindShape(info[2].As<Napi::String>());
  auto arena = info[3].As<Napi::Uint8Array>();
  call.arena.reserve(arena.ByteLength() + kAlignment);
  call.arena.append(reinterpret_cast<char*>(arena.Data()), arena.ByteLength()).append(kAlignment, '\0');
  auto relocations = info[4].As<Napi::Float64Array>();
  call.relocations.assign(relocations.Data(), relocations.Data() + relocations.ElementLength());
  auto get_context = PointerFrom<int (*)(void**)>(info[5]);
  if (get_context && get_context(&call.context) != 0) call.context = nullptr;
  call.set_context = PointerFrom<int (*)(void*)>(info[6]);
  // Calls block for any length of time, so a bounded pool could make one wait for another.
  StartLibraryThread(
      [call = std::move(call), inbox, delay = DelayTeardown(info.Env())]() mutable { call.Run(*inbox); });
}

}  // namespace

void AddThreadCalls(Napi::Object methods, const std::shared_ptr<Inbox>& inbox) {
  methods["startCall"] =
      Napi::Function::New(methods.Env(), [inbox](const Napi::CallbackInfo& info) { StartCall(info, inbox); });
}

}  // namespace cuda_sys
