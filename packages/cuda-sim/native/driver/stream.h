#pragma once

#include "context.h"

namespace cuda_sim::driver {

struct Capture;

constexpr int kGreatestPriority = -5;

struct Stream {
  Context* context;
  uint64_t id;
  unsigned flags;
  int priority;
  OperationPointer tail = nullptr;
  std::shared_ptr<Capture> capture = nullptr;
  // The captured nodes that the next one will depend on.
  std::set<size_t> frontier = {};

  bool is_legacy() const { return context->legacy_stream.get() == this; }
  bool is_blocking() const { return !(flags & CU_STREAM_NON_BLOCKING); }
};

using StreamPointer = std::shared_ptr<Stream>;

StreamPointer NewStream(Context& context, unsigned flags, int priority);
// Also takes the null, legacy and per-thread handles. Fails after a fault.
StreamPointer GetStream(CUstream handle);
// The same, for the calls that take its context's lock. It may wait, so it comes before all look-ups.
StreamPointer ClaimStream(CUstream handle);

// Queues work behind the stream's own and `others`. A stream that is capturing records it instead and gives null.
OperationPointer Enqueue(Stream& stream, Work work, Operations others = {}, bool held = false);
// Waits for the stream, and fails if its device faulted.
void Drain(Stream& stream);

}  // namespace cuda_sim::driver
