// Every element-wise operation, once. The functions, the methods and their TypeScript types all come from here.

import type { DataType, Kind } from "../types/data-type.js";

/** A C++ expression in `$0` and `$1`, in which `$T` is the result's C++ type. */
type Code = string;

export interface Operation {
  /**
   * The type to which the operands are converted. `common` is their promoted type, `numeric` is that with `i8` for
   * `bool`, `float` is that with `f32` for integers and `bool`, and `truth` is `bool`.
   */
  readonly takes: "common" | "numeric" | "float" | "truth";
  /** The result's type: the operands' own, that of their real part, or `bool`. */
  readonly gives: "same" | "real" | "bool";
  /** For the operands' type, else for its kind, else for `integer`. A type that has none is refused. */
  readonly code: { readonly [For in DataType | Kind | "integer"]?: Code };
  /** For a signed integer with a `u64`, which no type holds both of. */
  readonly mixedSigns?: Code;
  /** What to use for a type that is refused. */
  readonly instead?: string;
}

type Codes = Operation["code"];

interface Typed<Takes extends Operation["takes"], Gives extends Operation["gives"]> extends Operation {
  readonly takes: Takes;
  readonly gives: Gives;
}

function typed<Takes extends Operation["takes"], Gives extends Operation["gives"]>(takes: Takes, gives: Gives) {
  return (code: Codes, more?: Pick<Operation, "mixedSigns" | "instead">): Typed<Takes, Gives> => ({
    takes,
    gives,
    code,
    ...more,
  });
}

const common = typed("common", "same");
const numeric = typed("numeric", "same");
const float = typed("float", "same");
const part = typed("common", "real");
const predicate = typed("common", "bool");
const logical = (code: Code) => typed("truth", "bool")({ bool: code });

const allReal = (code: Code): Codes => ({ bool: code, integer: code, float: code });
const whole = (code: Code): Codes => ({ bool: code, integer: code });

/** A function of CUDA's maths library that has a complex form in ours. */
const elementary = (name: string) => float({ float: `${name}($0)`, complex: `complex_${name}($0)` });

const rounding = (name: string, complex?: Code) => common({ ...whole("$0"), float: `${name}($0)`, complex });

const arithmetic = (sign: string, a = "$0", b = "$1"): Codes => ({
  integer: `wrapping(${a}) ${sign} wrapping(${b})`,
  float: `${a} ${sign} ${b}`,
  complex: `${a} ${sign} ${b}`,
});

const comparison = (sign: string, complex: Code) =>
  predicate({ ...allReal(`$0 ${sign} $1`), complex }, { mixedSigns: `compare_mixed($0, $1) ${sign} 0` });

/** The first operand if it is NaN or `wins`, and else the second. */
const extreme = (wins: Code, complexLoses: Code) =>
  common({
    ...whole(`${wins} ? $0 : $1`),
    float: `${wins} || $0 != $0 ? $0 : $1`,
    complex: `!complex_is_nan($0) && (complex_is_nan($1) || ${complexLoses}) ? $1 : $0`,
  });

const bitwise = (sign: string, other: string) =>
  common(whole(`$0 ${sign} $1`), { instead: `For truth values use ${other}.` });

export const UNARY_OPERATIONS = {
  neg: common(
    { integer: "0 - wrapping($0)", float: "-$0", complex: "$T{-$0.re, -$0.im}" },
    { instead: "For bool use not." },
  ),
  positive: common({ integer: "$0", float: "$0", complex: "$0" }),
  abs: part({
    ...whole("$0"),
    signed: "$0 < 0 ? 0 - wrapping($0) : wrapping($0)",
    float: "fabs($0)",
    complex: "full_range_hypot($0.re, $0.im)",
  }),
  sign: common({
    unsigned: "$0 != 0",
    signed: "($0 > 0) - ($0 < 0)",
    float: "$0 != $0 ? $0 : ($T)(($0 > 0) - ($0 < 0))",
    complex: "complex_sign($0)",
  }),
  square: numeric(arithmetic("*", "$0", "$0")),
  reciprocal: float({ float: "1 / $0", complex: "complex_reciprocal($0)" }),

  real: part({ ...allReal("$0"), complex: "$0.re" }),
  imag: part({ ...allReal("0"), complex: "$0.im" }),
  conj: numeric({ ...allReal("$0"), complex: "$T{$0.re, -$0.im}" }),

  ceil: rounding("ceil"),
  floor: rounding("floor"),
  trunc: rounding("trunc"),
  round: rounding("rint", "$T{rint($0.re), rint($0.im)}"),

  sqrt: elementary("sqrt"),
  exp: elementary("exp"),
  expm1: elementary("expm1"),
  log: elementary("log"),
  log1p: elementary("log1p"),
  log2: elementary("log2"),
  log10: elementary("log10"),
  sin: elementary("sin"),
  cos: elementary("cos"),
  tan: elementary("tan"),
  asin: elementary("asin"),
  acos: elementary("acos"),
  atan: elementary("atan"),
  sinh: elementary("sinh"),
  cosh: elementary("cosh"),
  tanh: float({ float: "quick_tanh($0)", complex: "complex_tanh($0)" }),
  asinh: elementary("asinh"),
  acosh: elementary("acosh"),
  atanh: elementary("atanh"),

  erf: float({ float: "erf($0)" }),
  rsqrt: float({ float: "rsqrt($0)" }),
  sigmoid: float({ float: "logistic($0)" }),
  silu: float({ float: "$0 * logistic($0)" }),
  gelu: float({ float: "gelu_by_erf($0)" }),
  relu: common({ ...whole("$0"), signed: "$0 < 0 ? 0 : $0", float: "$0 <= 0 ? 0 : $0" }),

  isNaN: predicate({ ...whole("false"), float: "$0 != $0", complex: "complex_is_nan($0)" }),
  isInf: predicate({ ...whole("false"), float: "isinf($0)", complex: "isinf($0.re) || isinf($0.im)" }),
  isFinite: predicate({ ...whole("true"), float: "isfinite($0)", complex: "isfinite($0.re) && isfinite($0.im)" }),
  signBit: predicate({ ...whole("false"), signed: "$0 < 0", float: "signbit($0)" }),

  not: common({ bool: "!$0", integer: "~$0" }, { instead: "For truth values use logicalNot." }),
  logicalNot: logical("!$0"),
} satisfies Record<string, Operation>;

export const BINARY_OPERATIONS = {
  add: common({ ...arithmetic("+"), bool: "$0 || $1" }),
  sub: common(arithmetic("-"), { instead: "For bool use xor." }),
  mul: common({ ...arithmetic("*"), bool: "$0 && $1" }),
  div: float({ float: "$0 / $1", complex: "complex_div($0, $1)" }),
  floorDiv: numeric({
    unsigned: "$1 == 0 ? 0 : $0 / $1",
    signed: "signed_floor_div($0, $1)",
    float: "float_floor_div($0, $1)",
  }),
  mod: numeric({ unsigned: "$1 == 0 ? 0 : $0 % $1", signed: "signed_mod($0, $1)", float: "float_mod($0, $1)" }),
  pow: numeric({ integer: "integer_pow($0, $1)", float: "pow($0, $1)", complex: "complex_pow($0, $1)" }),
  maximum: extreme("$0 > $1", "complex_less($0, $1)"),
  minimum: extreme("$0 < $1", "complex_less($1, $0)"),

  atan2: float({ float: "atan2($0, $1)" }),
  hypot: float({ float: "full_range_hypot($0, $1)" }),
  logAddExp: float({ float: "log_add_exp($0, $1)" }),
  copySign: float({ float: "copysign($0, $1)" }),
  nextAfter: float({ f16: "f16_next_after($0, $1)", bf16: "bf16_next_after($0, $1)", float: "nextafter($0, $1)" }),

  eq: comparison("==", "complex_equal($0, $1)"),
  ne: comparison("!=", "!complex_equal($0, $1)"),
  lt: comparison("<", "complex_less($0, $1)"),
  le: comparison("<=", "complex_less($0, $1) || complex_equal($0, $1)"),
  gt: comparison(">", "complex_less($1, $0)"),
  ge: comparison(">=", "complex_less($1, $0) || complex_equal($0, $1)"),

  and: bitwise("&", "logicalAnd"),
  or: bitwise("|", "logicalOr"),
  xor: bitwise("^", "logicalXor"),
  shiftLeft: numeric({ integer: "shift_left($0, $1)" }),
  shiftRight: numeric({ integer: "shift_right($0, $1)" }),
  logicalAnd: logical("$0 && $1"),
  logicalOr: logical("$0 || $1"),
  logicalXor: logical("$0 != $1"),
} satisfies Record<string, Operation>;

/** `gelu({ approximate: "tanh" })`. */
export const TANH_GELU: Operation = float({ float: "gelu_by_tanh($0)" });

export type UnaryName = keyof typeof UNARY_OPERATIONS;
export type BinaryName = keyof typeof BINARY_OPERATIONS;
