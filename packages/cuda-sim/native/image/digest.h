#pragma once

#include <string>
#include <string_view>

namespace cuda_sim {

// 128-bit FNV-1a in hexadecimal. It tells accidents apart, and is no defence against forgery.
std::string Digest(std::string_view bytes);

}  // namespace cuda_sim
