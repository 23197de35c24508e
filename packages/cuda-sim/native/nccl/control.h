// What the stand-in for NCCL exports for the control addon.
#pragma once

#include <cstdint>

// Returns whether any communicator has a rank on the device.
extern "C" bool cudaSimKillPeer(int64_t device);
