// Compiled programs on disk, shared between processes. A cache that is damaged or cannot be written is ignored.
#pragma once

#include <optional>
#include <string>

#include "nvrtc/program.h"

namespace cuda_sim::nvrtc {

std::optional<Compiled> FindInCache(const std::string& key);
void AddToCache(const std::string& key, const Compiled& compiled);

}  // namespace cuda_sim::nvrtc
