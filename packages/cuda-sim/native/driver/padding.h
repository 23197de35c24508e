// The bytes between an allocation and its guard pages, where a kernel's small overruns land.
#pragma once

#include <cstdint>
#include <span>

namespace cuda_sim::driver {

class Padding {
 public:
  // Padding that is `shared` with another process is never marked, since that process may be checking it.
  Padding(std::span<uint8_t> bytes, bool shared) : bytes_(bytes), shared_(shared) {}

  // Before a kernel runs: marks the padding if it is still poison, and returns whether nothing has written there.
  bool Prepare();
  // After it: whether the padding is as `Prepare` left it.
  bool Intact() const;

 private:
  uint8_t Expected(size_t offset) const;

  std::span<uint8_t> bytes_;
  bool shared_;
  // The padding's first byte, which decides all the others.
  uint8_t mark_ = 0;
};

}  // namespace cuda_sim::driver
