// One thread's reference to a primary context, which shared memory keeps after that thread has let go of it.
#pragma once

#include <memory>

#include "release_list.h"

namespace cuda_sys {

// Runs the releases of what is shared. It belongs to no environment, and never ends.
ReleaseList& ProcessReleases();

class SharedContext {
 public:
  // Makes the entry a hold on the reference that it would have released, unless it is one already.
  static std::shared_ptr<SharedContext> Of(Release& entry, const ReleaseCalls& calls);

  explicit SharedContext(const Release& release) : release_(release) {}
  ~SharedContext() { ProcessReleases().Run(release_); }

 private:
  const Release release_;
};

}  // namespace cuda_sys
