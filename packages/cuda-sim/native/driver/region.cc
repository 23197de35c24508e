#include "region.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <vector>

#include "call.h"

namespace cuda_sim::driver {
namespace {

constexpr size_t kGuardBytes = 1 << 20;
constexpr size_t kPoisonTileBytes = 4 << 20;
constexpr size_t kQuarantinedRegions = 256;
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

int Protection(Access access) {
  if (access == Access::kNone) return PROT_NONE;
  return access == Access::kRead ? PROT_READ : PROT_READ | PROT_WRITE;
}

// Mapped copy-on-write again and again, it poisons gigabytes for the price of its own size.
struct PoisonTile {
  PoisonTile() { pages.Poison(kPoisonTileBytes); }
  SharedPages pages{kPoisonTileBytes};
};

// Lengths by start. Regions come and go only under the lock.
auto& Reservations() { return Immortal<std::map<const void*, size_t>>(); }

}  // namespace

SharedPages::SharedPages(size_t length) : descriptor_(memfd_create("cuda-sim", MFD_CLOEXEC)) {
  Require(descriptor_ >= 0, CUDA_ERROR_OUT_OF_MEMORY);
  if (ftruncate(descriptor_, length) == 0) return;
  close(descriptor_);
  Fail(CUDA_ERROR_OUT_OF_MEMORY);
}

SharedPages::SharedPages(int process, int descriptor) {
  std::string path = "/proc/" + std::to_string(process) + "/fd/" + std::to_string(descriptor);
  // A stale handle must not open whatever file has taken the descriptor's number since.
  char target[32] = {};
  Require(readlink(path.c_str(), target, sizeof target - 1) > 0 && std::strstr(target, "/memfd:cuda-sim") == target);
  descriptor_ = open(path.c_str(), O_RDWR | O_CLOEXEC);
  Require(descriptor_ >= 0);
}

SharedPages::~SharedPages() { close(descriptor_); }

void SharedPages::Write(const uint8_t* bytes, size_t length, size_t offset) const {
  for (size_t done = 0; done < length;) {
    ssize_t written = pwrite(descriptor_, bytes + done, length - done, offset + done);
    Require(written > 0, CUDA_ERROR_OUT_OF_MEMORY);
    done += written;
  }
}

void SharedPages::Poison(size_t length) const {
  std::vector<uint8_t> chunk(1 << 16, kPoison);
  for (size_t at = 0; at < length; at += chunk.size()) Write(chunk.data(), std::min(chunk.size(), length - at), at);
}

uint64_t SharedPages::identity() const {
  struct stat status;
  return fstat(descriptor_, &status) == 0 ? status.st_ino : 0;
}

size_t Region::PageSize() { return sysconf(_SC_PAGESIZE); }

RegionPointer Region::Reserve(size_t length, size_t alignment) {
  Require(length < size_t{1} << 46 && alignment < size_t{1} << 46, CUDA_ERROR_OUT_OF_MEMORY);
  auto region = std::make_shared<Region>();
  region->length_ = RoundUp(length, PageSize());
  size_t total = region->length_ + RoundUp(alignment, PageSize()) + 2 * kGuardBytes;
  void* start = mmap(nullptr, total, PROT_NONE, kAnonymous, -1, 0);
  Require(start != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
  Reservations()[start] = total;
  region->reservation_ = start;
  region->reservation_length_ = total;
  region->begin_ = reinterpret_cast<uint8_t*>(RoundUp(reinterpret_cast<size_t>(start) + kGuardBytes, alignment));
  return region;
}

RegionPointer Region::Allocate(size_t length, size_t alignment) {
  RegionPointer region = Reserve(length, alignment);
  if (mprotect(region->begin_, region->length_, PROT_READ | PROT_WRITE) != 0) {
    Explain(CUDA_ERROR_OUT_OF_MEMORY, "the host is out of memory or of mappings (sysctl vm.max_map_count)");
  }
  region->private_pages_ = true;
  return region;
}

RegionPointer Region::Borrow(void* begin, size_t length, std::shared_ptr<void> owner) {
  auto region = std::make_shared<Region>();
  region->begin_ = static_cast<uint8_t*>(begin);
  region->length_ = length;
  region->owner_ = std::move(owner);
  return region;
}

Region::~Region() {
  if (!reservation_) return;
  munmap(reservation_, reservation_length_);
  Reservations().erase(reservation_);
}

bool Region::IsReserved(const void* address) {
  auto after = Reservations().upper_bound(address);
  if (after == Reservations().begin()) return false;
  auto [start, length] = *std::prev(after);
  return address < static_cast<const uint8_t*>(start) + length;
}

void Region::Protect(Access access) { mprotect(begin_, length_, Protection(access)); }

void Region::Map(const SharedPages& pages, size_t offset, Access access) {
  void* mapped = mmap(begin_, length_, Protection(access), MAP_SHARED | MAP_FIXED, pages.descriptor(), offset);
  Require(mapped != MAP_FAILED, CUDA_ERROR_OUT_OF_MEMORY);
  private_pages_ = false;
}

void Region::Unmap() { mmap(begin_, length_, PROT_NONE, kAnonymous | MAP_FIXED, -1, 0); }

bool Region::ReplacePages(uint8_t* start, size_t length, uint8_t value) {
  constexpr int kWritable = PROT_READ | PROT_WRITE;
  if (value == 0) return mmap(start, length, kWritable, kAnonymous | MAP_FIXED, -1, 0) != MAP_FAILED;
  try {
    int tile = Immortal<PoisonTile>().pages.descriptor();
    for (size_t at = 0; at < length; at += kPoisonTileBytes) {
      size_t step = std::min(kPoisonTileBytes, length - at);
      if (mmap(start + at, step, kWritable, MAP_PRIVATE | MAP_NORESERVE | MAP_FIXED, tile, 0) == MAP_FAILED)
        return false;
    }
    return true;
  } catch (const Failure&) {
    return false;
  }
}

void Region::Fill(uint8_t* start, size_t length, uint8_t value) {
  if (length >= 2 * kPoisonTileBytes && private_pages_ && (value == 0 || value == kPoison)) {
    size_t head = -reinterpret_cast<size_t>(start) % PageSize();
    size_t body = (length - head) / PageSize() * PageSize();
    if (ReplacePages(start + head, body, value)) {
      std::memset(start, value, head);
      std::memset(start + head + body, value, length - head - body);
      return;
    }
  }
  std::memset(start, value, length);
}

void Region::EndUse() {
  if (--users_ == 0 && retired_) Retire();
}

void Region::Retire() {
  usable = false;
  retired_ = true;
  if (users_ > 0) return;
  owner_.reset();
  if (!reservation_) return;
  Unmap();
  auto& quarantine = Immortal<std::deque<RegionPointer>>();
  quarantine.push_back(shared_from_this());
  if (quarantine.size() > kQuarantinedRegions) quarantine.pop_front();
}

}  // namespace cuda_sim::driver
