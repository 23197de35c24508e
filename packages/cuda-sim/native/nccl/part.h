// One rank's part in a collective or in a transfer between two ranks.
#pragma once

#include <string>
#include <vector>

#include "driver/library_work.h"
#include "generated/nccl.h"

namespace cuda_sim::nccl {

// How data moves. With no flag, every rank has one block of input and one of output.
enum Pattern : unsigned {
  kReduces = 1,
  // Only the root has an input, or an output.
  kFromRoot = 2,
  kToRoot = 4,
  // The input, or the output, has a block for each rank.
  kSplitsInput = 8,
  kJoinsOutput = 16,
  kSend = 32,
  kReceive = 64,
};

struct Part {
  unsigned pattern;
  // The elements in a block.
  size_t count;
  ncclDataType_t type;
  // The peer, for a send or a receive.
  int root = 0;
  ncclRedOp_t op = ncclSum;
  const char* function = "";
  Range input = {}, output = {};

  bool is_collective() const { return !(pattern & (kSend | kReceive)); }
  size_t block_bytes() const;
  std::string Describe() const;
};

size_t ElementBytes(ncclDataType_t type);
// Moves the data of a collective, given its parts by rank, or of a send and a receive.
void Perform(const std::vector<const Part*>& parts);
// Fills the output of a part that will never be performed.
void PoisonOutput(const Part& part);

}  // namespace cuda_sim::nccl
