// Goes between addresses and JavaScript values.
#include "addon.h"

namespace cuda_sys {

void InitAddresses(Napi::Env env, Napi::Object exports) {
  using Info = const Napi::CallbackInfo&;
  exports["addressOf"] =
      Napi::Function::New(env, [](Info info) { return AddressFrom(info.Env(), DataOf(info.Env(), info[0])); });
  exports["readString"] = Napi::Function::New(
      env, [](Info info) -> Napi::Value { return Napi::String::New(info.Env(), PointerFrom<const char*>(info[0])); });
  exports["borrowBytes"] = Napi::Function::New(env, [](Info info) -> Napi::Value {
    auto size = static_cast<size_t>(info[1].As<Napi::Number>().Int64Value());
    return Napi::ArrayBuffer::New(info.Env(), PointerFrom(info[0]), size);
  });
}

}  // namespace cuda_sys
