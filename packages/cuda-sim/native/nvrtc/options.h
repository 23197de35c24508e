#pragma once

#include <string>
#include <vector>

namespace cuda_sim::nvrtc {

constexpr int kArchitectures[] = {75, 80, 86, 87, 88, 89, 90, 100, 103, 110, 120, 121};
constexpr int kMajorVersion = 13, kMinorVersion = 0;

struct Options {
  int architecture = 75;
  bool cubin = false;
  std::string standard = "c++17";
  std::string macros;                 // the user's, as directives
  std::vector<std::string> switches;  // macros that the built-in headers read
  std::vector<std::string> include_paths, pre_includes;
  bool search_source_folder = true, warnings = true, default_device = false, int128 = false, cache = true;
};

// Returns what is wrong with `arguments`, or nothing.
std::string ParseOptions(const std::vector<std::string>& arguments, Options* options);

}  // namespace cuda_sim::nvrtc
