// The parts of cuda-sys/host that call the driver from threads of ours: waits, releases, views and transfers.
#pragma once

#include <napi.h>

#include <memory>

namespace cuda_sys {

void InitHost(Napi::Env env, Napi::Object exports);

// While the token lives, on any thread, the environment's release list is not run at teardown. A call on a
// thread holds one, since it may use or produce a handle on that list.
std::shared_ptr<void> DelayTeardown(Napi::Env env);

}  // namespace cuda_sys
