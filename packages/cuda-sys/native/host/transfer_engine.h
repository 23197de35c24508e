// Moves bytes between ordinary memory or a file and the GPU through pinned chunks, on several threads. Each
// thread (a lane) has two chunks, and copies one while the other is on the bus.
#pragma once

#include <chrono>
#include <mutex>
#include <vector>

#include "crew.h"
#include "driver_calls.h"
#include "slice.h"

namespace cuda_sys {

class TransferEngine {
 public:
  TransferEngine(const TransferCalls& calls, Handle context, size_t lanes);
  ~TransferEngine();

  SliceResult Run(const Slice& slice);
  // As Run, for an upload or download of device memory. It is faster for a slice of one piece, but the driver may not
  // yet know that the copy has ended, which with managed memory it must.
  SliceResult RunSmall(const Slice& slice);
  // Waits for the chunks that slices left on the bus. Returns kNotReady if `budget`, unless zero, runs out.
  int Settle(std::chrono::microseconds budget);
  // The stream of its copies. Only for a thread for which a slice has moved bytes.
  Handle stream() const { return stream_; }

 private:
  struct Chunk {
    uint8_t* memory = nullptr;
    Handle event = 0;
    bool in_flight = false;
  };
  struct Lane {
    Chunk chunks[2];
    int turn = 0;
  };

  bool Lock(std::unique_lock<std::timed_mutex>& lock, std::chrono::microseconds budget);
  int Prepare(size_t lanes);
  int Await(Chunk& chunk, Progress::Clock::time_point until);
  int AwaitAll(Progress::Clock::time_point until);
  bool AwaitSignal(std::atomic<uint32_t>& signal);
  int Track(Chunk& chunk, int copy_status);
  template <class Copy>
  int Queue(Chunk& chunk, Copy copy);
  SliceResult RunOnLanes(const Slice& slice);
  int Fetch(Chunk& chunk, const Slice& slice, const Progress::Piece& piece);
  bool Deliver(Chunk& chunk, const Slice& slice, const Progress::Piece& piece, Progress& progress);
  void Upload(Lane& lane, const Slice& slice, Progress& progress);
  void Download(Lane& lane, const Slice& slice, Progress& progress);
  void DownloadPages(Lane& lane, const Slice& slice, Progress& progress);

  const TransferCalls calls_;
  const Handle context_;
  std::timed_mutex mutex_;
  std::vector<Lane> lanes_;
  size_t prepared_lanes_ = 0;
  std::vector<void*> staging_;
  // One stream for all lanes: more were no faster.
  Handle stream_ = 0;
  std::atomic<bool> queueing_{false};
  bool can_signal_;
  Crew crew_;
};

}  // namespace cuda_sys
