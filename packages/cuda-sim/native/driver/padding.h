// The bytes between an allocation and its guard pages, where a kernel's small overruns land.
#pragma once

#include <cstdint>
#include <span>

#include "region.h"

namespace cuda_sim::driver {

class Padding {
 public:
  Padding(const Region& region, std::span<uint8_t> bytes) : region_(&region), bytes_(bytes) {}

  // Before a kernel runs: marks the padding if it is still poison, and returns whether nothing has written there.
  bool Prepare();
  // After it: whether the padding is as `Prepare` left it.
  bool Intact() const;

 private:
  uint8_t Expected(size_t offset) const;

  const Region* region_;
  std::span<uint8_t> bytes_;
  // The padding's first byte, which decides all the others.
  uint8_t mark_ = 0;
};

}  // namespace cuda_sim::driver
