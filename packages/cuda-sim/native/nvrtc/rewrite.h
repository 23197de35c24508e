#pragma once

#include <string>
#include <string_view>

#include "nvrtc/log.h"
#include "nvrtc/options.h"

namespace cuda_sim::nvrtc {

// Turns preprocessed CUDA C++ into plain C++ with the same line numbers, and logs what cannot be turned.
std::string Rewrite(std::string_view preprocessed, const Options& options, Log* log);

}  // namespace cuda_sim::nvrtc
