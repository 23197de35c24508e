// The transfer engine as JavaScript sees it. Threads that use one context share one engine, so staging
// memory and threads do not grow with the number of Workers.
#include <cstring>
#include <map>
#include <system_error>

#include "../addon.h"
#include "../exit_guard.h"
#include "arguments.h"
#include "environment.h"
#include "host.h"
#include "host_memory.h"
#include "transfer_engine.h"

namespace cuda_sys {
namespace {

using Info = const Napi::CallbackInfo&;
using SharedEngine = std::shared_ptr<TransferEngine>;

SharedEngine EngineFor(const TransferCalls& calls, Handle context, size_t lanes) {
  // Never destroyed: other threads may come here while the process exits.
  static auto& mutex = *new std::mutex;
  static auto& engines = *new std::map<Handle, std::weak_ptr<TransferEngine>>;
  std::lock_guard lock(mutex);
  SharedEngine engine = engines[context].lock();
  if (!engine) engines[context] = engine = std::make_shared<TransferEngine>(calls, context, lanes);
  return engine;
}

int CloseEngine(uint64_t handle, uint64_t) {
  std::unique_ptr<SharedEngine> engine(reinterpret_cast<SharedEngine*>(handle));
  // Other threads may keep the engine, but this one's memory is about to be released.
  return (*engine)->Settle(std::chrono::microseconds(0));
}

// (calls, context, lanes) -> the id of an entry in the release list
Napi::Value OpenEngine(Info info) {
  Release release;
  release.context = AddressArgument(info[1]);
  release.function = reinterpret_cast<uint64_t>(CloseEngine);
  release.style = ReleaseStyle::kEngine;
  release.handle = reinterpret_cast<uint64_t>(
      new SharedEngine(EngineFor(CallsArgument<TransferCalls>(info[0]), release.context, CountArgument(info[2]))));
  return Napi::Number::New(info.Env(), static_cast<double>(Environment::Of(info.Env()).releases->Add(release)));
}

SharedEngine& EngineArgument(Info info) {
  Release* release = Environment::Of(info.Env()).releases->Find(CountArgument(info[0]));
  if (!release) throw Napi::Error::New(info.Env(), "the transfer engine is closed");
  return *reinterpret_cast<SharedEngine*>(release->handle);
}

// (engine, kind, address, ...)
Slice SliceArgument(Info info) {
  Slice slice;
  slice.kind = static_cast<Slice::Kind>(CountArgument(info[1]));
  slice.address = AddressArgument(info[2]);
  return slice;
}

// One number for JavaScript: the bytes moved and whether they have arrived, or a negated failure.
// `decode` in transfers.ts is the reverse.
int64_t Encode(const SliceResult& result) {
  constexpr int64_t kFileErrors = 1 << 20;
  if (result.file_error != 0) return -(kFileErrors + (result.file_error == kEndOfFile ? 0 : result.file_error));
  if (result.status != kSuccess) return -result.status;
  return static_cast<int64_t>(result.bytes) * 2 + (result.settled ? 1 : 0);
}

Napi::Value Answer(Info info, const SliceResult& result) {
  return Napi::Number::New(info.Env(), static_cast<double>(Encode(result)));
}

// Kept far from what would overflow a time.
std::chrono::microseconds BudgetArgument(const Napi::Value& value) {
  return std::min<std::chrono::microseconds>(std::chrono::microseconds(CountArgument(value)), std::chrono::hours(24));
}

// (engine, kind, address, array, bytes, budgetMicroseconds). JavaScript cannot run until this returns, so it cannot
// move, shrink or free the array under our threads.
template <SliceResult (TransferEngine::*run)(const Slice&)>
Napi::Value MoveSlice(Info info) {
  Slice slice = SliceArgument(info);
  slice.host = static_cast<uint8_t*>(DataOf(info.Env(), info[3]));
  slice.bytes = CountArgument(info[4]);
  slice.budget = BudgetArgument(info[5]);
  return Answer(info, (*EngineArgument(info).*run)(slice));
}

// (engine, kind, address, file, position, bytes, ticket). With a ticket, it runs on a thread and posts its result.
Napi::Value ReadFileSlice(Info info) {
  Slice slice = SliceArgument(info);
  slice.file = static_cast<int>(CountArgument(info[3]));
  slice.file_position = CountArgument(info[4]);
  slice.bytes = CountArgument(info[5]);
  uint64_t ticket = CountArgument(info[6]);
  if (ticket == 0) return Answer(info, EngineArgument(info)->Run(slice));
  try {
    StartLibraryThread([engine = EngineArgument(info), slice, ticket, mailbox = Environment::Of(info.Env()).mailbox,
                        delay = DelayTeardown(info.Env())]() mutable {
      LibraryCall call;
      SliceResult result = engine->Run(slice);
      // Before the answer, so that an engine closed after it is destroyed on the release thread.
      engine.reset();
      mailbox->Post(ticket, Encode(result));
    });
  } catch (const std::system_error& error) {
    throw Napi::Error::New(info.Env(), std::string("cannot start a thread to read the file: ") + error.what());
  }
  return info.Env().Undefined();
}

}  // namespace

void InitTransfers(Napi::Env env, Napi::Object exports) {
  auto define = [&](const char* name, auto function) { exports[name] = Napi::Function::New(env, function, name); };
  define("openEngine", OpenEngine);
  define("moveSlice", MoveSlice<&TransferEngine::Run>);
  define("moveSmallSlice", MoveSlice<&TransferEngine::RunSmall>);
  define("readFileSlice", ReadFileSlice);
  define("settleEngine", [](Info info) {
    return Napi::Number::New(info.Env(), EngineArgument(info)->Settle(BudgetArgument(info[1])));
  });
  define("engineStream", [](Info info) { return Napi::BigInt::New(info.Env(), EngineArgument(info)->stream()); });
  define("writeBytes", [](Info info) {
    auto bytes = info[1].As<Napi::Uint8Array>();
    std::memmove(reinterpret_cast<uint8_t*>(AddressArgument(info[0])), bytes.Data(), bytes.ByteLength());
  });
  define("preferHugePages", [](Info info) {
    auto array = info[0].As<Napi::ArrayBuffer>();
    PreferHugePages(static_cast<uint8_t*>(array.Data()), array.ByteLength());
  });
}

}  // namespace cuda_sys
