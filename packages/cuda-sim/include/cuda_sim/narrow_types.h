// A 16-bit float, its pair, and their functions. cuda_fp16.h and cuda_bf16.h each name them and then include this.
// Arithmetic is done in double precision and rounded once more.

#define __S __CUDA_SIM_SCALAR
#define __P __CUDA_SIM_PAIR

struct alignas(2) __CUDA_SIM_SCALAR_BITS {
  unsigned short x;
};
struct alignas(4) __CUDA_SIM_PAIR_BITS {
  unsigned short x, y;
};

// The whole set of conversions, so that what is ambiguous under NVRTC is ambiguous here.
#define __CUDA_SIM_CONVERTS(Integer)                                                            \
  __S(Integer value) : __S(static_cast<double>(value)) {}                                       \
  operator Integer() const {                                                                    \
    return __cuda_sim::ToInteger<Integer>(operator float(), __cuda_sim::Rounding::kTowardZero); \
  }

struct alignas(2) __S {
  __S() = default;
  constexpr __S(const __CUDA_SIM_SCALAR_BITS& bits) : __x(bits.x) {}
  __S(double value) : __x(__cuda_sim::Narrow<__CUDA_SIM_FRACTION>(value)) {}
  __S(float value) : __S(static_cast<double>(value)) {}
  operator __CUDA_SIM_SCALAR_BITS() const { return {__x}; }
  operator float() const { return __cuda_sim::Widen<__CUDA_SIM_FRACTION>(__x); }
  operator bool() const { return (__x & 0x7fff) != 0; }
  __CUDA_SIM_CONVERTS(signed char)
  __CUDA_SIM_CONVERTS(unsigned char)
  __CUDA_SIM_CONVERTS(char)
  __CUDA_SIM_CONVERTS(short)
  __CUDA_SIM_CONVERTS(unsigned short)
  __CUDA_SIM_CONVERTS(int)
  __CUDA_SIM_CONVERTS(unsigned)
  __CUDA_SIM_CONVERTS(long)
  __CUDA_SIM_CONVERTS(unsigned long)
  __CUDA_SIM_CONVERTS(long long)
  __CUDA_SIM_CONVERTS(unsigned long long)
#if __CUDA_SIM_FRACTION == 7
  explicit __S(__half value) : __S(value.operator float()) {}
#else
  explicit inline __S(__nv_bfloat16 value);
#endif

  double __wide() const { return operator float(); }
  static __S __rounded(double value, __cuda_sim::Rounding rounding) {
    return __CUDA_SIM_SCALAR_BITS{__cuda_sim::Narrow<__CUDA_SIM_FRACTION>(value, rounding)};
  }

 protected:
  unsigned short __x;
};

struct alignas(4) __P {
  __P() = default;
  constexpr __P(const __S& x, const __S& y) : x(x), y(y) {}
  constexpr __P(const __CUDA_SIM_PAIR_BITS& bits)
      : x(__CUDA_SIM_SCALAR_BITS{bits.x}), y(__CUDA_SIM_SCALAR_BITS{bits.y}) {}
  operator __CUDA_SIM_PAIR_BITS() const { return __cuda_sim::BitsAs<__CUDA_SIM_PAIR_BITS>(*this); }

  __S x, y;
};

inline __S __CUDA_SIM_NAMED(__float2, )(float x) { return x; }
inline __S __CUDA_SIM_NAMED(__double2, )(double x) { return x; }
inline float __CUDA_SIM_NAMED(__, 2float)(__S x) { return x; }
inline __P __CUDA_SIM_NAMED(__float2, 2_rn)(float x) { return {x, x}; }
inline __P __CUDA_SIM_NAMED(__floats2, 2_rn)(float x, float y) { return {x, y}; }
inline __P __CUDA_SIM_NAMED(__float22, 2_rn)(float2 pair) { return {pair.x, pair.y}; }
inline float2 __CUDA_SIM_NAMED(__, 22float2)(__P pair) { return {pair.x, pair.y}; }
inline float __low2float(__P pair) { return pair.x; }
inline float __high2float(__P pair) { return pair.y; }
inline __S __CUDA_SIM_NAMED(__low2, )(__P pair) { return pair.x; }
inline __S __CUDA_SIM_NAMED(__high2, )(__P pair) { return pair.y; }
inline __P __CUDA_SIM_NAMED(__low2, 2)(__P pair) { return {pair.x, pair.x}; }
inline __P __CUDA_SIM_NAMED(__high2, 2)(__P pair) { return {pair.y, pair.y}; }
inline __P __CUDA_SIM_NAMED(__lows2, 2)(__P a, __P b) { return {a.x, b.x}; }
inline __P __CUDA_SIM_NAMED(__highs2, 2)(__P a, __P b) { return {a.y, b.y}; }
inline __P __CUDA_SIM_NAMED(__halves2, 2)(__S x, __S y) { return {x, y}; }
inline __P __CUDA_SIM_NAMED(make_, 2)(__S x, __S y) { return {x, y}; }
inline __P __CUDA_SIM_NAMED_TWICE(__, 2, 2)(__S x) { return {x, x}; }
inline __P __lowhigh2highlow(__P pair) { return {pair.y, pair.x}; }
__CUDA_SIM_REINTERPRET(__CUDA_SIM_NAMED(__, _as_short), short, __S)
__CUDA_SIM_REINTERPRET(__CUDA_SIM_NAMED(__, _as_ushort), unsigned short, __S)
__CUDA_SIM_REINTERPRET(__CUDA_SIM_NAMED(__short_as_, ), __S, short)
__CUDA_SIM_REINTERPRET(__CUDA_SIM_NAMED(__ushort_as_, ), __S, unsigned short)

#define __CUDA_SIM_TO_NARROW(suffix, rounding, word, From) \
  inline __S __CUDA_SIM_NAMED(__##word##2, suffix)(From x) { return __S::__rounded(x, __cuda_sim::Rounding::rounding); }
#define __CUDA_SIM_FROM_NARROW(suffix, rounding, word, To)                      \
  inline To __CUDA_SIM_NAMED(__, 2##word##suffix)(__S x) {                      \
    return __cuda_sim::ToInteger<To, float>(x, __cuda_sim::Rounding::rounding); \
  }
#define __CUDA_SIM_NARROW_CONVERSIONS(word, Integer)              \
  __CUDA_SIM_EACH_ROUNDING(__CUDA_SIM_TO_NARROW, , word, Integer) \
  __CUDA_SIM_EACH_ROUNDING(__CUDA_SIM_FROM_NARROW, , word, Integer)

__CUDA_SIM_EACH_ROUNDING(__CUDA_SIM_TO_NARROW, , float, float)
__CUDA_SIM_NARROW_CONVERSIONS(short, short)
__CUDA_SIM_NARROW_CONVERSIONS(ushort, unsigned short)
__CUDA_SIM_NARROW_CONVERSIONS(int, int)
__CUDA_SIM_NARROW_CONVERSIONS(uint, unsigned)
__CUDA_SIM_NARROW_CONVERSIONS(ll, long long)
__CUDA_SIM_NARROW_CONVERSIONS(ull, unsigned long long)

// Each defines a function of scalars, whose value is written in terms of the doubles x, y and z, and its pair's.
#define __CUDA_SIM_NARROW1(scalar, pair, value) \
  inline __S scalar(__S a) {                    \
    const double x = a.__wide();                \
    return static_cast<double>(value);          \
  }                                             \
  inline __P pair(__P a) { return {scalar(a.x), scalar(a.y)}; }
#define __CUDA_SIM_NARROW2(scalar, pair, value)  \
  inline __S scalar(__S a, __S b) {              \
    const double x = a.__wide(), y = b.__wide(); \
    return static_cast<double>(value);           \
  }                                              \
  inline __P pair(__P a, __P b) { return {scalar(a.x, b.x), scalar(a.y, b.y)}; }
#define __CUDA_SIM_NARROW3(scalar, pair, value)                  \
  inline __S scalar(__S a, __S b, __S c) {                       \
    const double x = a.__wide(), y = b.__wide(), z = c.__wide(); \
    return static_cast<double>(value);                           \
  }                                                              \
  inline __P pair(__P a, __P b, __P c) { return {scalar(a.x, b.x, c.x), scalar(a.y, b.y, c.y)}; }

#define __CUDA_SIM_NARROW_MATH(name) __CUDA_SIM_NARROW1(h##name, h2##name, name(x))
// clang-format off
__CUDA_SIM_NARROW_MATH(sqrt) __CUDA_SIM_NARROW_MATH(rsqrt) __CUDA_SIM_NARROW_MATH(sin) __CUDA_SIM_NARROW_MATH(cos)
__CUDA_SIM_NARROW_MATH(exp) __CUDA_SIM_NARROW_MATH(exp2) __CUDA_SIM_NARROW_MATH(exp10) __CUDA_SIM_NARROW_MATH(tanh)
__CUDA_SIM_NARROW_MATH(log) __CUDA_SIM_NARROW_MATH(log2) __CUDA_SIM_NARROW_MATH(log10) __CUDA_SIM_NARROW_MATH(ceil)
__CUDA_SIM_NARROW_MATH(floor) __CUDA_SIM_NARROW_MATH(trunc) __CUDA_SIM_NARROW_MATH(rint)
    // clang-format on
    __CUDA_SIM_NARROW1(hrcp, h2rcp, 1 / x) __CUDA_SIM_NARROW1(__hneg, __hneg2, -x)
        __CUDA_SIM_NARROW1(__habs, __habs2, fabs(x)) __CUDA_SIM_NARROW2(__hdiv, __h2div, x / y)
            __CUDA_SIM_NARROW2(__hmax, __hmax2, fmax(x, y)) __CUDA_SIM_NARROW2(__hmin, __hmin2, fmin(x, y))
                __CUDA_SIM_NARROW2(__hmax_nan, __hmax2_nan, x != x || x > y ? x : y)
                    __CUDA_SIM_NARROW2(__hmin_nan, __hmin2_nan, x != x || x < y ? x : y)
                        __CUDA_SIM_NARROW3(__hfma, __hfma2, (x * y + z))
                            __CUDA_SIM_NARROW3(__hfma_sat, __hfma2_sat, fmin(fmax(x* y + z, 0.0), 1.0))
                                __CUDA_SIM_NARROW3(__hfma_relu, __hfma2_relu, (x * y + z < 0 ? 0 : x * y + z))
#define __CUDA_SIM_NARROW_ARITHMETIC(name, symbol)      \
  __CUDA_SIM_NARROW2(name, name##2, x symbol y)         \
  __CUDA_SIM_NARROW2(name##_rn, name##2_rn, x symbol y) \
  __CUDA_SIM_NARROW2(name##_sat, name##2_sat, fmin(fmax(x symbol y, 0.0), 1.0))
                                    __CUDA_SIM_NARROW_ARITHMETIC(__hadd, +) __CUDA_SIM_NARROW_ARITHMETIC(__hsub, -)
                                        __CUDA_SIM_NARROW_ARITHMETIC(__hmul, *)

#define __CUDA_SIM_NARROW_OPERATOR(symbol, scalar, pair)                               \
  inline __S operator symbol(const __S& a, const __S& b) { return scalar(a, b); }      \
  inline __P operator symbol(const __P& a, const __P& b) { return pair(a, b); }        \
  inline __S& operator symbol## = (__S & a, const __S& b) { return a = scalar(a, b); } \
  inline __P& operator symbol## = (__P & a, const __P& b) { return a = pair(a, b); }
                                            __CUDA_SIM_NARROW_OPERATOR(+, __hadd, __hadd2)
                                                __CUDA_SIM_NARROW_OPERATOR(-, __hsub, __hsub2)
                                                    __CUDA_SIM_NARROW_OPERATOR(*, __hmul, __hmul2)
                                                        __CUDA_SIM_NARROW_OPERATOR(
                                                            /, __hdiv, __h2div) inline __S operator+(const __S& a) {
  return a;
}
inline __P operator+(const __P& a) { return a; }
inline __S operator-(const __S& a) { return __hneg(a); }
inline __P operator-(const __P& a) { return __hneg2(a); }

#define __CUDA_SIM_NARROW_STEP(Type, step, assign, one)        \
  inline Type& operator step(Type& a) { return a assign one; } \
  inline Type operator step(Type& a, int) {                    \
    const Type old = a;                                        \
    return step a, old;                                        \
  }
// clang-format off
__CUDA_SIM_NARROW_STEP(__S, ++, +=, __S(1)) __CUDA_SIM_NARROW_STEP(__P, ++, +=, __P(1, 1))
__CUDA_SIM_NARROW_STEP(__S, --, -=, __S(1)) __CUDA_SIM_NARROW_STEP(__P, --, -=, __P(1, 1))

#define __CUDA_SIM_NARROW_TEST(name, value)                                                      \
  inline bool __h##name(__S a, __S b) {                                                          \
    const double x = a.__wide(), y = b.__wide();                                                 \
    return value;                                                                                \
  }                                                                                              \
  inline __P __h##name##2(__P a, __P b) { return {+__h##name(a.x, b.x), +__h##name(a.y, b.y)}; } \
  inline bool __hb##name##2(__P a, __P b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
// `holds` names the test that the operator stands for: the unordered one for != alone.
#define __CUDA_SIM_NARROW_COMPARISON(name, symbol, holds)                              \
  __CUDA_SIM_NARROW_TEST(name, x == x && y == y && x symbol y)                         \
  __CUDA_SIM_NARROW_TEST(name##u, x != x || y != y || x symbol y)                      \
  inline bool operator symbol(const __S& a, const __S& b) { return __h##holds(a, b); } \
  inline bool operator symbol(const __P& a, const __P& b) { return __hb##holds##2(a, b); }
__CUDA_SIM_NARROW_COMPARISON(eq, ==, eq)
__CUDA_SIM_NARROW_COMPARISON(ne, !=, neu)
__CUDA_SIM_NARROW_COMPARISON(lt, <, lt)
__CUDA_SIM_NARROW_COMPARISON(le, <=, le)
__CUDA_SIM_NARROW_COMPARISON(gt, >, gt)
__CUDA_SIM_NARROW_COMPARISON(ge, >=, ge)
    // clang-format on
    inline bool __hisnan(__S a) {
  return isnan(a.__wide());
}
inline __P __hisnan2(__P a) { return {+__hisnan(a.x), +__hisnan(a.y)}; }
inline int __hisinf(__S a) { return !isinf(a.__wide()) ? 0 : a.__wide() < 0 ? -1 : 1; }

__CUDA_SIM_SHUFFLES(__S)
__CUDA_SIM_SHUFFLES(__P)
__CUDA_SIM_SCOPED_ATOMIC(atomicAdd, __S, old + value)
__CUDA_SIM_SCOPED_ATOMIC(atomicAdd, __P, old + value)

#undef __S
#undef __P
#undef __CUDA_SIM_SCALAR
#undef __CUDA_SIM_PAIR
#undef __CUDA_SIM_SCALAR_BITS
#undef __CUDA_SIM_PAIR_BITS
#undef __CUDA_SIM_FRACTION
#undef __CUDA_SIM_NAMED
#undef __CUDA_SIM_NAMED_TWICE
