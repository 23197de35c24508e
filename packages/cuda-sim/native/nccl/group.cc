#include "group.h"

#include <algorithm>
#include <thread>
#include <utility>

namespace cuda_sim::nccl {
namespace {

// Long enough that a program which does not wait for ncclInProgress to pass queues its next work too early.
constexpr std::chrono::milliseconds kBackgroundDelay{1};

struct Group {
  std::vector<Job> jobs;
  std::vector<Launch> launches;
  std::set<CommunicatorPointer> non_blocking;
  std::optional<bool> is_blocking;
  bool has_release = false;
  ncclResult_t error = ncclSuccess;
};

thread_local int group_depth = 0;
thread_local Group open_group;

void Include(const CommunicatorPointer& communicator) {
  if (open_group.is_blocking == !communicator->is_blocking) {
    Fail(ncclInvalidArgument, "a group cannot have both communicators that block and ones that do not");
  }
  open_group.is_blocking = communicator->is_blocking;
  if (!communicator->is_blocking) open_group.non_blocking.insert(communicator);
}

ncclResult_t CarryOut(Group& group) {
  try {
    for (const Job& job : group.jobs) {
      if (job.start) job.start();
    }
    for (const Job& job : group.jobs) job.finish();
    std::ranges::stable_sort(group.launches, {}, [](auto& launch) { return launch.communicator->clique->number; });
    for (const Launch& launch : group.launches) Queue(launch);
    return ncclSuccess;
  } catch (const library::Failure& failure) {
    return static_cast<ncclResult_t>(failure.status);
  }
}

ncclResult_t SetStatuses(const Group& group, ncclResult_t status) {
  std::lock_guard guard(TheState().lock);
  for (const CommunicatorPointer& communicator : group.non_blocking) {
    communicator->status = status;
    communicator->has_background_call = status == ncclInProgress;
  }
  TheState().changed.notify_all();
  return status;
}

ncclResult_t EndGroup(ncclResult_t error) {
  if (error != ncclSuccess) open_group.error = error;
  if (--group_depth > 0) return error;
  Group group = std::exchange(open_group, {});
  if (group.error != ncclSuccess) return SetStatuses(group, group.error);
  if (group.non_blocking.empty() || group.has_release) return SetStatuses(group, CarryOut(group));
  SetStatuses(group, ncclInProgress);
  std::thread([group = std::move(group), function = library::RunningFunction()]() mutable {
    library::SetRunningFunction(function);
    std::this_thread::sleep_for(kBackgroundDelay);
    SetStatuses(group, CarryOut(group));
  }).detach();
  return ncclInProgress;
}

}  // namespace

void AddToGroup(Job job) {
  if (job.is_release) {
    open_group.has_release = true;
  } else {
    Include(job.communicator);
  }
  open_group.jobs.push_back(std::move(job));
}

void AddToGroup(const CommunicatorPointer& communicator, const Part& part, cudaStream_t stream) {
  Include(communicator);
  std::vector<Launch>& launches = open_group.launches;
  auto launch = std::ranges::find(launches, communicator, &Launch::communicator);
  if (launch == launches.end()) launch = launches.insert(launch, {communicator});
  launch->parts.push_back(part);
  if (std::ranges::count(launch->streams, stream) == 0) launch->streams.push_back(stream);
}

bool IsInCallersGroup() { return group_depth > 1; }

ncclResult_t CallInGroup(const std::function<void()>& body, const char* function) {
  group_depth++;
  return EndGroup(library::Call<ncclResult_t>(body, function));
}

}  // namespace cuda_sim::nccl

using namespace cuda_sim::nccl;
using cuda_sim::library::Call;

ncclResult_t ncclGroupStart() {
  return Call<ncclResult_t>([] { group_depth++; });
}

ncclResult_t ncclGroupEnd() {
  const ncclResult_t error = Call<ncclResult_t>([] {
    if (group_depth == 0) Fail(ncclInvalidUsage, "this thread has no open group");
  });
  return group_depth == 0 ? error : EndGroup(error);
}
