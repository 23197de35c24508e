// The element-wise operations on JavaScript's own values, for the parts of a `calc` formula that have no tensor.

import type { BinaryName, UnaryName } from "../operations/table.js";
import type { Complex, Scalar } from "../types/data-type.js";

export type FunctionName = UnaryName | BinaryName | "where" | "clip" | "complex";

type Real = Exclude<Scalar, Complex>;
type Forms<In, Out = Scalar> = { [Name in FunctionName]?: (a: In, b: In, c: In) => Out | undefined };

const hasSignBit = (x: number): boolean => x < 0 || Object.is(x, -0);
const copySign = (x: number, sign: number): number => (hasSignBit(sign) ? -Math.abs(x) : Math.abs(x));
const sigmoid = (x: number): number => 1 / (1 + Math.exp(-x));
const same = <T>(x: T): T => x;

function mod(a: number, b: number): number {
  const rest = a % b;
  if (rest === 0) return copySign(0, b);
  return rest < 0 === b < 0 ? rest : rest + b;
}

function floorDiv(a: number, b: number): number {
  if (b === 0) return a / b;
  const rest = a % b;
  return Math.round((a - rest) / b) - (rest !== 0 && rest < 0 !== b < 0 ? 1 : 0);
}

/** `offset + erf(x)`, with no cancellation in the tails. It is a series near 0, and a continued fraction further out. */
function erf(x: number, offset = 0): number {
  const scale = Math.exp(-x * x) / Math.sqrt(Math.PI);
  let value = Math.abs(x);
  if (value < 1) {
    value = 1;
    for (let n = 25; n > 0; n--) value = 1 + (value * 2 * x * x) / (2 * n + 1);
    return offset + 2 * x * scale * value;
  }
  for (let n = 250; n > 0; n--) value = Math.abs(x) + n / 2 / value;
  return offset + Math.sign(x) - (Math.sign(x) * scale) / value;
}

function nextAfter(from: number, to: number): number {
  if (from === to || Number.isNaN(from - to)) return from === to ? to : Number.NaN;
  if (from === 0) return copySign(Number.MIN_VALUE, to);
  const double = Float64Array.of(from);
  new BigInt64Array(double.buffer)[0] += from < to === from > 0 ? 1n : -1n;
  return double[0];
}

const ON_DOUBLES: Forms<number> = {
  // Where `Math` has a function of an operation's name, it is that operation, unless one below replaces it.
  ...Object.fromEntries(Object.getOwnPropertyNames(Math).map((name) => [name, Math[name as keyof Math]])),
  ...{ positive: same, real: same, conj: same, mod, floorDiv, copySign, nextAfter, sigmoid, erf },
  ...{ maximum: Math.max, minimum: Math.min, isNaN: Number.isNaN, isFinite: Number.isFinite, signBit: hasSignBit },
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  // JavaScript alone makes 1 ** NaN and 1 ** Infinity NaN.
  pow: (a, b) => (a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b),
  neg: (x) => -x,
  square: (x) => x * x,
  reciprocal: (x) => 1 / x,
  rsqrt: (x) => 1 / Math.sqrt(x),
  round: (x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x)),
  relu: (x) => Math.max(x, 0),
  silu: (x) => x * sigmoid(x),
  gelu: (x) => (x / 2) * erf(x * Math.SQRT1_2, 1),
  logAddExp: (a, b) => Math.max(a, b) + (a === b ? Math.LN2 : Math.log1p(Math.exp(-Math.abs(a - b)))),
  clip: (x, min, max) => Math.min(Math.max(x, min), max),
  isInf: (x) => Math.abs(x) === Infinity,
  imag: () => 0,
  complex: (re, im) => ({ re, im }),
  logicalNot: (x) => x === 0,
  logicalAnd: (a, b) => a !== 0 && b !== 0,
  logicalOr: (a, b) => a !== 0 || b !== 0,
  logicalXor: (a, b) => (a !== 0) !== (b !== 0),
};

/** No type holds a number with more bits than this, and a bigint that grew without limit would hang the program. */
const MOST_BITS = 1024n;

function checkBits(name: string, count: bigint): bigint {
  if (count >= 0n && count <= MOST_BITS) return count;
  throw new RangeError(`${name}: for plain integers, the right side must be from 0 to ${MOST_BITS}, but got ${count}.`);
}

/** Unlike JavaScript's operators on numbers, these keep more than 32 bits. */
const BITWISE: Forms<bigint, bigint> = {
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  not: (x) => ~x,
  shiftLeft: (a, b) => a << checkBits("shiftLeft", b),
  shiftRight: (a, b) => a >> checkBits("shiftRight", b),
};

const bigMod = (a: bigint, b: bigint): bigint => (b === 0n ? 0n : ((a % b) + b) % b);
const bigMax = (a: bigint, b: bigint): bigint => (a > b ? a : b);
const bigMin = (a: bigint, b: bigint): bigint => (a < b ? a : b);

const ON_BIGINTS: Forms<bigint, bigint> = {
  ...BITWISE,
  ...{ positive: same, real: same, conj: same, ceil: same, floor: same, trunc: same, round: same },
  ...{ mod: bigMod, maximum: bigMax, minimum: bigMin },
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  floorDiv: (a, b) => (b === 0n ? 0n : (a - bigMod(a, b)) / b),
  pow: (a, b) => (BigInt.asIntN(65, a) === a ? a ** checkBits("pow", b) : undefined),
  neg: (x) => -x,
  abs: (x) => bigMax(x, -x),
  sign: (x) => bigMin(bigMax(x, -1n), 1n),
  square: (x) => x * x,
  relu: (x) => bigMax(x, 0n),
  clip: (x, min, max) => bigMin(bigMax(x, min), max),
};

const ON_BOOLEANS: Forms<boolean> = {
  and: (a, b) => a && b,
  or: (a, b) => a || b,
  xor: (a, b) => a !== b,
  not: (x) => !x,
};

// These compare a number with a bigint exactly.
const COMPARISONS: Forms<Real> = {
  eq: (a, b) => a <= b && a >= b,
  ne: (a, b) => !(a <= b && a >= b),
  lt: (a, b) => a < b,
  le: (a, b) => a <= b,
  gt: (a, b) => a > b,
  ge: (a, b) => a >= b,
};

const times = (a: Complex, b: Complex): Complex => ({ re: a.re * b.re - a.im * b.im, im: a.re * b.im + a.im * b.re });

const ON_COMPLEX: Forms<Complex> = {
  positive: same,
  neg: ({ re, im }) => ({ re: -re, im: -im }),
  add: (a, b) => ({ re: a.re + b.re, im: a.im + b.im }),
  sub: (a, b) => ({ re: a.re - b.re, im: a.im - b.im }),
  mul: times,
  div(a, b) {
    const length = Math.hypot(b.re, b.im);
    const { re, im } = times(a, { re: b.re / length, im: -b.im / length });
    return { re: re / length, im: im / length };
  },
};

function apply<In, Out>(forms: Forms<In, Out>, name: FunctionName, values: In[]): Out | undefined {
  return forms[name]?.(...(values as [In, In, In]));
}

const isReal = (value: Scalar): value is Real => typeof value !== "object";
const toComplex = (value: Scalar): Complex => (isReal(value) ? { re: Number(value), im: 0 } : value);

function foldIntegers(name: FunctionName, values: Real[]): Scalar | undefined {
  if (!values.every((value) => typeof value !== "number" || Number.isInteger(value))) return undefined;
  if (values.some((value) => typeof value === "bigint")) return apply(ON_BIGINTS, name, values.map(BigInt));
  const bits = apply(BITWISE, name, values.map(BigInt));
  return Number.isSafeInteger(Number(bits)) ? Number(bits) : bits;
}

/** The result, or undefined where the operation on tensors has to compute it or refuse it. */
export function fold(name: FunctionName, values: Scalar[]): Scalar | undefined {
  if (name === "where") return typeof values[0] === "boolean" ? values[values[0] ? 1 : 2] : undefined;
  if (!values.every(isReal)) return apply(ON_COMPLEX, name, values.map(toComplex));
  if (name in ON_DOUBLES && values.every((value) => typeof value === "number")) return apply(ON_DOUBLES, name, values);
  return (
    apply(COMPARISONS, name, values) ??
    (values.every((value) => typeof value === "boolean") ? apply(ON_BOOLEANS, name, values) : undefined) ??
    foldIntegers(name, values) ??
    apply(ON_DOUBLES, name, values.map(Number))
  );
}
