#include "exit_guard.h"

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

namespace cuda_sys {
namespace {

std::atomic<bool> exiting{false};
std::atomic<int> calls_in_progress{0};

// Returns whether every thread left the libraries in time.
bool CloseLibraries() {
  exiting = true;
  for (int i = 0; i < 50 && calls_in_progress > 0; i++) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return calls_in_progress == 0;
}

}  // namespace

LibraryCall::LibraryCall() {
  calls_in_progress++;
  if (!exiting) return;
  calls_in_progress--;
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

LibraryCall::~LibraryCall() { calls_in_progress--; }

void ArmExitGuard() {
#ifdef __GLIBC__
  // A thread that is still inside (compiling, or freeing behind a long kernel) would run into destroyed
  // statics. The remaining handlers are then skipped, with the exit code kept.
  on_exit(
      [](int code, void*) {
        if (CloseLibraries()) return;
        std::fflush(nullptr);
        std::_Exit(code);
      },
      nullptr);
#else
  std::atexit([] { CloseLibraries(); });
#endif
}

}  // namespace cuda_sys
