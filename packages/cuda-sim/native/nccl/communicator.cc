#include "communicator.h"

#include "generated/runtime.h"

namespace cuda_sim::nccl {
namespace {

constexpr int kVersion = 22809;

ncclResult_t StatusOf(const Communicator& communicator) {
  std::lock_guard guard(TheState().lock);
  if (communicator.status != ncclSuccess || !communicator.has_joined()) return communicator.status;
  return communicator.has_lost_peer ? ncclRemoteError : communicator.clique->error.load();
}

[[noreturn]] void FailOnStaleHandle() {
  cudaSimCountStaleHandleUse();
  Fail(ncclInvalidArgument, "the communicator does not exist");
}

}  // namespace

// Never destroyed, since other threads may still be waiting while the process exits.
State& TheState() {
  static State* state = new State();
  return *state;
}

CommunicatorPointer GetCommunicator(ncclComm_t handle) {
  if (!handle) Fail(ncclInvalidArgument, "the communicator is null");
  try {
    return library::Handles<Communicator>::Get(handle, ncclInvalidArgument);
  } catch (const library::Failure&) {
    FailOnStaleHandle();
  }
}

void CheckStatus(const Communicator& communicator) {
  const ncclResult_t status = StatusOf(communicator);
  if (status == ncclInProgress) Fail(ncclInvalidArgument, "an earlier call of the communicator is still in progress");
  library::Require(status == ncclSuccess, status);
}

CommunicatorPointer GetReadyCommunicator(ncclComm_t handle) {
  CommunicatorPointer communicator = GetCommunicator(handle);
  CheckStatus(*communicator);
  std::lock_guard guard(TheState().lock);
  if (!communicator->has_joined()) FailOnMisuse(ncclInvalidUsage, "the communicator has not joined its peers");
  return communicator;
}

void RemoveHandle(ncclComm_t handle) {
  try {
    library::Handles<Communicator>::Remove(handle, ncclInvalidArgument);
  } catch (const library::Failure&) {
    FailOnStaleHandle();
  }
}

int CurrentDevice() {
  int device = 0;
  CheckCuda(cudaGetDevice(&device));
  return device;
}

DeviceScope::DeviceScope(int device) : previous_(CurrentDevice()) { CheckCuda(cudaSetDevice(device)); }

DeviceScope::~DeviceScope() { cudaSetDevice(previous_); }

}  // namespace cuda_sim::nccl

using namespace cuda_sim::nccl;
using cuda_sim::library::Call;

ncclResult_t ncclGetVersion(int* version) {
  return Call<ncclResult_t>([&] { Out(version) = kVersion; });
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t handle, ncclResult_t* status) {
  return Call<ncclResult_t>([&] { Out(status) = StatusOf(*GetCommunicator(handle)); });
}

ncclResult_t ncclCommCount(ncclComm_t handle, int* count) {
  return Call<ncclResult_t>([&] { Out(count) = GetReadyCommunicator(handle)->size; });
}

ncclResult_t ncclCommUserRank(ncclComm_t handle, int* rank) {
  return Call<ncclResult_t>([&] { Out(rank) = GetReadyCommunicator(handle)->rank; });
}

ncclResult_t ncclCommCuDevice(ncclComm_t handle, int* device) {
  return Call<ncclResult_t>([&] { Out(device) = GetReadyCommunicator(handle)->device; });
}
