#pragma once

#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...)        \
  ((__VA_ARGS__) ? (void)0 \
                 : ::__cuda_sim::services->fail_assertion(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
