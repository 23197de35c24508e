// What the generated loops call, whatever their formula.

import type { Definitions } from "./definitions.js";

export const kernelParts: Definitions = {
  Lanes: `template <class T, int N> struct alignas(sizeof(T) * N < 16 ? sizeof(T) * N : 16) Lanes { T at[N]; };`,

  zero_of: `template <class T> __device__ inline T zero_of() { return T(); }`,

  // Division by multiplication, for a dividend below 2^31.
  divide_index: `__device__ inline int divide_index(int n, unsigned multiplier, int shift) {
  return (int)((__umulhi((unsigned)n, multiplier) + (unsigned)n) >> shift);
}`,

  shuffle_state: `template <class S> __device__ inline S shuffle_state(S value, int mask) {
  unsigned words[(sizeof(S) + 3) / 4] = {};
  memcpy(words, &value, sizeof(S));
#pragma unroll
  for (int i = 0; i < (int)(sizeof(words) / 4); i++) words[i] = __shfl_xor_sync(0xffffffffu, words[i], mask);
  memcpy(&value, words, sizeof(S));
  return value;
}`,

  // Combines the values of the threads whose indices differ only in the bits from `low` up to `high`. All get the result.
  combine_threads: `template <class S, class F>
__device__ inline S combine_threads(S value, int low, int high, void* shared, F combine) {
#pragma unroll 1
  for (int mask = 1 << low; mask < min(1 << high, 32); mask *= 2) value = combine(value, shuffle_state(value, mask));
  const int apart = 1 << (low > 5 ? low : 5), span = 1 << high;
  if (span <= apart) return value;
  S* all = (S*)shared;
  __syncthreads();
  all[threadIdx.x] = value;
  __syncthreads();
  all += threadIdx.x & ~(span - apart);
  value = all[0];
#pragma unroll 1
  for (int i = apart; i < span; i += apart) value = combine(value, all[i]);
  return value;
}`,

  // NumPy's order: complex numbers by real and then imaginary part.
  ranks_above: `template <class T> __device__ inline bool ranks_above(T a, T b) {
  return a.re > b.re || (a.re == b.re && a.im > b.im);
}`,
  has_no_rank: `template <class T> __device__ inline bool has_no_rank(T a) {
  return a.re != a.re || a.im != a.im;
}`,
  // Whether `next` takes the place of `best`, which came before it. The first NaN stays.
  displaces: `template <bool greatest, class T> __device__ inline bool displaces(T next, T best) {
  if constexpr (__is_class(T)) return !has_no_rank(best) && (has_no_rank(next) || ranks_above(greatest ? next : best, greatest ? best : next));
  else return (best == best) & !(greatest ? next <= best : next >= best);
}`,

  Ranked: `template <class T, class Index> struct Ranked { T value; Index index; };`,
  first_extreme_of: `template <bool greatest, class R> __device__ inline R first_extreme_of(R a, R b) {
  const R early = a.index < b.index ? a : b, late = a.index < b.index ? b : a;
  return displaces<greatest>(late.value, early.value) ? late : early;
}`,

  add_atomically: `template <class T> __device__ inline void add_atomically(T* target, T value) {
  if constexpr (__is_class(T)) {
    atomicAdd(&target->re, value.re);
    atomicAdd(&target->im, value.im);
  } else if constexpr (sizeof(T) == 8 && (T)0.5 == 0) {
    atomicAdd((unsigned long long*)target, (unsigned long long)value);
  } else {
    atomicAdd(target, value);
  }
}`,
};
