// This file uses plain Node-API. Its calls fail while a Worker is terminated, and no C++ exception may then unwind
// through the event loop or a CUDA library.
#include "completion_queue.h"

#include <memory>

namespace cuda_sys {
namespace {

struct Completion {
  uint64_t ticket;
  std::vector<CompletionValue> values;
};

napi_status Convert(napi_env env, const CompletionValue& value, napi_value* result) {
  const auto& [kind, integer, bytes] = value;
  if (kind == CompletionValue::kNumber) return napi_create_double(env, static_cast<double>(integer), result);
  if (kind == CompletionValue::kWord) return napi_create_bigint_uint64(env, static_cast<uint64_t>(integer), result);
  if (kind == CompletionValue::kText) return napi_create_string_utf8(env, bytes.data(), bytes.size(), result);
  void* data;
  napi_status status = napi_create_arraybuffer(env, bytes.size(), &data, result);
  if (status == napi_ok) bytes.copy(static_cast<char*>(data), bytes.size());
  return status;
}

// Returns the function's result, or null if it threw or JavaScript has stopped.
napi_value Invoke(napi_env env, napi_value function, uint64_t ticket, const std::vector<CompletionValue>& values) {
  std::vector<napi_value> arguments(1 + values.size());
  napi_value receiver, result;
  bool ok = napi_get_undefined(env, &receiver) == napi_ok &&
            napi_create_double(env, static_cast<double>(ticket), &arguments[0]) == napi_ok;
  for (size_t i = 0; ok && i < values.size(); i++) ok = Convert(env, values[i], &arguments[1 + i]) == napi_ok;
  ok = ok && napi_call_function(env, receiver, function, arguments.size(), arguments.data(), &result) == napi_ok;
  return ok ? result : nullptr;
}

void Deliver(napi_env env, napi_value deliver, void*, void* data) {
  std::unique_ptr<Completion> completion(static_cast<Completion*>(data));
  if (env) Invoke(env, deliver, completion->ticket, completion->values);
}

}  // namespace

void CompletionQueue::Open(Napi::Function deliver, Napi::Function answer) {
  env_ = deliver.Env();
  if (napi_create_reference(env_, answer, 1, &answer_) != napi_ok ||
      napi_create_threadsafe_function(env_, deliver, nullptr, Napi::String::New(env_, "cuda-sys"), 0, 1, nullptr,
                                      nullptr, nullptr, Deliver, &channel_) != napi_ok) {
    throw Napi::Error::New(env_);
  }
  KeepProcessAlive(false);
}

void CompletionQueue::KeepProcessAlive(bool keep) {
  if (channel_) (keep ? napi_ref_threadsafe_function : napi_unref_threadsafe_function)(env_, channel_);
}

void CompletionQueue::Close() {
  napi_delete_reference(env_, answer_);
  std::lock_guard lock(mutex_);
  channel_ = nullptr;
}

void CompletionQueue::Post(uint64_t ticket, std::vector<CompletionValue> values) {
  std::lock_guard lock(mutex_);
  if (!channel_) return;
  auto* completion = new Completion{ticket, std::move(values)};
  if (napi_call_threadsafe_function(channel_, completion, napi_tsfn_nonblocking) != napi_ok) delete completion;
}

uint64_t CompletionQueue::Call(uint64_t ticket, const std::vector<CompletionValue>& values) {
  if (std::this_thread::get_id() != thread_) {
    Post(ticket, std::vector<CompletionValue>());
    return 0;
  }
  // An exception from JavaScript stays pending until the C call returns, and later callbacks are skipped.
  napi_handle_scope scope;
  if (!channel_ || Napi::Env(env_).IsExceptionPending() || napi_open_handle_scope(env_, &scope) != napi_ok) return 0;
  uint64_t word = 0;
  bool lossless;
  napi_value answer;
  if (napi_get_reference_value(env_, answer_, &answer) == napi_ok) {
    if (napi_value result = Invoke(env_, answer, ticket, values))
      napi_get_value_bigint_uint64(env_, result, &word, &lossless);
  }
  napi_close_handle_scope(env_, scope);
  return word;
}

}  // namespace cuda_sys
