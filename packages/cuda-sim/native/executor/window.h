#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdint>

namespace cuda_sim::executor {

constexpr unsigned char kPoison = 0xdb;

// Address space whose first bytes can be opened for use, with wide margins on both sides that always fault.
class Window {
 public:
  static constexpr size_t kMargin = 16 << 20;

  explicit Window(size_t capacity)
      : capacity_(capacity),
        mapping_(mmap(nullptr, capacity + 2 * kMargin, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)) {
  }
  Window(const Window&) = delete;
  ~Window() {
    if (mapping_ != MAP_FAILED) munmap(mapping_, capacity_ + 2 * kMargin);
  }

  char* start() const { return static_cast<char*>(mapping_) + kMargin; }
  size_t open_bytes() const { return open_; }

  // Whether `address` is in the window or its margins.
  bool Surrounds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(mapping_) < capacity_ + 2 * kMargin;
  }

  // Leaves exactly the pages that hold the first `bytes` open.
  bool Open(size_t bytes) {
    if (mapping_ == MAP_FAILED || bytes > capacity_) return false;
    const size_t page = static_cast<size_t>(getpagesize()), wanted = (bytes + page - 1) / page * page;
    if (wanted > open_ && mprotect(start() + open_, wanted - open_, PROT_READ | PROT_WRITE) != 0) return false;
    if (wanted < open_ && mprotect(start() + wanted, open_ - wanted, PROT_NONE) != 0) return false;
    open_ = wanted;
    return true;
  }

 private:
  size_t capacity_, open_ = 0;
  void* mapping_;
};

}  // namespace cuda_sim::executor
