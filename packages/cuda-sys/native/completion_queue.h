// Carries results and callbacks from any thread to one environment's JavaScript (src/host/completion-queue.ts), and
// drops them once that has ended. A ticket says whom each is for.
#pragma once

#include <napi.h>

#include <cstdint>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace cuda_sys {

// Arrives as a number, a bigint, a string or an ArrayBuffer.
struct CompletionValue {
  enum Kind { kNumber, kWord, kText, kBytes } kind;
  int64_t integer;
  std::string bytes;
};

class CompletionQueue {
 public:
  // Both functions are called on the environment's thread, with the ticket and then the values.
  void Open(Napi::Function deliver, Napi::Function answer);
  void KeepProcessAlive(bool keep);
  void Close();

  // Has the event loop call `deliver`. These never wait for JavaScript.
  void Post(uint64_t ticket, std::vector<CompletionValue> values);
  void Post(uint64_t ticket, int64_t number) { Post(ticket, {{CompletionValue::kNumber, number, {}}}); }

  // Calls `answer` now and returns its result. On another thread it posts the ticket alone and returns 0.
  uint64_t Call(uint64_t ticket, const std::vector<CompletionValue>& values);

 private:
  const std::thread::id thread_ = std::this_thread::get_id();
  napi_env env_ = nullptr;
  napi_ref answer_ = nullptr;
  // Only the environment's thread changes `channel_`, so it reads that without the lock.
  std::mutex mutex_;
  napi_threadsafe_function channel_ = nullptr;
};

}  // namespace cuda_sys
