// The work in plain driver calls.
#include <cuda.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>

#include "protocol.h"

namespace {

constexpr int kThreads = 256;
constexpr int kBurst = 500;
constexpr int kGraphLaunches = 100;
constexpr int kPairs = 10;

uint32_t Pattern(size_t index) { return static_cast<uint32_t>(index + 1) * 2654435761u; }

void WritePattern(uint32_t* words, size_t bytes) {
  for (size_t i = 0; i < bytes / 4; i++) words[i] = Pattern(i);
}

void ExpectPattern(const uint32_t* words, size_t bytes) {
  uint32_t difference = 0;
  for (size_t i = 0; i < bytes / 4; i++) difference |= words[i] ^ Pattern(i);
  Expect(difference == 0, "the downloaded bytes differ");
}

uint32_t* Allocate(size_t bytes) {
  void* memory = std::malloc(bytes);
  if (!memory) throw std::runtime_error("out of host memory");
  return static_cast<uint32_t*>(memory);
}

class Peer {
 public:
  Peer(const char* image_path, size_t most_bytes) : host_(Allocate(most_bytes)) {
    WritePattern(host_, most_bytes);
    CUcontext context;
    Check(cuInit(0));
    Check(cuDevicePrimaryCtxRetain(&context, 0));
    Check(cuCtxSetCurrent(context));
    Check(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING));
    std::ifstream file(image_path, std::ios::binary);
    std::string image(std::istreambuf_iterator<char>(file), {});
    Check(cuModuleLoadData(&module_, image.c_str()));
    saxpy_ = Function("saxpy");
    Check(cuMemAlloc(&device_, most_bytes));
    Check(cuMemAlloc(&wrong_, 4 * kThreads));
    float x[kThreads];
    for (int i = 0; i < kThreads; i++) x[i] = i % 7 + 1;
    for (int pair = 0; pair < kPairs; pair++) {
      for (CUdeviceptr* small : {&x_[pair], &y_[pair]}) Check(cuMemAlloc(small, 4 * kThreads));
      Check(cuMemcpyHtoD(x_[pair], x, sizeof x));
    }
    Check(cuCtxSynchronize());
  }

  double Run(const std::string& work, size_t bytes, int count, bool verify) {
    if (work == "call") return Call(count);
    if (work == "launch") return Bursts(count, 1);
    if (work == "launchVarying") return Bursts(count, kPairs);
    if (work == "launchWait") return LaunchAndWait(count);
    if (work == "graph" || work == "graphQueue") return Replay(count, work == "graph");
    if (work == "alloc") return AllocateAndFree(bytes, count);
    if (work == "upload" || work == "pinnedUpload") return Upload(bytes, count, work != "upload");
    if (work == "download" || work == "pinnedDownload") return Download(bytes, count, work != "download", verify);
    if (work == "toArray") return DownloadFresh(bytes, verify);
    throw std::runtime_error("no such work: " + work);
  }

 private:
  CUfunction Function(const char* name) {
    CUfunction function;
    Check(cuModuleGetFunction(&function, module_, name));
    return function;
  }

  void Wait() { Check(cuStreamSynchronize(stream_)); }

  void Zero(CUdeviceptr address, size_t bytes) {
    Check(cuMemsetD32Async(address, 0, bytes / 4, stream_));
    Wait();
  }

  void Launch(int pair = 0) {
    int n = kThreads;
    float a = 2;
    void* arguments[] = {&n, &a, &x_[pair], &y_[pair]};
    Check(cuLaunchKernel(saxpy_, 1, 1, 1, kThreads, 1, 1, 0, stream_, arguments, nullptr));
  }

  void ExpectLaunches(int launches, int pair = 0) {
    float y[kThreads];
    Wait();
    Check(cuMemcpyDtoH(y, y_[pair], sizeof y));
    for (int i = 0; i < kThreads; i++) Expect(y[i] == 2.0f * launches * (i % 7 + 1), "saxpy's sums differ");
  }

  void RunOverDevice(const char* kernel, size_t bytes) {
    unsigned words = bytes / 4;
    void* arguments[] = {&device_, &words, &wrong_};
    unsigned blocks = words / 65536 + 1;
    Check(cuLaunchKernel(Function(kernel), blocks, 1, 1, kThreads, 1, 1, 0, stream_, arguments, nullptr));
    Wait();
  }

  uint32_t* Pinned(size_t bytes) {
    if (bytes <= pinned_bytes_) return pinned_;
    if (pinned_) Check(cuMemFreeHost(pinned_));
    Check(cuMemHostAlloc(reinterpret_cast<void**>(&pinned_), bytes, 0));
    pinned_bytes_ = bytes;
    WritePattern(pinned_, bytes);
    return pinned_;
  }

  double Call(int count) {
    CUdevice device = -1;
    double time = Nanoseconds(count, [&] { cuCtxGetDevice(&device); });
    Expect(device == 0, "the device is not 0");
    return time;
  }

  double Bursts(int count, int pairs) {
    for (int pair = 0; pair < pairs; pair++) Zero(y_[pair], 4 * kThreads);
    double total = 0;
    int next = 0;
    for (int burst = 0; burst < count; burst++) {
      total += Nanoseconds(kBurst, [&] {
        Launch(next);
        if (++next == pairs) next = 0;
      });
      Wait();
    }
    for (int pair = 0; pair < pairs; pair++) ExpectLaunches(count * kBurst / pairs, pair);
    return total / count;
  }

  double LaunchAndWait(int count) {
    Zero(y_[0], 4 * kThreads);
    double time = Nanoseconds(count, [&] {
      Launch();
      Wait();
    });
    ExpectLaunches(count);
    return time;
  }

  double Replay(int count, bool until_finished) {
    if (!graph_) {
      CUgraph graph;
      Check(cuStreamBeginCapture(stream_, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
      for (int i = 0; i < kGraphLaunches; i++) Launch();
      Check(cuStreamEndCapture(stream_, &graph));
      Check(cuGraphInstantiateWithFlags(&graph_, graph, 0));
    }
    Zero(y_[0], 4 * kThreads);
    double time = Nanoseconds(1, [&] {
      for (int i = 0; i < count; i++) Check(cuGraphLaunch(graph_, stream_));
      if (until_finished) Wait();
    });
    ExpectLaunches(count * kGraphLaunches);
    return time / count;
  }

  double AllocateAndFree(size_t bytes, int count) {
    CUmemoryPool pool;
    cuuint64_t keep = UINT64_MAX;
    Check(cuDeviceGetDefaultMemPool(&pool, 0));
    Check(cuMemPoolSetAttribute(pool, CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, &keep));
    CUdeviceptr address = 0;
    double time = Nanoseconds(count, [&] {
      Check(cuMemAllocAsync(&address, bytes, stream_));
      Check(cuMemFreeAsync(address, stream_));
    });
    Wait();
    Expect(address != 0, "no memory was allocated");
    return time;
  }

  double Upload(size_t bytes, int count, bool pinned) {
    const uint32_t* source = pinned ? Pinned(bytes) : host_;
    Zero(device_, bytes);
    Zero(wrong_, 4);
    double time = Nanoseconds(count, [&] {
      Check(pinned ? cuMemcpyHtoDAsync(device_, source, bytes, stream_) : cuMemcpyHtoD(device_, source, bytes));
      // From ordinary memory, cuMemcpyHtoD returns once the bytes are staged, before they have arrived.
      Check(cuStreamSynchronize(pinned ? stream_ : nullptr));
    });
    unsigned wrong = 1;
    RunOverDevice("count_wrong", bytes);
    Check(cuMemcpyDtoH(&wrong, wrong_, 4));
    Expect(wrong == 0, "the uploaded bytes differ");
    return time;
  }

  double Download(size_t bytes, int count, bool pinned, bool verify) {
    uint32_t* target = pinned ? Pinned(bytes) : host_;
    RunOverDevice("write_pattern", bytes);
    if (verify) std::memset(target, 0, bytes);
    double time = Nanoseconds(count, [&] {
      Check(pinned ? cuMemcpyDtoHAsync(target, device_, bytes, stream_) : cuMemcpyDtoH(target, device_, bytes));
      if (pinned) Wait();
    });
    if (verify) ExpectPattern(target, bytes);
    return time;
  }

  double DownloadFresh(size_t bytes, bool verify) {
    RunOverDevice("write_pattern", bytes);
    uint32_t* target = nullptr;
    double time = Nanoseconds(1, [&] {
      target = Allocate(bytes);
      Check(cuMemcpyDtoH(target, device_, bytes));
    });
    if (verify) ExpectPattern(target, bytes);
    std::free(target);
    return time;
  }

  uint32_t* host_;
  uint32_t* pinned_ = nullptr;
  size_t pinned_bytes_ = 0;
  CUstream stream_ = nullptr;
  CUmodule module_ = nullptr;
  CUfunction saxpy_ = nullptr;
  CUgraphExec graph_ = nullptr;
  CUdeviceptr device_ = 0, x_[kPairs] = {}, y_[kPairs] = {}, wrong_ = 0;
};

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  Peer peer(argv[1], std::strtoull(argv[2], nullptr, 10));
  AnswerRequests(peer);
}
