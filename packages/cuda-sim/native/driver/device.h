#pragma once

#include <atomic>

#include "call.h"

namespace cuda_sim::driver {

struct Context;

struct Device {
  CUdevice ordinal;
  size_t used_bytes = 0;
  // Sticky for the life of the process: not even a reset clears it.
  CUresult fault = CUDA_SUCCESS;
  // The same, for running kernels to watch.
  std::atomic<bool> faulted = false;
  Context* primary = nullptr;
  unsigned primary_references = 0;

  void CheckHealthy() const { Require(fault == CUDA_SUCCESS, fault); }
  size_t free_bytes() const;
  int Attribute(CUdevice_attribute attribute) const;
};

bool IsDevice(CUdevice ordinal);
Device& GetDevice(CUdevice ordinal);
bool CanAccessPeer(const Device& device, const Device& peer);

// A share of a device's finite memory, given back on destruction.
class Charge {
 public:
  Charge(Device& device, size_t bytes);
  Charge(const Charge&) = delete;
  ~Charge() { device_.used_bytes -= bytes_; }

 private:
  Device& device_;
  size_t bytes_;
};

}  // namespace cuda_sim::driver
