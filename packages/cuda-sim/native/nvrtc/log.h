#pragma once

#include <string>
#include <string_view>

#include "nvrtc/program.h"

namespace cuda_sim::nvrtc {

struct Place {
  std::string_view file;
  int line = 0;
};

// A program's log, in the shape of NVRTC's.
class Log {
 public:
  Log(const Program& program, bool warnings) : program_(program), warnings_(warnings) {}

  void Error(Place place, const std::string& message) { Add(place, "error", message); }
  // An error that has no place in the source.
  void Fatal(const std::string& line);
  // Takes over what the host compiler printed.
  void Translate(std::string_view output, bool succeeded);

  bool failed() const { return errors_ > 0 || fatal_; }
  std::string Finish() const;

 private:
  void Add(Place place, std::string_view severity, const std::string& message);
  std::string Excerpt(Place place, const std::string& message) const;

  const Program& program_;
  const bool warnings_;
  std::string text_;
  int errors_ = 0;
  bool fatal_ = false;
};

}  // namespace cuda_sim::nvrtc
