#include "inbox.h"

#include <cstring>

#include "addon.h"
#include "exit_guard.h"

namespace cuda_sys {
namespace {

constexpr int64_t kWrongThread = 0;

Napi::Array Unpack(Napi::Env env, const Parcel& parcel) {
  auto values = Napi::Array::New(env, parcel.size());
  uint32_t index = 0;
  for (const Item& item : parcel) {
    if (item.kind == Item::kWord) {
      values[index++] = Napi::BigInt::New(env, item.word);
    } else if (item.kind == Item::kText) {
      values[index++] = Napi::String::New(env, item.bytes);
    } else {
      auto buffer = Napi::ArrayBuffer::New(env, item.bytes.size());
      std::memcpy(buffer.Data(), item.bytes.data(), item.bytes.size());
      values[index++] = buffer;
    }
  }
  return values;
}

}  // namespace

void Inbox::Send(uint64_t ticket, Parcel parcel) {
  std::lock_guard lock(mutex_);
  if (closed_) return;
  parcels_.emplace(++last_serial_, std::move(parcel));
  mailbox_.Post(ticket, last_serial_);
}

uint64_t Inbox::Ask(uint64_t ticket, const Parcel& parcel) {
  if (std::this_thread::get_id() != thread_) {
    mailbox_.Post(ticket, kWrongThread);
    return 0;
  }
  {
    std::lock_guard lock(mutex_);
    if (closed_) return 0;
  }
  // No exception may cross the C frames above. One from JavaScript stays pending until that call returns.
  Napi::Env env(env_);
  uint64_t answer = 0;
  napi_handle_scope scope;
  if (env.IsExceptionPending() || napi_open_handle_scope(env, &scope) != napi_ok) return 0;
  try {
    napi_value arguments[] = {Napi::Number::New(env, static_cast<double>(ticket)), Unpack(env, parcel)};
    napi_value function, result;
    bool lossless;
    if (napi_get_reference_value(env, answer_, &function) == napi_ok &&
        napi_call_function(env, env.Undefined(), function, 2, arguments, &result) == napi_ok) {
      napi_get_value_bigint_uint64(env, result, &answer, &lossless);
    }
  } catch (const Napi::Error&) {
    // The Worker is being terminated.
  }
  napi_close_handle_scope(env, scope);
  return answer;
}

Napi::Value Inbox::Take(const Napi::CallbackInfo& info) {
  std::unique_lock lock(mutex_);
  auto entry = parcels_.extract(info[0].As<Napi::Number>().Int64Value());
  lock.unlock();
  return entry ? Unpack(info.Env(), entry.mapped()) : info.Env().Undefined();
}

void Inbox::Close() {
  ArmExitGuard();
  RemoveCallbacks(*this);
  napi_delete_reference(env_, answer_);
  std::lock_guard lock(mutex_);
  closed_ = true;
  parcels_.clear();
  mailbox_.Close();
}

// (receive, answer). The hook is added after the mailbox opens, so it runs before Node closes that.
Napi::Value Inbox::Open(const Napi::CallbackInfo& info) {
  using Info = const Napi::CallbackInfo&;
  Napi::Env env = info.Env();
  auto inbox = std::make_shared<Inbox>();
  inbox->env_ = env;
  inbox->mailbox_.Open(env, info[0].As<Napi::Function>());
  napi_create_reference(env, info[1], 1, &inbox->answer_);
  env.AddCleanupHook([inbox] { inbox->Close(); });

  auto methods = Napi::Object::New(env);
  methods["take"] = Napi::Function::New(env, [inbox](Info call) { return inbox->Take(call); });
  methods["keepProcessAlive"] = Napi::Function::New(
      env, [inbox](Info call) { inbox->mailbox_.KeepProcessAlive(call.Env(), call[0].As<Napi::Boolean>()); });
  methods["armExitGuard"] = Napi::Function::New(env, [](Info) { ArmExitGuard(); });
  AddThreadCalls(methods, inbox);
  AddCallbacks(methods, inbox);
  return methods;
}

void InitInbox(Napi::Env env, Napi::Object exports) { exports["openInbox"] = Napi::Function::New(env, Inbox::Open); }

}  // namespace cuda_sys
