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
constexpr int kBuffers = 8;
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
  Peer(const char* image_path, const std::string& id_path, int rank, int size) : rank_(rank), size_(size) {
    CUcontext context;
    Check(cuInit(0));
    Check(cuDevicePrimaryCtxRetain(&context, 0));
    Check(cuCtxSetCurrent(context));
    Check(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING));
    CUmodule module;
    Check(cuModuleLoad(&module, image_path));
    Check(cuModuleGetFunction(&saxpy_, module, "saxpy"));
    for (CUdeviceptr& buffer : buffers_) Check(cuMemAllocAsync(&buffer, kBytes, stream_));
    Check(cuMemAllocAsync(&result_, kBytes, stream_));
    CheckNccl(ncclCommInitRank(&alone_, 1, NewId(), 0));
    CheckNccl(ncclCommInitRank(&together_, size, SharedId(id_path, rank), rank));
  }

  double Run(const std::string& work, size_t, int count, bool) {
    const bool together = work.rfind("oneRank", 0) != 0;
    std::vector<float> values(kLength, rank_ + 1);
    for (CUdeviceptr buffer : buffers_) Check(cuMemcpyHtoDAsync(buffer, values.data(), kBytes, stream_));
    Check(cuMemsetD8Async(result_, 0, kBytes, stream_));
    double total = 0;
    for (int done = 0; done < count; done += kBurst) {
      const int calls = std::min(kBurst, count - done);
      total += calls * Burst(work, calls, together ? together_ : alone_);
    }
    Check(cuMemcpyDtoH(values.data(), work == "oneRank" ? result_ : buffers_[0], kBytes));
    Expect(values == std::vector<float>(kLength, together ? size_ : rank_ + 1),
           "not the greatest of the ranks' values");
    return total / count;
  }

 private:
  void Launch() {
    int n = 0;
    float a = 0;
    void* arguments[] = {&n, &a, &result_, &buffers_[0]};
    Check(cuLaunchKernel(saxpy_, 1, 1, 1, 256, 1, 1, 0, stream_, arguments, nullptr));
  }

  double Burst(const std::string& work, int count, ncclComm_t group) {
    const bool launches = work == "afterLaunch", copies = work == "oneRank";
    const int buffers = work == "inTurn" ? kBuffers : 1;
    const double launch_time = launches ? Nanoseconds(count, [&] { Launch(); }) : 0;
    Check(cuStreamSynchronize(stream_));
    int turn = 0;
    const double time = Nanoseconds(count, [&] {
      if (launches) Launch();
      void* data = reinterpret_cast<void*>(buffers_[turn++ % buffers]);
      void* target = copies ? reinterpret_cast<void*>(result_) : data;
      CheckNccl(ncclAllReduce(data, target, kLength, ncclFloat32, ncclMax, group, stream_));
    });
    Check(cuStreamSynchronize(stream_));
    return time - launch_time;
  }

  const int rank_, size_;
  CUstream stream_ = nullptr;
  CUfunction saxpy_ = nullptr;
  CUdeviceptr buffers_[kBuffers] = {}, result_ = 0;
  ncclComm_t alone_ = nullptr, together_ = nullptr;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 5) return 2;
  Peer peer(argv[1], argv[2], std::stoi(argv[3]), std::stoi(argv[4]));
  AnswerRequests(peer);
}
