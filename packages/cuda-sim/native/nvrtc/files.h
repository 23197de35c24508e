#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace cuda_sim::nvrtc {

std::optional<std::string> ReadFile(const std::string& path);

// Makes the folders above `path` too. Throws std::system_error.
void WriteFile(const std::string& path, std::string_view text);

// A private folder that is removed with everything in it.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

 private:
  std::string path_;
};

}  // namespace cuda_sim::nvrtc
