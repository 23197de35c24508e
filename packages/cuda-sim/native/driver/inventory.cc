// The one place that knows every kind of object: to count them, and to destroy a context's.
#include "control.h"
#include "event.h"
#include "graph.h"
#include "handles.h"
#include "library_work.h"
#include "module.h"
#include "pool.h"
#include "texture.h"

namespace cuda_sim::driver {
namespace {

uint64_t library_handles = 0;

template <class T, class Destroy>
void DestroyEach(const std::map<uint64_t, std::shared_ptr<T>>& objects, const Context& context, Destroy destroy) {
  for (auto& [handle, object] : std::map(objects)) {
    if (object->context == &context) destroy(handle);
  }
}

template <class T, class Predicate>
uint64_t CountObjects(Predicate matches) {
  return std::ranges::count_if(Handles<T>::All(), [&](auto& entry) { return matches(*entry.second); });
}

uint64_t CountMemory(MemoryKind kind) {
  return std::ranges::count_if(Allocations(), [&](auto& entry) { return entry.second.kind == kind; });
}

}  // namespace

void DestroyObjectsOf(Context& context) {
  DestroyEach(Handles<Module>::All(), context, UnloadModule);
  DestroyEach(Handles<TextureObject>::All(), context, DestroyTextureObject);
  SettleFrees(context);
  Handles<Stream>::RemoveOwnedBy(context);
  Handles<Event>::RemoveOwnedBy(context);
  Handles<ExecutableGraph>::RemoveOwnedBy(context);
  Handles<MipmappedArray>::RemoveOwnedBy(context);
  Handles<Array>::RemoveOwnedBy(context);
  std::erase_if(Allocations(), [&](auto& entry) {
    if (entry.second.context == &context) entry.second.region->Retire();
    return entry.second.context == &context;
  });
  for (auto& [handle, other] : Handles<Context>::All()) other->peers.erase(&context);
  context.peers.clear();
  context.legacy_stream = nullptr;
  context.thread_streams.clear();
  context.blocking_tails.clear();
}

}  // namespace cuda_sim::driver

void cudaSimLiveObjects(CudaSimVisitor visit, void* user) {
  using namespace cuda_sim::driver;
  std::unique_lock guard(Lock());
  const std::pair<const char*, uint64_t> counts[] = {
      {"contexts", CountLiveContexts()},
      {"streams", Handles<Stream>::All().size()},
      {"events", Handles<Event>::All().size()},
      {"deviceMemory", CountMemory(MemoryKind::kDevice)},
      {"pooledMemory", CountMemory(MemoryKind::kPooled)},
      {"pinnedMemory", CountMemory(MemoryKind::kPinned)},
      {"registeredMemory", CountMemory(MemoryKind::kRegistered)},
      {"managedMemory", CountMemory(MemoryKind::kManaged)},
      {"importedMemory", CountMemory(MemoryKind::kImported)},
      {"physicalMemory", Handles<PhysicalMemory>::All().size()},
      {"addressReservations", Handles<AddressReservation>::All().size()},
      {"mappings", CountMemory(MemoryKind::kMapped)},
      {"pools", CountObjects<Pool>([](Pool& pool) { return !pool.is_default; })},
      {"arrays", CountObjects<Array>([](Array& array) { return !array.is_level; })},
      {"mipmappedArrays", Handles<MipmappedArray>::All().size()},
      {"textures", CountObjects<TextureObject>([](TextureObject& object) { return !object.is_surface; })},
      {"surfaces", CountObjects<TextureObject>([](TextureObject& object) { return object.is_surface; })},
      {"modules", Handles<Module>::All().size()},
      {"graphs", Handles<Graph>::All().size()},
      {"executableGraphs", Handles<ExecutableGraph>::All().size()},
      {"libraryHandles", library_handles},
  };
  guard.unlock();
  for (auto [kind, count] : counts) visit(user, kind, count);
}

void cudaSimCountLibraryHandles(int change) {
  using namespace cuda_sim::driver;
  std::lock_guard guard(Lock());
  library_handles += change;
}

void cudaSimCountStaleHandleUse() {
  using namespace cuda_sim::driver;
  std::lock_guard guard(Lock());
  stale_handle_uses++;
}

uint64_t cudaSimStaleHandleUses() {
  using namespace cuda_sim::driver;
  std::lock_guard guard(Lock());
  return stale_handle_uses;
}
