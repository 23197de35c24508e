// What the simulator's NVRTC returns in place of PTX or a cubin: a host shared library and its table of contents.
// It is text, so that it needs no length and survives whatever a caller does to PTX.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_sim {

struct Image {
  // Addresses are offsets from where the library is loaded.
  struct Variable {
    std::string symbol;
    size_t address = 0, size = 0;
  };
  struct Kernel {
    std::string symbol;
    size_t function = 0, entry = 0;
    std::vector<size_t> shared;  // the indices of the shared variables that it can reach
  };

  bool cubin = false;
  int architecture = 0;
  std::vector<Variable> shared, globals;
  std::vector<Kernel> kernels;
  std::string library;
};

constexpr std::string_view kImageMagic = "// cuda-sim image ";

std::string EncodeImage(const Image& image);

// Returns why `text` is no usable image, or nothing.
std::string DecodeImage(std::string_view text, Image* image);

}  // namespace cuda_sim
