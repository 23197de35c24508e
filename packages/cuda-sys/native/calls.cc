// Calls C functions with the arguments that JavaScript has checked and left in a frame (src/call/frame.ts).
#include <stdexcept>

#include "addon.h"
#include "signature.h"

namespace cuda_sys {
namespace {

// Where a pointer argument points.
enum class Mode : uint32_t { kAddress, kSlot, kView };

struct Slot {
  uint64_t word;
  Mode mode;
};

struct Frame {
  char result[kResultBytes];
  Slot slots[kMaxArguments];
};

struct Binding {
  void* function;
  Signature signature;
  Frame* frame;
  Napi::Reference<Napi::ArrayBuffer> frame_owner;
};

// Plain Node-API, since this is every call's path. It is passed one value for each pointer argument.
napi_value Call(napi_env env, napi_callback_info info) {
  void* data;
  napi_get_cb_info(env, info, nullptr, nullptr, nullptr, &data);
  const Binding& binding = *static_cast<Binding*>(data);
  uint64_t words[kMaxArguments];
  napi_value views[kMaxArguments];
  size_t fetched = 0;
  for (uint32_t index = 0, pointer = 0; index < binding.signature.count; index++) {
    Slot& slot = binding.frame->slots[index];
    words[index] = slot.word;
    if (!(binding.signature.pointers >> index & 1)) continue;
    if (slot.mode == Mode::kSlot) {
      words[index] = reinterpret_cast<uintptr_t>(&slot.word);
    } else if (slot.mode == Mode::kView) {
      if (fetched == 0) {
        fetched = binding.signature.count;
        napi_get_cb_info(env, info, &fetched, views, nullptr, nullptr);
      }
      words[index] = reinterpret_cast<uintptr_t>(DataOf(env, views[pointer]));
    }
    pointer++;
  }
  binding.signature.call(binding.function, words, binding.frame->result);
  return nullptr;
}

// (address, signature, frame)
Napi::Value Bind(Info info) {
  const std::string name = info[1].As<Napi::String>();
  const Signature& signature = FindSignature(name);
  auto frame = info[2].As<Napi::ArrayBuffer>();
  if (frame.ByteLength() != sizeof(Frame)) throw Napi::Error::New(info.Env(), "the frame has the wrong size");
  auto* binding =
      new Binding{PointerArgument(info[0]), signature, static_cast<Frame*>(frame.Data()), Napi::Persistent(frame)};
  napi_value function;
  napi_finalize finalize = [](napi_env, void* data, void*) { delete static_cast<Binding*>(data); };
  if (napi_create_function(info.Env(), nullptr, 0, Call, binding, &function) != napi_ok ||
      napi_add_finalizer(info.Env(), function, binding, finalize, nullptr, nullptr) != napi_ok) {
    delete binding;
    throw Napi::Error::New(info.Env());
  }
  return {info.Env(), function};
}

}  // namespace

const Signature& FindSignature(const std::string& name) {
  for (size_t index = 0; index < kSignatureCount; index++) {
    if (name == kSignatures[index].name) return kSignatures[index];
  }
  throw std::runtime_error("The cuda-sys addon cannot call " + name + ": it is from another version. Build it again.");
}

void InitCalls(Napi::Object exports) { Define(exports, "bind", Bind); }

}  // namespace cuda_sys
