// Opens shared libraries. One that is used is never closed: threads of theirs and ours may still be inside.
#include <string>

#include "addon.h"

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

namespace cuda_sys {
namespace {

#ifdef _WIN32

Napi::Value OpenLibrary(Info info) {
  std::u16string name = info[0].As<Napi::String>().Utf16Value();
  auto* wide = reinterpret_cast<const wchar_t*>(name.c_str());
  // A bare name is not looked for in the current folder. A path finds the DLLs beside it.
  DWORD flags = LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
  if (name.find(u'\\') != std::u16string::npos) flags |= LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR;
  HMODULE library = LoadLibraryExW(wide, nullptr, flags);
  if (library) return AddressFrom(info.Env(), library);
  DWORD error = GetLastError();
  return Napi::String::New(info.Env(), error == ERROR_MOD_NOT_FOUND ? "it or a DLL that it needs was not found"
                                                                    : "Windows error " + std::to_string(error));
}

void Close(void* library) { FreeLibrary(static_cast<HMODULE>(library)); }

void* Symbol(void* library, const char* name) {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(library), name));
}

Napi::Value FileOf(Info info) {
  HMODULE library = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, PointerArgument<LPCWSTR>(info[0]), &library);
  std::u16string path(32768, u'\0');
  path.resize(GetModuleFileNameW(library, reinterpret_cast<wchar_t*>(path.data()), static_cast<DWORD>(path.size())));
  return Napi::String::New(info.Env(), path);
}

// What -z nodelete does elsewhere.
void PinAddon() {
  HMODULE self;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(&PinAddon), &self);
}

#else

Napi::Value OpenLibrary(Info info) {
  void* library = dlopen(info[0].As<Napi::String>().Utf8Value().c_str(), RTLD_NOW | RTLD_LOCAL);
  return library ? AddressFrom(info.Env(), library) : Napi::String::New(info.Env(), dlerror());
}

void Close(void* library) { dlclose(library); }

void* Symbol(void* library, const char* name) { return dlsym(library, name); }

Napi::Value FileOf(Info info) {
  Dl_info found;
  return Napi::String::New(info.Env(), dladdr(PointerArgument(info[0]), &found) ? found.dli_fname : "");
}

#endif

Napi::Value CloseLibrary(Info info) {
  Close(PointerArgument(info[0]));
  return info.Env().Undefined();
}

Napi::Value FindSymbol(Info info) {
  return AddressFrom(info.Env(), Symbol(PointerArgument(info[0]), info[1].As<Napi::String>().Utf8Value().c_str()));
}

}  // namespace

void InitLibraries(Napi::Object exports) {
#ifdef _WIN32
  PinAddon();
#endif
  Define(exports, "openLibrary", OpenLibrary);
  Define(exports, "closeLibrary", CloseLibrary);
  Define(exports, "findSymbol", FindSymbol);
  Define(exports, "fileOf", FileOf);
}

}  // namespace cuda_sys
