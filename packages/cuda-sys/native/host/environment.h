// What the host functions keep for each main thread or Worker.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "../addon.h"
#include "../completion_queue.h"
#include "event_waiter.h"
#include "release_list.h"

namespace cuda_sys {

struct Recording;
// By the tickets of their starts.
using Recordings = std::map<uint64_t, std::shared_ptr<Recording>>;

struct Environment {
  std::shared_ptr<CompletionQueue> completions = std::make_shared<CompletionQueue>();
  std::shared_ptr<ReleaseList> releases = std::make_shared<ReleaseList>(completions);
  std::shared_ptr<EventWaiter> waiter = std::make_shared<EventWaiter>(completions);
  std::shared_ptr<Recordings> recordings = std::make_shared<Recordings>();
  // Its share of the loads that delay the first recording.
  std::shared_ptr<int> module_loads = std::make_shared<int>(0);
  // Removed when a Worker ends.
  std::shared_ptr<std::set<std::string>> temporary_files = std::make_shared<std::set<std::string>>();
  // Known once it has used a communicator and is ending. A Worker that is terminated has none.
  std::shared_ptr<std::optional<int>> exit_code = std::make_shared<std::optional<int>>();

  static Environment& Of(Info info) { return *info.Env().GetInstanceData<Environment>(); }
};

// Frees the function pointers (callbacks.cc) that lead to this queue.
void RemoveCallbacks(const CompletionQueue& completions);
// Ends the recordings (activity_recordings.cc) that a Worker leaves open.
void AbandonRecordings(const Environment& environment);

}  // namespace cuda_sys
