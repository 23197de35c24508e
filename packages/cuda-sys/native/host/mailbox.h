// Carries results from any thread to an environment's JavaScript, and drops them once it has ended.
#pragma once

#include <napi.h>

#include <cstdint>
#include <mutex>

namespace cuda_sys {

class Mailbox {
 public:
  // `receive(ticket, value)` is called on the environment's thread.
  void Open(Napi::Env env, Napi::Function receive);
  void KeepProcessAlive(Napi::Env env, bool keep);
  void Post(uint64_t ticket, int64_t value);
  void Close();

 private:
  std::mutex mutex_;
  napi_threadsafe_function channel_ = nullptr;
};

}  // namespace cuda_sys
