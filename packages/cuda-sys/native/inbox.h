// Takes values from C, on any thread, to one environment's JavaScript (src/host/inbox.ts).
#pragma once

#include <napi.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#include "host/mailbox.h"

namespace cuda_sys {

// Arrives as a bigint, a string or an ArrayBuffer.
struct Item {
  enum Kind { kWord, kText, kBytes } kind;
  uint64_t word;
  std::string bytes;
};

using Parcel = std::vector<Item>;

class Inbox {
 public:
  // From any thread. Never waits for JavaScript, and does nothing once the environment has ended.
  void Send(uint64_t ticket, Parcel parcel);

  // Calls JavaScript now and returns its answer. On another thread it sends a complaint instead and returns 0.
  uint64_t Ask(uint64_t ticket, const Parcel& parcel);

  static Napi::Value Open(const Napi::CallbackInfo& info);

 private:
  Napi::Value Take(const Napi::CallbackInfo& info);
  void Close();

  Mailbox mailbox_;
  const std::thread::id thread_ = std::this_thread::get_id();
  napi_env env_ = nullptr;
  napi_ref answer_ = nullptr;

  std::mutex mutex_;
  bool closed_ = false;
  int64_t last_serial_ = 0;
  std::unordered_map<int64_t, Parcel> parcels_;
};

void AddThreadCalls(Napi::Object methods, const std::shared_ptr<Inbox>& inbox);
void AddCallbacks(Napi::Object methods, const std::shared_ptr<Inbox>& inbox);
void RemoveCallbacks(const Inbox& inbox);

}  // namespace cuda_sys
