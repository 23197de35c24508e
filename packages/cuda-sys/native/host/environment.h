// What the host functions keep for each main thread or Worker.
#pragma once

#include <napi.h>

#include <memory>

#include "event_waiter.h"
#include "mailbox.h"
#include "release_list.h"

namespace cuda_sys {

struct Environment {
  std::shared_ptr<Mailbox> mailbox = std::make_shared<Mailbox>();
  std::shared_ptr<ReleaseList> releases = std::make_shared<ReleaseList>(mailbox);
  std::shared_ptr<EventWaiter> waiter = std::make_shared<EventWaiter>(mailbox);

  static Environment& Of(Napi::Env env) { return *env.GetInstanceData<Environment>(); }
};

void InitLaunches(Napi::Env env, Napi::Object exports);
void InitViews(Napi::Env env, Napi::Object exports);
void InitTransfers(Napi::Env env, Napi::Object exports);

}  // namespace cuda_sys
