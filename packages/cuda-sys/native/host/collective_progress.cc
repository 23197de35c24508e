#include "collective_progress.h"

#include <new>

namespace cuda_sys {
namespace {

constexpr unsigned kPortableAndMapped = 3;
constexpr uint32_t kReplayWaits = 1, kReplayGoesOn = 2;

}  // namespace

int CollectiveProgress::Allocate() {
  void* memory = nullptr;
  const int status = calls_.cuMemHostAlloc(&memory, sizeof(Words), kPortableAndMapped);
  if (status == kSuccess) words_ = new (memory) Words{{0}, {0}};
  return status;
}

void CollectiveProgress::Free() {
  if (words_) calls_.cuMemFreeHost(words_);
}

int CollectiveProgress::Write(std::atomic<uint32_t>& word, uint64_t value) {
  return calls_.cuStreamWriteValue32(stream_, reinterpret_cast<uintptr_t>(&word), static_cast<uint32_t>(value), 0);
}

int CollectiveProgress::WriteEnd() {
  in_run_ = 0;
  return Write(words_->count, 2 * queued_);
}

int CollectiveProgress::Enter(Handle stream, unsigned most_in_run) {
  std::lock_guard lock(mutex_);
  if (closed_) return kClosed;
  if (in_run_ > 0 && stream != stream_) WriteEnd();
  if (in_run_ == 0 || in_run_ >= most_in_run) {
    int capturing = 0;
    int status = in_run_ == 0 ? calls_.cuStreamIsCapturing(stream, &capturing) : kSuccess;
    stream_ = stream;
    if (status == kSuccess && most_in_run > 0) {
      status = capturing ? Write(words_->replay, kReplayWaits) : Write(words_->count, 2 * queued_ + 1);
    }
    if (status != kSuccess) return status;
    capturing_ = capturing != 0;
    in_run_ = 0;
  }
  in_call_ = true;
  shares_writes_ = most_in_run > 1;
  if (capturing_) return kSuccess;
  in_run_++;
  queued_++;
  return kSuccess;
}

int CollectiveProgress::Leave() {
  std::lock_guard lock(mutex_);
  if (!in_call_) return kSuccess;
  in_call_ = false;
  if (!capturing_) return shares_writes_ ? kSuccess : WriteEnd();
  capturing_ = false;
  was_captured_ = true;
  return Write(words_->replay, kReplayGoesOn);
}

int CollectiveProgress::EndRun(Handle context) {
  std::lock_guard lock(mutex_);
  if (in_run_ == 0 || in_call_ || closed_) return kSuccess;
  const int status = calls_.cuCtxSetCurrent(context);
  return status == kSuccess ? WriteEnd() : status;
}

bool CollectiveProgress::Close() {
  std::lock_guard lock(mutex_);
  closed_ = true;
  return !in_call_;
}

uint64_t CollectiveProgress::Finished() const {
  // The word holds only the low bits. It is read first, so that it is never ahead.
  const uint32_t count = words_->count & ~1u;
  const uint64_t queued = queued_;
  return queued - static_cast<uint32_t>(2 * queued - count) / 2;
}

CollectiveProgress::Clock::duration CollectiveProgress::Waited() {
  const auto now = Clock::now();
  const uint32_t count = words_->count, replay = words_->replay.exchange(0);
  if (replay != 0) in_replay_ = replay == kReplayWaits;
  const bool waits = count % 2 == 1 || in_replay_ || capturing_;
  if (!waits || !waited_ || replay != 0 || count != last_count_) since_ = now;
  waited_ = waits;
  last_count_ = count;
  return now - since_;
}

}  // namespace cuda_sys
