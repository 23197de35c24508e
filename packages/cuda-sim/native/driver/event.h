#pragma once

#include "stream.h"

namespace cuda_sim::driver {

struct Event {
  Context* context;
  unsigned flags;
  OperationPointer recorded = nullptr;
  uint64_t stream_id = 0;
  // Set instead of `recorded` when the last record was captured.
  std::shared_ptr<Capture> capture = nullptr;
  std::set<size_t> frontier = {};
};

}  // namespace cuda_sim::driver
