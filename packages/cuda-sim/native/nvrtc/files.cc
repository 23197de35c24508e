#include "nvrtc/files.h"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

namespace cuda_sim::nvrtc {

std::optional<std::string> ReadFile(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "rbe");
  if (!file) return std::nullopt;
  std::string text;
  char chunk[16384];
  while (const size_t count = std::fread(chunk, 1, sizeof chunk, file)) text.append(chunk, count);
  std::fclose(file);
  return text;
}

void WriteFile(const std::string& path, std::string_view text) {
  std::filesystem::create_directories(std::filesystem::path(path).parent_path());
  std::FILE* file = std::fopen(path.c_str(), "wbe");
  const bool written = file && std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (!(file && std::fclose(file) == 0 && written)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path);
  }
}

TemporaryFolder::TemporaryFolder() {
  const char* parent = std::getenv("TMPDIR");
  path_ = std::filesystem::absolute(parent && *parent ? parent : "/tmp") / "cuda-sim-XXXXXX";
  if (!mkdtemp(path_.data())) {
    throw std::system_error(errno, std::generic_category(), "cannot make " + path_ + " (TMPDIR chooses where)");
  }
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace cuda_sim::nvrtc
