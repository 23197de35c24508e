// Keeps our threads out of the CUDA libraries while the process's exit handlers take those libraries apart.
#pragma once

namespace cuda_sys {

// Held by a thread of ours around each call into a CUDA library. Once the process is exiting, the
// constructor never returns.
class LibraryCall {
 public:
  LibraryCall();
  ~LibraryCall();
  LibraryCall(const LibraryCall&) = delete;
  LibraryCall& operator=(const LibraryCall&) = delete;
};

// Installs the exit handler again. Handlers run last to first and libraries add theirs lazily, so this is
// called whenever an exit may be near.
void ArmExitGuard();

}  // namespace cuda_sys
