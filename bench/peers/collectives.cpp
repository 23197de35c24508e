// One rank's all-reduces in plain NCCL calls, as src/node/collectives.ts makes them.
#include <cuda.h>
#include <nccl.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "protocol.h"

namespace {

constexpr int kBurst = 200;
constexpr size_t kLength = 1024;
constexpr size_t kBytes = kLength * sizeof(float);

void CheckNccl(ncclResult_t status) {
  if (status != ncclSuccess) throw std::runtime_error(ncclGetErrorString(status));
}

ncclUniqueId NewId() {
  ncclUniqueId id;
  CheckNccl(ncclGetUniqueId(&id));
  return id;
}

ncclUniqueId SharedId(const std::string& path, int rank) {
  if (rank == 0) {
    std::ofstream(path + ".new", std::ios::binary).write(NewId().internal, NCCL_UNIQUE_ID_BYTES);
    std::filesystem::rename(path + ".new", path);
  }
  while (!std::filesystem::exists(path)) std::this_thread::sleep_for(std::chrono::milliseconds(10));
  ncclUniqueId id;
  std::ifstream(path, std::ios::binary).read(id.internal, NCCL_UNIQUE_ID_BYTES);
  return id;
}

class Peer {
 public:
  Peer(const std::string& id_path, int rank, int size) : rank_(rank), size_(size) {
    CUcontext context;
    Check(cuInit(0));
    Check(cuDevicePrimaryCtxRetain(&context, 0));
    Check(cuCtxSetCurrent(context));
    Check(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING));
    Check(cuMemAllocAsync(&data_, kBytes, stream_));
    Check(cuMemAllocAsync(&result_, kBytes, stream_));
    CheckNccl(ncclCommInitRank(&alone_, 1, NewId(), 0));
    CheckNccl(ncclCommInitRank(&together_, size, SharedId(id_path, rank), rank));
  }

  double Run(const std::string& work, size_t, int count, bool) {
    const bool together = work == "twoRanks";
    const ncclComm_t group = together ? together_ : alone_;
    const CUdeviceptr target = work == "oneRank" ? result_ : data_;
    std::vector<float> values(kLength, rank_ + 1);
    Check(cuMemcpyHtoDAsync(data_, values.data(), kBytes, stream_));
    Check(cuMemsetD8Async(result_, 0, kBytes, stream_));
    double total = 0;
    for (int done = 0; done < count; done += kBurst) {
      const int burst = std::min(kBurst, count - done);
      total += burst * Nanoseconds(burst, [&] {
                 CheckNccl(ncclAllReduce(reinterpret_cast<void*>(data_), reinterpret_cast<void*>(target), kLength,
                                         ncclFloat32, ncclMax, group, stream_));
               });
      Check(cuStreamSynchronize(stream_));
    }
    Check(cuMemcpyDtoH(values.data(), target, kBytes));
    Expect(values == std::vector<float>(kLength, together ? size_ : rank_ + 1),
           "not the greatest of the ranks' values");
    return total / count;
  }

 private:
  const int rank_, size_;
  CUstream stream_ = nullptr;
  CUdeviceptr data_ = 0, result_ = 0;
  ncclComm_t alone_ = nullptr, together_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  Peer peer(argv[1], std::stoi(argv[2]), std::stoi(argv[3]));
  AnswerRequests(peer);
}
