// The built-in variables, and what the code that NVRTC adds to kernels and __shared__ variables refers to.
#pragma once

#include "abi.h"
#include "vectors.h"

#pragma GCC visibility push(hidden)
extern __thread const uint3 threadIdx, blockIdx;
extern __thread const dim3 blockDim, gridDim;
// No constant expression, as under NVRTC.
extern const int warpSize __asm__("__cuda_sim_warp_size");
#pragma GCC visibility pop

namespace __cuda_sim {

// The storage of the variables above, which only the executor may write.
__thread Index thread_index __asm__("threadIdx"), block_index __asm__("blockIdx");
__thread Index block_size __asm__("blockDim"), grid_size __asm__("gridDim");
int warp_size __asm__("__cuda_sim_warp_size") = 32;
__thread LaunchState launch;
const Services* services;

extern "C" __attribute__((visibility("default"))) void __cuda_sim_bind(const Services* given, Builtins* builtins) {
  __atomic_store_n(&services, given, __ATOMIC_RELAXED);
  *builtins = {&thread_index, &block_index, &block_size, &grid_size, &launch};
}

template <class Type>
struct Identity {
  using Is = Type;
};

// A reference is passed as an address.
template <class Type>
struct Passed {
  Type value;
};

template <class... Types>
struct List {};
template <class Type, Size kOffset>
struct Placed {};

// Moves parameters from the second list to the first, each at the next offset that suits its alignment.
template <Size kEnd, class Done, class Left>
struct Layout;

template <Size kEnd, class... Done, class Next, class... Left>
struct Layout<kEnd, List<Done...>, List<Next, Left...>>
    : Layout<(kEnd + alignof(Passed<Next>) - 1) / alignof(Passed<Next>) * alignof(Passed<Next>) + sizeof(Passed<Next>),
             List<Done...,
                  Placed<Next, (kEnd + alignof(Passed<Next>) - 1) / alignof(Passed<Next>) * alignof(Passed<Next>)>>,
             List<Left...>> {};

template <Size kEnd, class... Types, Size... kOffsets>
struct Layout<kEnd, List<Placed<Types, kOffsets>...>, List<>> {
  static_assert(kEnd <= 32764, "a kernel's parameters may take 32764 bytes at most");
  static const Slot slots[sizeof...(Types) + 1];

  __attribute__((no_sanitize("alignment"))) static void Call(void* function, unsigned char* parameters) {
    reinterpret_cast<void (*)(Types...)>(function)(reinterpret_cast<Passed<Types>*>(parameters + kOffsets)->value...);
  }
};

template <Size kEnd, class... Types, Size... kOffsets>
const Slot Layout<kEnd, List<Placed<Types, kOffsets>...>, List<>>::slots[sizeof...(Types) + 1] = {
    {kOffsets, sizeof(Passed<Types>)}...};

template <class... Types>
constexpr KernelEntry Describe(void (*)(Types...), unsigned max_threads, Index cluster) {
  using Parameters = Layout<0, List<>, List<Types...>>;
  return {&Parameters::Call, Parameters::slots, sizeof...(Types), max_threads, cluster};
}

constexpr unsigned LaunchBounds(unsigned max_threads = 0, unsigned = 0, unsigned = 0) { return max_threads; }
constexpr Index ClusterDims() { return {0, 0, 0}; }
constexpr Index ClusterDims(unsigned x, unsigned y = 1, unsigned z = 1) { return {x, y, z}; }

}  // namespace __cuda_sim

// Where the compiler's checks lead. Each record starts with the place in the source.
struct __cuda_sim_place {
  const char* file;
  unsigned line;
};

extern "C" __attribute__((used)) inline void __ubsan_handle_missing_return(void* record) {
  const auto* place = static_cast<__cuda_sim_place*>(record);
  __cuda_sim::services->fault(__cuda_sim::Fault::kMissingReturn, place->file, place->line);
  __builtin_trap();
}

extern "C" __attribute__((used)) inline void __ubsan_handle_type_mismatch_v1_abort(void* record, void* address) {
  const auto* place = static_cast<__cuda_sim_place*>(record);
  // A wild pointer is an illegal address before it is a misaligned one.
  static_cast<void>(*static_cast<volatile char*>(address));
  __cuda_sim::services->fault(__cuda_sim::Fault::kMisaligned, place->file, place->line);
}
