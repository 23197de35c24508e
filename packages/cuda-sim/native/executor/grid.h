#pragma once

#include <list>
#include <string>
#include <vector>

#include "executor/block.h"
#include "executor/executor.h"
#include "executor/faults.h"

namespace cuda_sim::executor {

// One launch. It runs cluster after cluster, and keeps several resident only while they wait for something.
class Grid {
 public:
  Grid(const Kernel& kernel, const Launch& launch, unsigned char* parameters, FaultCatcher* catcher,
       SharedMemory* shared);
  ~Grid();

  // The launch that this OS thread is running.
  static Grid& Current();

  Outcome Run();
  bool failed() const { return outcome_.status != Status::kOk || catcher_.caught.number != 0; }

  // From the running kernel thread.
  Block& block() { return *block_; }
  void Fail(Status status, const std::string& what_it_did);
  void Yield(bool idle);
  void* SharedOfRank(const void* address, unsigned rank);

  const Kernel& kernel;
  const Launch& launch;
  unsigned char* const parameters;
  const unsigned block_threads;
  Stack& stack;
  SharedMemory& shared;
  abi::Builtins builtins{};
  std::string output;

 private:
  using Cluster = std::vector<Block>;
  enum class Progress { kFinished, kYielded, kBlocked };

  void Schedule();
  bool Cancelled();
  void Admit(uint64_t number);
  Progress Advance(Cluster& cluster);
  void SwitchTo(Block& block);
  bool ReleaseGridBarrier();
  void ReportDeadlock();
  void ReportSignal();

  FaultCatcher& catcher_;
  const Extent cluster_size_, clusters_;
  std::list<Cluster> resident_, spare_;
  Cluster* cluster_ = nullptr;
  Block* block_ = nullptr;
  bool busy_ = false;
  Outcome outcome_;
};

}  // namespace cuda_sim::executor
