#pragma once

#include <string>
#include <vector>

#include "nvrtc/files.h"

namespace cuda_sim::nvrtc {

// $CXX, or else c++. It is started directly, never through a shell.
class HostCompiler {
 public:
  // Throws std::runtime_error if there is none.
  explicit HostCompiler(const TemporaryFolder& folder);

  // Changes when the compiler does.
  const std::string& identity() const { return identity_; }

  // Returns whether it succeeded, and leaves what it printed in `output`.
  bool Run(const std::vector<std::string>& arguments, std::string* output) const;

 private:
  const TemporaryFolder& folder_;
  std::vector<std::string> command_;
  std::string identity_;
};

}  // namespace cuda_sim::nvrtc
