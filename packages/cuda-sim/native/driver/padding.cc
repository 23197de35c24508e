#include "padding.h"

#include <mutex>

#include "call.h"

namespace cuda_sim::driver {
namespace {

// Unlike the small values that kernels write most, and below the poison.
constexpr uint8_t kFirstMark = 0x81, kMarks = kPoison - kFirstMark;

}  // namespace

// Poison would survive a copy from another buffer's padding, and is too large a float for a sum to change it. So each
// padding has a mark of its own, in NaNs that any arithmetic changes, whether read as 16, 32 or 64 bits.
uint8_t Padding::Expected(size_t offset) const {
  const uint8_t pattern[] = {mark_, 0xff, 0xa0, 0xff, mark_, 0xff, 0xf4, 0xff};
  return mark_ == kPoison ? kPoison : pattern[offset % sizeof pattern];
}

bool Padding::Intact() const {
  for (size_t offset = 0; offset < bytes_.size(); ++offset) {
    if (bytes_[offset] != Expected(offset)) return false;
  }
  return true;
}

bool Padding::Prepare() {
  if (bytes_.empty()) return true;
  struct Marking {
    std::mutex mutex;
    unsigned count = 0;
  };
  Marking& marking = Immortal<Marking>();
  const std::lock_guard lock(marking.mutex);
  mark_ = bytes_[0];
  if (mark_ < kFirstMark || mark_ > kPoison || !Intact()) return false;
  // Shared pages are left as they are, since another process may be checking them.
  if (mark_ != kPoison || !region_->is_private()) return true;
  mark_ = kFirstMark + marking.count++ % kMarks;
  for (size_t offset = 0; offset < bytes_.size(); ++offset) bytes_[offset] = Expected(offset);
  return true;
}

}  // namespace cuda_sim::driver
