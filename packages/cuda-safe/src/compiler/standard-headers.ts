// NVRTC has no C library, yet kernels written for nvcc include these for a few names. Device code has the functions
// built in, so only types and constants are missing.

const define = (macros: Record<string, string | number>) =>
  Object.entries(macros)
    .map(([name, value]) => `#ifndef ${name.split("(")[0]}\n#define ${name} (${value})\n#endif\n`)
    .join("");

const integers = { 8: "char", 16: "short", 32: "int", 64: "long long" };

function limits(signed: string, unsigned: string, bits: number): Record<string, string> {
  const suffix = bits === 64 ? "LL" : "";
  const greatest = 2n ** BigInt(bits - 1) - 1n;
  return {
    [`${signed}_MIN`]: `-${greatest}${suffix} - 1`,
    [`${signed}_MAX`]: `${greatest}${suffix}`,
    [`${unsigned}_MAX`]: `${2n * greatest + 1n}${bits < 32 ? "" : `U${suffix}`}`,
  };
}

function constantMacros(bits: number, width = String(bits)): string {
  const [signed, unsigned] = bits === 64 ? ["##LL", "##ULL"] : ["", bits < 32 ? "" : "##U"];
  return define({ [`INT${width}_C(value)`]: `value${signed}`, [`UINT${width}_C(value)`]: `value${unsigned}` });
}

/** A pair such as `int_fast8_t` and `uint_fast8_t`, with its limits. The widths are those of libcu++. */
function integerPair(stem: string, bits: keyof typeof integers): string {
  return (
    `typedef signed ${integers[bits]} ${stem}_t;\ntypedef unsigned ${integers[bits]} u${stem}_t;\n` +
    `namespace std { using ::${stem}_t; using ::u${stem}_t; }\n` +
    define(limits(stem.toUpperCase(), `U${stem.toUpperCase()}`, bits))
  );
}

function stdint(): string {
  const widths = ([8, 16, 32, 64] as const).flatMap((bits) => [
    ...["int", "int_least", "int_fast"].map((stem) => integerPair(`${stem}${bits}`, bits)),
    constantMacros(bits),
  ]);
  const others = [integerPair("intptr", 64), integerPair("intmax", 64), constantMacros(64, "MAX")];
  return [...widths, ...others, define({ SIZE_MAX: "~(size_t)0" })].join("");
}

/** Each also has a form that ends in `f`. */
const MATH_FUNCTIONS =
  "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp2 expm1 fabs floor fma " +
  "fmax fmin fmod hypot ldexp lgamma llrint llround log log10 log1p log2 lrint lround modf nearbyint pow remainder " +
  "rint round sin sinh sqrt tan tanh tgamma trunc";

const MATH_NAMES = `abs isfinite isinf isnan signbit ${MATH_FUNCTIONS.replace(/\w+/g, "$& $&f")}`;

const headers: Record<string, () => string> = {
  stdint,
  stddef: () =>
    // NVRTC's front end has a built-in of its own for this.
    `#ifdef __EDG__\n${define({ "offsetof(type, member)": "(size_t)__INTADDR__(&((type*)0)->member)" })}#endif\n` +
    `${define({ "offsetof(type, member)": "__builtin_offsetof(type, member)" })}` +
    "namespace std { using ::size_t; using ::ptrdiff_t; }\n",
  string: () => "namespace std { using ::memcpy; using ::memset; }\n",
  stdio: () => "namespace std { using ::printf; using ::size_t; }\n",
  stdlib: () => "",
  assert: () => "",
  limits: () =>
    define({
      CHAR_BIT: 8,
      ...limits("SCHAR", "UCHAR", 8),
      ...limits("SHRT", "USHRT", 16),
      ...limits("INT", "UINT", 32),
      ...limits("LLONG", "ULLONG", 64),
      LONG_MIN: "-LONG_MAX - 1",
      LONG_MAX: process.platform === "win32" ? "2147483647L" : "9223372036854775807L",
      ULONG_MAX: "~0UL",
    }),
  float: () =>
    define({
      FLT_MIN: `${2 ** -126}F`,
      FLT_MAX: `${(2 - 2 ** -23) * 2 ** 127}F`,
      FLT_EPSILON: `${2 ** -23}F`,
      DBL_MIN: 2 ** -1022,
      DBL_MAX: Number.MAX_VALUE,
      DBL_EPSILON: Number.EPSILON,
    }),
  math: () =>
    `${define({
      INFINITY: "__builtin_bit_cast(float, 0x7f800000)",
      NAN: "__builtin_bit_cast(float, 0x7fc00000)",
      HUGE_VALF: "INFINITY",
      HUGE_VAL: "(double)INFINITY",
      M_PI: Math.PI,
      M_PI_2: Math.PI / 2,
      M_PI_4: Math.PI / 4,
      M_1_PI: 1 / Math.PI,
      M_2_PI: 2 / Math.PI,
      M_2_SQRTPI: 2 / Math.sqrt(Math.PI),
      M_E: Math.E,
      M_LN10: Math.LN10,
      M_LOG10E: Math.LOG10E,
      M_LN2: Math.LN2,
      M_LOG2E: Math.LOG2E,
      M_SQRT2: Math.SQRT2,
      M_SQRT1_2: Math.SQRT1_2,
    })}namespace std { ${MATH_NAMES.replace(/\w+/g, "using ::$&;")} }\n`,
};

/** The text to use for `<stdint.h>`, `<cstdint>`, `<cuda.h>` and the like, or undefined for any other header. */
export function standardHeader(name: string): string | undefined {
  if (name === "cuda.h") return define({ CUDA_VERSION: "__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10" });
  const stem = Object.keys(headers).find((known) => name === `${known}.h` || name === `c${known}`);
  return stem && `#pragma once\n${headers[stem]()}`;
}
