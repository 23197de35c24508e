#pragma once

#include <string>
#include <vector>

#include "nvrtc/files.h"
#include "nvrtc/options.h"
#include "nvrtc/program.h"

namespace cuda_sim::nvrtc {

// The simulator's own headers go by names that start with this.
constexpr std::string_view kBuiltinPrefix = "<cuda-sim>/";

// Writes the program and every header into `folder`, and returns the host compiler's arguments for reading them.
std::vector<std::string> WriteSources(const Program& program, const Options& options, const TemporaryFolder& folder);

}  // namespace cuda_sim::nvrtc
