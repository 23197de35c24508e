// What CUDA's maths library lacks. T is float or double.

import type { Definitions } from "./definitions.js";

export const floatFunctions: Definitions = {
  float_mod: `
template <class T> inline __device__ T float_mod(T a, T b) {
  const T rest = fmod(a, b);
  if (rest == 0) return copysign((T)0, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}`,

  // floor(a / b) would be one too high where the quotient rounds up to a whole number, as for 1 and 0.1.
  float_floor_div: `
template <class T> inline __device__ T float_floor_div(T a, T b) {
  if (b == 0) return a / b;
  const T rest = fmod(a, b);
  const T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
  if (quotient == 0) return copysign((T)0, a) * copysign((T)1, b);
  const T whole = floor(quotient);
  return quotient - whole > (T)0.5 ? whole + 1 : whole;
}`,

  // Equal infinities have no difference to take.
  log_add_exp: `
template <class T> inline __device__ T log_add_exp(T a, T b) {
  return fmax(a, b) + log1p(exp(a == b ? (T)0 : -fabs(a - b)));
}`,

  // The divisor is between 1 and 2, where the fast division is within 2 ULP.
  logistic: `
inline __device__ float logistic(float x) {
  const float small = expf(-fabsf(x));
  return __fdividef(x < 0 ? small : 1.0f, 1 + small);
}
inline __device__ double logistic(double x) {
  const double small = exp(-fabs(x));
  return (x < 0 ? small : 1.0) / (1 + small);
}`,

  gelu_by_erf: `
template <class T> inline __device__ T gelu_by_erf(T x) {
  return (T)0.5 * x * (1 + erf(x * (T)0.70710678118654752));
}`,

  // (1 + tanh(u)) / 2 is the logistic function of 2u, which does not cancel for negative u.
  gelu_by_tanh: `
template <class T> inline __device__ T gelu_by_tanh(T x) {
  return x * logistic(x * ((T)1.5957691216057308 + (T)(1.5957691216057308 * 0.044715) * x * x));
}`,
};
