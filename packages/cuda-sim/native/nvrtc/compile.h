#pragma once

#include "nvrtc/options.h"
#include "nvrtc/program.h"

namespace cuda_sim::nvrtc {

// Throws std::exception where the machine is at fault, not the program.
Compiled Compile(const Program& program, const Options& options);

}  // namespace cuda_sim::nvrtc
