#include "host.h"

#include "../exit_guard.h"
#include "arguments.h"
#include "environment.h"

namespace cuda_sys {
namespace {

using Info = const Napi::CallbackInfo&;

ReleaseList& Releases(Info info) { return *Environment::Of(info.Env()).releases; }

Release& Entry(Info info) {
  Release* release = Releases(info).Find(CountArgument(info[0]));
  if (!release) throw Napi::Error::New(info.Env(), "this release has already run or was cancelled");
  return *release;
}

// (receive, isWorker). The hook is added after the mailbox opens, so it runs before Node closes that.
void OpenEnvironment(Info info) {
  Environment environment = Environment::Of(info.Env());
  environment.mailbox->Open(info.Env(), info[0].As<Napi::Function>());
  info.Env().AddCleanupHook([environment, is_worker = info[1].As<Napi::Boolean>().Value()] {
    ArmExitGuard();
    environment.mailbox->Close();
    environment.waiter->Stop();
    if (is_worker) environment.releases->TearDown();
  });
}

// (context, function, style, extra, handle) -> id
Napi::Value AddRelease(Info info) {
  Release release;
  release.context = AddressArgument(info[0]);
  release.function = AddressArgument(info[1]);
  release.style = static_cast<ReleaseStyle>(CountArgument(info[2]));
  release.extra = AddressArgument(info[3]);
  release.handle = AddressArgument(info[4]);
  return Napi::Number::New(info.Env(), static_cast<double>(Releases(info).Add(release)));
}

}  // namespace

std::shared_ptr<void> DelayTeardown(Napi::Env env) { return Environment::Of(env).releases->DelayTeardown(); }

void InitHost(Napi::Env env, Napi::Object exports) {
  env.SetInstanceData(new Environment);
  auto host = Napi::Object::New(env);
  exports["host"] = host;
  auto define = [&](const char* name, auto function) { host[name] = Napi::Function::New(env, function, name); };

  define("openEnvironment", OpenEnvironment);
  define("armExitGuard", [](Info) { ArmExitGuard(); });
  define("keepProcessAlive", [](Info info) {
    Environment::Of(info.Env()).mailbox->KeepProcessAlive(info.Env(), info[0].As<Napi::Boolean>());
  });

  define("adjustExternalMemory", [](Info info) {
    int64_t total;
    napi_adjust_external_memory(info.Env(), info[0].As<Napi::Number>().Int64Value(), &total);
  });

  define("startWaiter", [](Info info) {
    Environment::Of(info.Env()).waiter->Start(CallsArgument<WaitCalls>(info[0]), DelayTeardown(info.Env()));
  });
  define("waitForEvent", [](Info info) {
    Environment::Of(info.Env()).waiter->Add(AddressArgument(info[0]), AddressArgument(info[1]), CountArgument(info[2]));
  });

  define("bindReleases", [](Info info) { Releases(info).Bind(CallsArgument<ReleaseCalls>(info[0])); });
  define("addRelease", AddRelease);
  define("releaseSlot",
         [](Info info) { return Napi::BigInt::New(info.Env(), reinterpret_cast<uint64_t>(&Entry(info).handle)); });
  define("releaseHandle", [](Info info) { return Napi::BigInt::New(info.Env(), Releases(info).Confirm(Entry(info))); });
  define("forgetRelease", [](Info info) { Releases(info).Forget(CountArgument(info[0])); });
  define("runRelease",
         [](Info info) { return Napi::Number::New(info.Env(), Releases(info).RunNow(CountArgument(info[0]))); });
  define("runReleaseAs", [](Info info) {
    Release release = Entry(info);
    release.function = AddressArgument(info[1]);
    release.extra = AddressArgument(info[2]);
    int status = Releases(info).Run(release);
    if (status == kSuccess) Releases(info).Forget(CountArgument(info[0]));
    return Napi::Number::New(info.Env(), status);
  });
  define("beginWork", [](Info info) {
    Release& event = Entry(info);
    if (event.style != ReleaseStyle::kEvent || event.context == 0) {
      throw Napi::TypeError::New(info.Env(), "beginWork needs style \"event\" and the event's context.");
    }
    Releases(info).BeginWork(event, AddressArgument(info[1]));
  });
  define("endWork", [](Info info) {
    Release& event = Entry(info);
    if (event.open_work == 0) throw Napi::TypeError::New(info.Env(), "endWork: no beginWork came before it.");
    return Napi::Number::New(info.Env(), Releases(info).EndWork(event));
  });
  define("queueRelease", [](Info info) {
    return Napi::Number::New(info.Env(), static_cast<double>(Releases(info).Queue(CountArgument(info[0]))));
  });
  define("isReleaseQueued",
         [](Info info) { return Napi::Boolean::New(info.Env(), Releases(info).IsQueued(CountArgument(info[0]))); });
  define("reclaimRelease", [](Info info) {
    return Napi::Number::New(info.Env(), static_cast<double>(Releases(info).Reclaim(CountArgument(info[0]))));
  });
  define("prioritizeRelease", [](Info info) { Releases(info).Prioritize(CountArgument(info[0])); });
  define("hasQueuedReleases", [](Info info) { return Napi::Boolean::New(info.Env(), Releases(info).HasJobs()); });
  define("pauseReleases", [](Info info) { Releases(info).Pause(AddressArgument(info[0])); });
  define("resumeReleases", [](Info info) { Releases(info).Resume(); });
  define("drainReleases", [](Info info) { Releases(info).Drain(CountArgument(info[0])); });
  define("drainReleasesSync", [](Info info) { Releases(info).DrainSync(); });

  InitLaunches(env, host);
  InitViews(env, host);
  InitTransfers(env, host);
}

}  // namespace cuda_sys
