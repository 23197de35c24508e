#include "join.h"

#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "generated/runtime.h"
#include "group.h"

namespace cuda_sim::nccl {
namespace {

// Guarded by State::lock.
struct Meetings {
  uint64_t last_id = 0, last_clique = 0;
  // The ids that this process has made and not yet joined a clique with.
  std::set<std::string> unused_ids;
  // By id. One that all its ranks have given up on expires.
  std::map<std::string, std::weak_ptr<Clique>> incomplete;
};

Meetings& TheMeetings() {
  static Meetings* meetings = new Meetings();
  return *meetings;
}

std::string OwnIdPrefix() { return "cuda-sim " + std::to_string(getpid()) + " "; }

std::string NewId() {
  std::string id;
  if (const char* address = std::getenv("NCCL_COMM_ID")) {
    const char* colon = std::strrchr(address, ':');
    if (!colon || colon == address) Fail(ncclInvalidArgument, "NCCL_COMM_ID is not of the form host:port");
    id.assign(address).resize(NCCL_UNIQUE_ID_BYTES);
    return id;
  }
  std::lock_guard guard(TheState().lock);
  id.assign(OwnIdPrefix() + std::to_string(++TheMeetings().last_id)).resize(NCCL_UNIQUE_ID_BYTES);
  TheMeetings().unused_ids.insert(id);
  return id;
}

// Why the two cannot be in one clique, or nothing.
std::string Conflict(const Communicator& a, const Communicator& b) {
  using std::to_string;
  const std::string both = "ranks " + to_string(a.rank) + " and " + to_string(b.rank);
  if (a.size != b.size) return both + " give the sizes " + to_string(a.size) + " and " + to_string(b.size);
  if (a.rank == b.rank) return "rank " + to_string(a.rank) + " joins twice";
  return a.device == b.device ? "Duplicate GPU detected: " + both + " are both on device " + to_string(a.device) : "";
}

void Arrive(const CommunicatorPointer& communicator, const std::string& id) {
  std::lock_guard guard(TheState().lock);
  Meetings& meetings = TheMeetings();
  if (communicator->is_aborted) return;
  if (id.starts_with(OwnIdPrefix()) && !meetings.unused_ids.contains(id)) {
    Fail(ncclRemoteError, "the id has already been used");
  }
  std::shared_ptr<Clique> clique = meetings.incomplete[id].lock();
  if (!clique) meetings.incomplete[id] = clique = std::make_shared<Clique>();
  communicator->clique = clique;
  TheState().changed.notify_all();
  for (auto& [rank, member] : clique->members) {
    const std::string conflict = Conflict(*member, *communicator);
    if (conflict.empty()) continue;
    clique->error = ncclInvalidUsage;
    Fail(ncclInvalidUsage, conflict);
  }
  clique->members[communicator->rank] = communicator;
  if (clique->error != ncclSuccess || std::ssize(clique->members) < communicator->size) return;
  MarkComplete(clique);
  meetings.incomplete.erase(id);
  meetings.unused_ids.erase(id);
}

void AwaitClique(Communicator& communicator) {
  std::unique_lock guard(TheState().lock);
  const Clique* clique = communicator.clique.get();
  AwaitRanks(guard, communicator, [&] { return clique && (clique->is_complete || clique->error != ncclSuccess); });
  library::Require(clique->is_complete, clique->error);
}

// As in NCCL, the handle is written at once, so that another thread can abort the wait. It stays if joining fails.
void AddJoin(ncclComm_t* handle, int size, const std::string& id, int rank, int device, const ncclConfig_t* config) {
  Out(handle) = nullptr;
  if (rank < 0 || rank >= size) {
    Fail(ncclInvalidArgument, "rank " + std::to_string(rank) + " is not one of " + std::to_string(size));
  }
  const CommunicatorPointer communicator = NewCommunicator(device, IsBlocking(config, true));
  communicator->rank = rank;
  communicator->size = size;
  AddToGroup({communicator, [=] { Arrive(communicator, id); }, [=] { AwaitClique(*communicator); }});
  *handle = library::Handles<Communicator>::Add<ncclComm_t>(communicator);
}

std::string BytesOf(const ncclUniqueId& id) { return {id.internal, sizeof id.internal}; }

void CheckDevices(const int* devices, int count) {
  int available = 0;
  CheckCuda(cudaGetDeviceCount(&available));
  for (int rank = 0; rank < count; rank++) {
    const std::string device = "device " + std::to_string(devices[rank]);
    if (devices[rank] < 0 || devices[rank] >= available) Fail(ncclInvalidArgument, device + " does not exist");
    if (std::count(devices, devices + rank, devices[rank])) Fail(ncclInvalidUsage, device + " is listed twice");
  }
}

}  // namespace

bool IsBlocking(const ncclConfig_t* config, bool otherwise) {
  if (!config) return otherwise;
  if (config->magic != NCCL_API_MAGIC) Fail(ncclInvalidArgument, "the configuration lacks NCCL_CONFIG_INITIALIZER");
  if (config->blocking != NCCL_CONFIG_UNDEF_INT && config->blocking != 0 && config->blocking != 1) {
    Fail(ncclInvalidArgument, "the configuration's `blocking` is neither 0 nor 1");
  }
  return config->blocking != 0;
}

CommunicatorPointer NewCommunicator(int device, bool is_blocking) {
  const DeviceScope scope(device);
  auto communicator = std::make_shared<Communicator>(device, is_blocking);
  try {
    communicator->memory.emplace(1, ncclUnhandledCudaError);
  } catch (const library::Failure&) {
    CheckCuda(cudaPeekAtLastError());
  }
  return communicator;
}

void MarkComplete(const std::shared_ptr<Clique>& clique) {
  clique->is_complete = true;
  clique->number = ++TheMeetings().last_clique;
  TheState().cliques.insert(clique);
}

void AwaitRanks(std::unique_lock<std::mutex>& guard, const Communicator& communicator,
                const std::function<bool()>& have_come) {
  TheState().changed.wait(guard, [&] { return have_come() || communicator.is_aborted; });
  if (have_come()) return;
  Fail(ncclInternalError, "aborted before every rank had come. On the simulator, none can come from another process");
}

}  // namespace cuda_sim::nccl

using namespace cuda_sim::nccl;
using cuda_sim::library::Call;

ncclResult_t ncclGetUniqueId(ncclUniqueId* id) {
  return Call<ncclResult_t>([&] {
    char* bytes = Out(id).internal;
    NewId().copy(bytes, NCCL_UNIQUE_ID_BYTES);
  });
}

ncclResult_t ncclCommInitRank(ncclComm_t* handle, int size, ncclUniqueId id, int rank) {
  return CallInGroup([&] { AddJoin(handle, size, BytesOf(id), rank, CurrentDevice(), nullptr); });
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t* handle, int size, ncclUniqueId id, int rank, ncclConfig_t* config) {
  return CallInGroup([&] { AddJoin(handle, size, BytesOf(id), rank, CurrentDevice(), config); });
}

ncclResult_t ncclCommInitAll(ncclComm_t* handles, int count, const int* devices) {
  return CallInGroup([&] {
    Out(handles);
    if (count < 0) Fail(ncclInvalidArgument, "the number of devices is negative");
    if (devices) CheckDevices(devices, count);
    const std::string id = NewId();
    for (int rank = 0; rank < count; rank++)
      AddJoin(&handles[rank], count, id, rank, devices ? devices[rank] : rank, nullptr);
  });
}
