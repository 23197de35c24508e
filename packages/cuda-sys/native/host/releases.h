// The calling thread's release list, and the entries that arguments name.
#pragma once

#include "environment.h"

namespace cuda_sys {

inline ReleaseList& Releases(Info info) { return *Environment::Of(info).releases; }

inline Release& Entry(Info info, size_t argument = 0) {
  Release* release = Releases(info).Find(CountArgument(info[argument]));
  if (!release) throw Napi::Error::New(info.Env(), "this release has already run or was cancelled");
  return *release;
}

}  // namespace cuda_sys
