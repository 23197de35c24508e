#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuda_sim::nvrtc {

struct Source {
  std::string name, text;
};

struct Program {
  Source main;
  std::vector<Source> headers;
  std::vector<std::string> name_expressions;
};

struct Compiled {
  std::string log;
  std::string image;  // empty after an error
  std::vector<std::string> lowered_names;
};

// The file in which name expressions stand, one a line from the second on.
constexpr const char* kNameExpressionFile = "__nv_name_map";

// What the rewriter adds to a program is found again by these names in the compiled object.
constexpr const char* kKernelMarker = "__cuda_sim_kernel";
constexpr const char* kSharedMarker = "__cuda_sim_shared_";
constexpr const char* kNameMarker = "__cuda_sim_name_";

inline bool StartsWith(std::string_view text, std::string_view start) { return text.substr(0, start.size()) == start; }

}  // namespace cuda_sim::nvrtc
