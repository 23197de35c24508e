// Barriers, fences, clocks and the warp functions.
#pragma once

#include "kernel.h"
#include "narrow_float.h"

namespace __cuda_sim {

// Stands in the body of a loop that does nothing but wait for memory to change.
inline void Spin() { services->spin(true); }

inline unsigned ThreadRank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
inline int Lane() { return ThreadRank() % 32; }

// `source` is a lane of the whole warp. One that takes no part has no defined value, so it gives poison.
template <class Value>
inline Value Shuffle(unsigned mask, Value value, int source) {
  const Exchange exchange = services->exchange(mask, BitsAs<Bits>(value));
  return BitsAs<Value>(exchange.lanes >> source & 1 ? exchange.values[source] : 0xdbdbdbdbdbdbdbdb);
}

inline int IndexedLane(int source, int width) { return (Lane() & -width) | (source & (width - 1)); }
inline int LaneBelow(unsigned delta, int width) {
  return static_cast<int>(delta % 32) <= (Lane() & (width - 1)) ? Lane() - delta % 32 : Lane();
}
inline int LaneAbove(unsigned delta, int width) {
  return (Lane() & (width - 1)) + static_cast<int>(delta % 32) < width ? Lane() + delta % 32 : Lane();
}
inline int OppositeLane(int bits, int width) {
  const int source = Lane() ^ (bits & 31);
  return source <= (Lane() | (width - 1)) ? source : Lane();
}

inline unsigned LanesOffering(Exchange exchange, Bits value) {
  unsigned lanes = 0;
  for (int lane = 0; lane < 32; ++lane) lanes |= unsigned{exchange.values[lane] == value} << lane;
  return lanes & exchange.lanes;
}

inline unsigned MatchAll(unsigned mask, Bits value, int* matched) {
  const Exchange exchange = services->exchange(mask, value);
  *matched = LanesOffering(exchange, value) == exchange.lanes;
  return *matched ? exchange.lanes : 0;
}

template <class Value, class Combine>
inline Value Reduce(unsigned mask, Value value, Combine combine) {
  const Exchange exchange = services->exchange(mask, BitsAs<Bits>(value));
  Value result = BitsAs<Value>(exchange.values[__builtin_ctz(exchange.lanes)]);
  for (unsigned left = exchange.lanes; (left &= left - 1) != 0;) {
    result = combine(result, BitsAs<Value>(exchange.values[__builtin_ctz(left)]));
  }
  return result;
}

}  // namespace __cuda_sim

inline int __syncthreads_count(int vote) {
  return __cuda_sim::services->barrier(__cuda_sim::Scope::kBlock, vote).votes;
}
inline int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
inline int __syncthreads_and(int vote) { return !__syncthreads_or(!vote); }
inline void __syncthreads() { __syncthreads_count(0); }
inline void __syncwarp(unsigned mask = ~0u) { __cuda_sim::services->exchange(mask, 0); }

inline void __threadfence_block() { __cuda_sim::services->spin(false); }
inline void __threadfence() {
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
  __threadfence_block();
}
inline void __threadfence_system() { __threadfence(); }
inline void __threadfence_cluster() { __threadfence(); }

inline void __nanosleep(unsigned nanoseconds) { __cuda_sim::services->sleep(nanoseconds); }
inline long long clock64() { return __cuda_sim::services->clock(); }
inline long clock() { return static_cast<unsigned>(clock64()); }

// Inlined, because lanes count as converged when they call from the same place.
__attribute__((always_inline)) inline unsigned __activemask() { return __cuda_sim::services->active_mask(); }

inline unsigned __ballot_sync(unsigned mask, int vote) {
  return __cuda_sim::LanesOffering(__cuda_sim::services->exchange(mask, vote != 0), 1);
}
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return !__any_sync(mask, !vote); }
inline int __uni_sync(unsigned mask, int vote) {
  int same;
  __cuda_sim::MatchAll(mask, vote != 0, &same);
  return same;
}

#define __CUDA_SIM_SHUFFLE(name, Value, Amount, Source)                          \
  inline Value name(unsigned mask, Value value, Amount amount, int width = 32) { \
    return __cuda_sim::Shuffle(mask, value, __cuda_sim::Source(amount, width));  \
  }

#define __CUDA_SIM_SHUFFLES(Value)                                 \
  __CUDA_SIM_SHUFFLE(__shfl_sync, Value, int, IndexedLane)         \
  __CUDA_SIM_SHUFFLE(__shfl_up_sync, Value, unsigned, LaneBelow)   \
  __CUDA_SIM_SHUFFLE(__shfl_down_sync, Value, unsigned, LaneAbove) \
  __CUDA_SIM_SHUFFLE(__shfl_xor_sync, Value, int, OppositeLane)

#define __CUDA_SIM_WARP_FUNCTIONS(Value)                                                     \
  __CUDA_SIM_SHUFFLES(Value)                                                                 \
  inline unsigned __match_any_sync(unsigned mask, Value value) {                             \
    const auto bits = __cuda_sim::BitsAs<__cuda_sim::Bits>(value);                           \
    return __cuda_sim::LanesOffering(__cuda_sim::services->exchange(mask, bits), bits);      \
  }                                                                                          \
  inline unsigned __match_all_sync(unsigned mask, Value value, int* matched) {               \
    return __cuda_sim::MatchAll(mask, __cuda_sim::BitsAs<__cuda_sim::Bits>(value), matched); \
  }

__CUDA_SIM_WARP_FUNCTIONS(int)
__CUDA_SIM_WARP_FUNCTIONS(unsigned)
__CUDA_SIM_WARP_FUNCTIONS(long)
__CUDA_SIM_WARP_FUNCTIONS(unsigned long)
__CUDA_SIM_WARP_FUNCTIONS(long long)
__CUDA_SIM_WARP_FUNCTIONS(unsigned long long)
__CUDA_SIM_WARP_FUNCTIONS(float)
__CUDA_SIM_WARP_FUNCTIONS(double)

#if __CUDA_ARCH__ >= 800
#define __CUDA_SIM_REDUCTION(operation, Value, combined)                 \
  inline Value __reduce_##operation##_sync(unsigned mask, Value value) { \
    struct Combine {                                                     \
      Value operator()(Value a, Value b) const { return combined; }      \
    };                                                                   \
    return __cuda_sim::Reduce(mask, value, Combine{});                   \
  }

__CUDA_SIM_REDUCTION(add, int, a + b)
__CUDA_SIM_REDUCTION(min, int, a < b ? a : b)
__CUDA_SIM_REDUCTION(max, int, a < b ? b : a)
__CUDA_SIM_REDUCTION(add, unsigned, a + b)
__CUDA_SIM_REDUCTION(min, unsigned, a < b ? a : b)
__CUDA_SIM_REDUCTION(max, unsigned, a < b ? b : a)
__CUDA_SIM_REDUCTION(and, unsigned, (a & b))
__CUDA_SIM_REDUCTION(or, unsigned, a | b)
__CUDA_SIM_REDUCTION(xor, unsigned, a ^ b)
#endif
