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
  if constexpr (__is_class(T)) return a.re > b.re || (a.re == b.re && a.im > b.im);
  else return a > b;
}`,
  has_no_rank: `template <class T> __device__ inline bool has_no_rank(T a) {
  if constexpr (__is_class(T)) return a.re != a.re || a.im != a.im;
  else return a != a;
}`,
  extreme_of: `template <bool greatest, class T> __device__ inline T extreme_of(T a, T b) {
  const bool beats = ranks_above(greatest ? a : b, greatest ? b : a) & !(__is_class(T) && has_no_rank(b));
  return has_no_rank(a) | beats ? a : b;
}`,

  Ranked: `template <class T, class Index> struct Ranked { T value; Index index; };`,
  // A NaN wins, and among equals the lower index does.
  first_extreme_of: `template <bool greatest, class T, class Index>
__device__ inline Ranked<T, Index> first_extreme_of(Ranked<T, Index> a, Ranked<T, Index> b) {
  const bool a_nan = has_no_rank(a.value), b_nan = has_no_rank(b.value);
  const T high = greatest ? a.value : b.value, low = greatest ? b.value : a.value;
  const bool a_wins = a_nan | b_nan ? !b_nan : ranks_above(high, low);
  const bool b_wins = a_nan | b_nan ? !a_nan : ranks_above(low, high);
  return a_wins | (!b_wins & (a.index < b.index)) ? a : b;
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
