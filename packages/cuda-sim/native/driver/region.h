// The host pages that stand in for every kind of CUDA memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace cuda_sim::driver {

// Reads as a huge negative float or double, a large integer and a non-canonical pointer.
constexpr uint8_t kPoison = 0xdb;

// An anonymous file, for pages that appear at several addresses or in several processes.
class SharedPages {
 public:
  explicit SharedPages(size_t length);
  SharedPages(int process, int descriptor);
  SharedPages(const SharedPages&) = delete;
  ~SharedPages();

  void Write(const uint8_t* bytes, size_t length, size_t offset) const;
  void Poison(size_t length) const;
  uint64_t identity() const;
  int descriptor() const { return descriptor_; }

 private:
  int descriptor_;
};

enum class Access { kNone, kRead, kReadWrite };

class Region : public std::enable_shared_from_this<Region> {
 public:
  // Inaccessible addresses of our own, with more of them on either side to catch overruns.
  static std::shared_ptr<Region> Reserve(size_t length, size_t alignment = 1);
  static std::shared_ptr<Region> Allocate(size_t length, size_t alignment = 1);
  // Memory that something else owns, kept alive by `owner` if given.
  static std::shared_ptr<Region> Borrow(void* begin, size_t length, std::shared_ptr<void> owner = nullptr);
  static bool IsReserved(const void* address);
  static size_t PageSize();
  ~Region();

  uint8_t* begin() const { return begin_; }
  uint8_t* end() const { return begin_ + length_; }
  size_t length() const { return length_; }

  bool is_guarded() const { return reservation_ != nullptr; }
  bool is_private() const { return private_pages_; }

  void Protect(Access access);
  void Map(const SharedPages& pages, size_t offset, Access access);
  void Unmap();
  // Large fills with zero or poison replace pages instead of touching them. Needs no lock.
  void Fill(uint8_t* start, size_t length, uint8_t value);

  // Queued work that names an unusable region faults instead of running.
  bool usable = true;
  bool in_use() const { return users_ > 0; }
  void BeginUse() { users_++; }
  void EndUse();
  // Frees the pages once no running work uses them. The addresses stay inaccessible for a while.
  void Retire();

 private:
  bool ReplacePages(uint8_t* start, size_t length, uint8_t value);

  uint8_t* begin_ = nullptr;
  size_t length_ = 0;
  void* reservation_ = nullptr;
  size_t reservation_length_ = 0;
  std::shared_ptr<void> owner_;
  bool private_pages_ = false;
  bool retired_ = false;
  int users_ = 0;
};

using RegionPointer = std::shared_ptr<Region>;

}  // namespace cuda_sim::driver
