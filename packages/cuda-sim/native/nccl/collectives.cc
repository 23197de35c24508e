// The calls that move data, and the checks of their arguments.
#include "group.h"

namespace cuda_sim::nccl {
namespace {

constexpr size_t kMostElements = size_t{1} << 48;

void CheckArguments(const Part& part, int size) {
  if (part.root < 0 || part.root >= size) {
    Fail(ncclInvalidArgument, "rank " + std::to_string(part.root) + " is not one of " + std::to_string(size));
  }
  if (static_cast<unsigned>(part.type) >= ncclNumTypes) Fail(ncclInvalidArgument, "the data type is unknown");
  if (static_cast<unsigned>(part.op) >= ncclNumOps) Fail(ncclInvalidArgument, "the reduction is unknown");
  if (part.count > kMostElements) FailOnMisuse(ncclInvalidArgument, "no buffer has that many elements");
}

void SetOperands(Part& part, const void* input, void* output, const Communicator& communicator) {
  const unsigned absent = kSend | kReceive | (communicator.rank == part.root ? 0 : kFromRoot | kToRoot);
  auto bytes = [&](unsigned lacking, unsigned for_each_rank) {
    if (part.pattern & lacking & absent) return size_t{0};
    return part.block_bytes() * (part.pattern & for_each_rank ? communicator.size : 1);
  };
  part.input = {input, bytes(kReceive | kFromRoot, kSplitsInput)};
  part.output = {output, bytes(kSend | kToRoot, kJoinsOutput)};
}

// In place, an operand of one block is the other operand, or this rank's block of it. An all-to-all has no such form.
void CheckOverlap(const Part& part, int rank) {
  auto start = [](Range range) { return reinterpret_cast<uintptr_t>(range.address); };
  Range small = part.input, large = part.output;
  if (small.bytes > large.bytes) std::swap(small, large);
  if (small.bytes == 0 || start(small) >= start(large) + large.bytes || start(large) >= start(small) + small.bytes)
    return;
  const size_t offset = small.bytes == large.bytes ? 0 : rank * small.bytes;
  if (small.bytes == part.block_bytes() && start(small) == start(large) + offset) return;
  FailOnMisuse(ncclInvalidArgument, "the input and the output overlap, and not as they may in place");
}

// NCCL may block in such a call until the other ranks have made theirs.
void CheckOneRankForThread(Communicator& communicator) {
  static std::atomic<uint64_t> threads = 0;
  thread_local const uint64_t thread = ++threads;
  std::lock_guard guard(TheState().lock);
  for (auto& [rank, member] : communicator.clique->members) {
    if (rank == communicator.rank || member->ungrouped_thread != thread) continue;
    FailOnMisuse(ncclInvalidUsage, "one thread calls for ranks " + std::to_string(rank) + " and " +
                                       std::to_string(communicator.rank) + " outside a group, which can deadlock");
  }
  communicator.ungrouped_thread = thread;
}

// As in NCCL, it is queued at once, even in a group, and does not count as a use of the communicator.
void QueueForOnlyRank(const Part& part, cudaStream_t stream) {
  auto run = [part] {
    Perform({&part});
    return true;
  };
  CheckCuda(cudaSimQueueLibraryWork(part.function, stream, {part.input, part.output}, run));
}

void AddPart(Part part, const void* input, void* output, ncclComm_t handle, cudaStream_t stream) {
  const CommunicatorPointer communicator = GetReadyCommunicator(handle);
  if (communicator->is_finalized) FailOnMisuse(ncclInvalidUsage, "the communicator has been finalized");
  CheckArguments(part, communicator->size);
  if (part.is_collective() && part.count == 0) return;
  SetOperands(part, input, output, *communicator);
  CheckOverlap(part, communicator->rank);
  if (part.is_collective() && communicator->size == 1) return QueueForOnlyRank(part, stream);
  if (communicator->is_blocking && !IsInCallersGroup()) CheckOneRankForThread(*communicator);
  AddToGroup(communicator, part, stream);
}

ncclResult_t Submit(Part part, const void* input, void* output, ncclComm_t handle, cudaStream_t stream,
                    const char* function = __builtin_FUNCTION()) {
  part.function = function;
  auto body = [&] {
    const CommunicatorPointer communicator = GetCommunicator(handle);
    try {
      AddPart(part, input, output, handle, stream);
    } catch (const library::Failure& failure) {
      // A communicator that does not block keeps even the error of a bad argument.
      std::lock_guard guard(TheState().lock);
      if (!communicator->is_blocking) communicator->status = static_cast<ncclResult_t>(failure.status);
      throw;
    }
  };
  return CallInGroup(body, function);
}

}  // namespace
}  // namespace cuda_sim::nccl

using namespace cuda_sim::nccl;

ncclResult_t ncclAllReduce(const void* input, void* output, size_t count, ncclDataType_t type, ncclRedOp_t op,
                           ncclComm_t handle, cudaStream_t stream) {
  return Submit({kReduces, count, type, 0, op}, input, output, handle, stream);
}

ncclResult_t ncclReduce(const void* input, void* output, size_t count, ncclDataType_t type, ncclRedOp_t op, int root,
                        ncclComm_t handle, cudaStream_t stream) {
  return Submit({kReduces | kToRoot, count, type, root, op}, input, output, handle, stream);
}

ncclResult_t ncclReduceScatter(const void* input, void* output, size_t count, ncclDataType_t type, ncclRedOp_t op,
                               ncclComm_t handle, cudaStream_t stream) {
  return Submit({kReduces | kSplitsInput, count, type, 0, op}, input, output, handle, stream);
}

ncclResult_t ncclBroadcast(const void* input, void* output, size_t count, ncclDataType_t type, int root,
                           ncclComm_t handle, cudaStream_t stream) {
  return Submit({kFromRoot, count, type, root}, input, output, handle, stream);
}

ncclResult_t ncclBcast(void* data, size_t count, ncclDataType_t type, int root, ncclComm_t handle,
                       cudaStream_t stream) {
  return Submit({kFromRoot, count, type, root}, data, data, handle, stream);
}

ncclResult_t ncclScatter(const void* input, void* output, size_t count, ncclDataType_t type, int root,
                         ncclComm_t handle, cudaStream_t stream) {
  return Submit({kFromRoot | kSplitsInput, count, type, root}, input, output, handle, stream);
}

ncclResult_t ncclAllGather(const void* input, void* output, size_t count, ncclDataType_t type, ncclComm_t handle,
                           cudaStream_t stream) {
  return Submit({kJoinsOutput, count, type}, input, output, handle, stream);
}

ncclResult_t ncclGather(const void* input, void* output, size_t count, ncclDataType_t type, int root, ncclComm_t handle,
                        cudaStream_t stream) {
  return Submit({kToRoot | kJoinsOutput, count, type, root}, input, output, handle, stream);
}

ncclResult_t ncclAlltoAll(const void* input, void* output, size_t count, ncclDataType_t type, ncclComm_t handle,
                          cudaStream_t stream) {
  return Submit({kSplitsInput | kJoinsOutput, count, type}, input, output, handle, stream);
}

ncclResult_t ncclSend(const void* input, size_t count, ncclDataType_t type, int peer, ncclComm_t handle,
                      cudaStream_t stream) {
  return Submit({kSend, count, type, peer}, input, nullptr, handle, stream);
}

ncclResult_t ncclRecv(void* output, size_t count, ncclDataType_t type, int peer, ncclComm_t handle,
                      cudaStream_t stream) {
  return Submit({kReceive, count, type, peer}, nullptr, output, handle, stream);
}
