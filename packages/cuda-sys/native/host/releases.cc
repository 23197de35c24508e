// The release list as JavaScript sees it.
#include "releases.h"

#include "shared_memory.h"

namespace cuda_sys {
namespace {

// (context, function, style, extra, handle) -> id
uint64_t AddRelease(Info info) {
  Release release;
  release.context = AddressArgument(info[0]);
  release.function = AddressArgument(info[1]);
  release.style = static_cast<ReleaseStyle>(CountArgument(info[2]));
  release.extra = AddressArgument(info[3]);
  release.handle = AddressArgument(info[4]);
  return Releases(info).Add(release);
}

}  // namespace

void InitReleases(Napi::Object exports) {
  Define(exports, "bindReleases", [](Info info) { Releases(info).Bind(CallsArgument<ReleaseCalls>(info[0])); });
  Define(exports, "addRelease", AddRelease);
  Define(exports, "releaseSlot", [](Info info) { return AddressFrom(info.Env(), &Entry(info).handle); });
  Define(exports, "releaseHandle",
         [](Info info) { return Napi::BigInt::New(info.Env(), Releases(info).ReadHandle(Entry(info))); });
  Define(exports, "forgetRelease", [](Info info) { Releases(info).Forget(CountArgument(info[0])); });
  Define(exports, "runRelease", [](Info info) { return Releases(info).RunNow(CountArgument(info[0])); });
  Define(exports, "runReleaseAs", [](Info info) {
    Release release = Entry(info);
    release.function = AddressArgument(info[1]);
    release.extra = AddressArgument(info[2]);
    int status = Releases(info).Run(release);
    if (status == kSuccess) Releases(info).Forget(CountArgument(info[0]));
    return status;
  });
  Define(exports, "beginWork", [](Info info) {
    Release& event = Entry(info);
    if (event.style != ReleaseStyle::kEvent || event.context == 0) {
      throw Napi::TypeError::New(info.Env(), "beginWork needs style \"event\" and the event's context.");
    }
    Releases(info).BeginWork(event, AddressArgument(info[1]));
  });
  Define(exports, "endWork", [](Info info) {
    Release& event = Entry(info);
    if (event.open_work == 0) throw Napi::TypeError::New(info.Env(), "endWork: no beginWork came before it.");
    return Releases(info).EndWork(event);
  });
  Define(exports, "queueRelease", [](Info info) { return Releases(info).Queue(CountArgument(info[0])); });
  Define(exports, "isReleaseQueued", [](Info info) { return Releases(info).IsQueued(CountArgument(info[0])); });
  Define(exports, "reclaimRelease", [](Info info) { return Releases(info).Reclaim(CountArgument(info[0])); });
  Define(exports, "prioritizeRelease", [](Info info) { Releases(info).Prioritize(CountArgument(info[0])); });
  Define(exports, "hasQueuedReleases",
         [](Info info) { return Releases(info).HasJobs() || shared_memory::HasQueuedBlocks(); });
  Define(exports, "pauseReleases", [](Info info) { Releases(info).Pause(AddressArgument(info[0])); });
  Define(exports, "resumeReleases", [](Info info) { Releases(info).Resume(); });
  Define(exports, "drainReleases", [](Info info) { Releases(info).Drain(CountArgument(info[0])); });
  Define(exports, "drainReleasesSync", [](Info info) { Releases(info).DrainSync(); });
}

}  // namespace cuda_sys
