// Converts between addresses and JavaScript values.
#include "addon.h"

namespace cuda_sys {

void InitAddresses(Napi::Object exports) {
  Define(exports, "addressOf", [](Info info) { return AddressFrom(info.Env(), DataOf(info.Env(), info[0])); });
  Define(exports, "readString", [](Info info) { return PointerArgument<const char*>(info[0]); });
  Define(exports, "borrowBytes", [](Info info) {
    return Napi::ArrayBuffer::New(info.Env(), PointerArgument(info[0]), CountArgument(info[1]));
  });
}

}  // namespace cuda_sys
