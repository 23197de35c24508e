#include "mailbox.h"

#include <memory>

namespace cuda_sys {
namespace {

struct Letter {
  uint64_t ticket;
  int64_t value;
};

// Plain Node-API: during termination these calls fail, which must not become a C++ exception.
void Deliver(napi_env env, napi_value receive, void*, void* data) {
  std::unique_ptr<Letter> letter(static_cast<Letter*>(data));
  napi_value arguments[2], receiver;
  if (env == nullptr || napi_create_double(env, static_cast<double>(letter->ticket), &arguments[0]) != napi_ok ||
      napi_create_double(env, static_cast<double>(letter->value), &arguments[1]) != napi_ok ||
      napi_get_undefined(env, &receiver) != napi_ok) {
    return;
  }
  napi_call_function(env, receiver, receive, 2, arguments, nullptr);
}

}  // namespace

void Mailbox::Open(Napi::Env env, Napi::Function receive) {
  std::lock_guard lock(mutex_);
  if (napi_create_threadsafe_function(env, receive, nullptr, Napi::String::New(env, "cuda-sys"), 0, 1, nullptr, nullptr,
                                      nullptr, Deliver, &channel_) != napi_ok) {
    throw Napi::Error::New(env);
  }
  napi_unref_threadsafe_function(env, channel_);
}

void Mailbox::KeepProcessAlive(Napi::Env env, bool keep) {
  std::lock_guard lock(mutex_);
  if (channel_) (keep ? napi_ref_threadsafe_function : napi_unref_threadsafe_function)(env, channel_);
}

void Mailbox::Post(uint64_t ticket, int64_t value) {
  std::lock_guard lock(mutex_);
  if (!channel_) return;
  auto* letter = new Letter{ticket, value};
  if (napi_call_threadsafe_function(channel_, letter, napi_tsfn_nonblocking) != napi_ok) delete letter;
}

void Mailbox::Close() {
  std::lock_guard lock(mutex_);
  channel_ = nullptr;
}

}  // namespace cuda_sys
