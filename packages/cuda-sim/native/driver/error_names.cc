#include <cctype>
#include <map>

#include "call.h"

using namespace cuda_sim::driver;

CUresult cuGetErrorName(CUresult code, const char** name) {
  return Call([&] { Require(Out(name) = NameOf(code)); }, false);
}

// The name in plain words: "out of memory" for CUDA_ERROR_OUT_OF_MEMORY.
CUresult cuGetErrorString(CUresult code, const char** text) {
  auto describe = [&] {
    Require(Out(text) = NameOf(code));
    std::string& words = Immortal<std::map<CUresult, std::string>>()[code];
    if (words.empty()) {
      words = code == CUDA_SUCCESS ? "no error" : *text + sizeof "CUDA_ERROR";
      for (char& letter : words) letter = letter == '_' ? ' ' : std::tolower(letter);
    }
    *text = words.c_str();
  };
  return Call(describe, false);
}
