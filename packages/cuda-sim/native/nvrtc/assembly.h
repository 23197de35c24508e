#pragma once

#include "nvrtc/log.h"
#include "nvrtc/options.h"
#include "nvrtc/tokens.h"

namespace cuda_sim::nvrtc {

// Turns the `asm` statement at `keyword` into C++ if it is one of a few instructions, and logs an error otherwise.
void RewriteAssembly(Tokens& tokens, size_t keyword, const Options& options, Log* log);

}  // namespace cuda_sim::nvrtc
