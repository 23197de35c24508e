#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace cuda_sim::nvrtc {

// The symbols of a 64-bit object file or library, and which section refers to which.
struct ElfFile {
  struct Symbol {
    std::string name;
    size_t section = 0;  // 0 where it is undefined
    size_t value = 0, size = 0;
    bool function = false, variable = false;
  };

  // Throws std::runtime_error if `bytes` is not one.
  explicit ElfFile(std::string_view bytes);

  std::vector<Symbol> symbols;
  std::vector<std::vector<size_t>> references;  // for each section, the symbols that its relocations name
};

}  // namespace cuda_sim::nvrtc
