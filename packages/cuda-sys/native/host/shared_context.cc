#include "shared_context.h"

#include <mutex>
#include <stdexcept>

namespace cuda_sys {
namespace {

using ContextHold = std::shared_ptr<SharedContext>;

int DropContextHold(uint64_t hold, uint64_t) {
  delete reinterpret_cast<ContextHold*>(hold);
  return kSuccess;
}

}  // namespace

ReleaseList& ProcessReleases() {
  // Never destroyed: other threads may come here while the process exits.
  static auto& list = *new std::shared_ptr<ReleaseList>(std::make_shared<ReleaseList>(nullptr));
  return *list;
}

ContextHold SharedContext::Of(Release& entry, const ReleaseCalls& calls) {
  if (entry.style != ReleaseStyle::kPrimaryContext) throw std::invalid_argument("this is not a primary context");
  static std::once_flag bound;
  std::call_once(bound, [&] { ProcessReleases().Bind(calls); });
  if (entry.function != reinterpret_cast<uint64_t>(DropContextHold)) {
    entry.extra = reinterpret_cast<uint64_t>(new ContextHold(std::make_shared<SharedContext>(entry)));
    entry.function = reinterpret_cast<uint64_t>(DropContextHold);
  }
  return *reinterpret_cast<ContextHold*>(entry.extra);
}

}  // namespace cuda_sys
