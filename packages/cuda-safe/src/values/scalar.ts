import { describe } from "./describe.js";
import { type ElementType, elementSize } from "./element-type.js";
import { fromBits, toBits } from "./half.js";

export type ScalarType = ElementType | "bool";

/** Stores `value` and returns true, or stores nothing and returns false when it does not fit the type. */
export type ScalarWriter = (view: DataView, offset: number, value: unknown) => boolean;

const MIN_I64 = -(2n ** 63n);
const MAX_I64 = 2n ** 63n - 1n;
const MAX_U64 = 2n ** 64n - 1n;

function writeSafeInteger(view: DataView, offset: number, value: number): boolean {
  if (!Number.isSafeInteger(value)) return false;
  view.setUint32(offset, value >>> 0, true);
  view.setInt32(offset + 4, Math.floor(value / 2 ** 32), true);
  return true;
}

// One function for each type, so that each is compiled for its own store.
const writers: Record<ScalarType, ScalarWriter> = {
  bool(view, offset, value) {
    if (typeof value !== "boolean") return false;
    view.setUint8(offset, value ? 1 : 0);
    return true;
  },
  i8(view, offset, value) {
    if (typeof value !== "number" || (value << 24) >> 24 !== value) return false;
    view.setInt8(offset, value);
    return true;
  },
  u8(view, offset, value) {
    if (typeof value !== "number" || (value & 0xff) !== value) return false;
    view.setUint8(offset, value);
    return true;
  },
  i16(view, offset, value) {
    if (typeof value !== "number" || (value << 16) >> 16 !== value) return false;
    view.setInt16(offset, value, true);
    return true;
  },
  u16(view, offset, value) {
    if (typeof value !== "number" || (value & 0xffff) !== value) return false;
    view.setUint16(offset, value, true);
    return true;
  },
  i32(view, offset, value) {
    if (typeof value !== "number" || (value | 0) !== value) return false;
    view.setInt32(offset, value, true);
    return true;
  },
  u32(view, offset, value) {
    if (typeof value !== "number" || value >>> 0 !== value) return false;
    view.setUint32(offset, value, true);
    return true;
  },
  i64(view, offset, value) {
    if (typeof value === "number") return writeSafeInteger(view, offset, value);
    if (typeof value !== "bigint" || value < MIN_I64 || value > MAX_I64) return false;
    view.setBigInt64(offset, value, true);
    return true;
  },
  u64(view, offset, value) {
    if (typeof value === "number") return value >= 0 && writeSafeInteger(view, offset, value);
    if (typeof value !== "bigint" || value < 0n || value > MAX_U64) return false;
    view.setBigUint64(offset, value, true);
    return true;
  },
  f16(view, offset, value) {
    if (typeof value !== "number") return false;
    view.setUint16(offset, toBits("f16", value), true);
    return true;
  },
  bf16(view, offset, value) {
    if (typeof value !== "number") return false;
    view.setUint16(offset, toBits("bf16", value), true);
    return true;
  },
  f32(view, offset, value) {
    if (typeof value !== "number") return false;
    view.setFloat32(offset, value, true);
    return true;
  },
  f64(view, offset, value) {
    if (typeof value !== "number") return false;
    view.setFloat64(offset, value, true);
    return true;
  },
};

const readers: Record<ScalarType, (view: DataView, offset: number) => number | bigint | boolean> = {
  bool: (view, offset) => view.getUint8(offset) !== 0,
  i8: (view, offset) => view.getInt8(offset),
  u8: (view, offset) => view.getUint8(offset),
  i16: (view, offset) => view.getInt16(offset, true),
  u16: (view, offset) => view.getUint16(offset, true),
  i32: (view, offset) => view.getInt32(offset, true),
  u32: (view, offset) => view.getUint32(offset, true),
  i64: (view, offset) => view.getBigInt64(offset, true),
  u64: (view, offset) => view.getBigUint64(offset, true),
  f16: (view, offset) => fromBits("f16", view.getUint16(offset, true)),
  bf16: (view, offset) => fromBits("bf16", view.getUint16(offset, true)),
  f32: (view, offset) => view.getFloat32(offset, true),
  f64: (view, offset) => view.getFloat64(offset, true),
};

/** Integers must fit exactly. Floats take any number, rounded as C rounds it. */
export function scalarWriter(type: ScalarType): ScalarWriter {
  return writers[type];
}

export function readScalar(type: ScalarType, view: DataView, offset: number): number | bigint | boolean {
  return readers[type](view, offset);
}

export function scalarSize(type: ScalarType): number {
  return type === "bool" ? 1 : elementSize(type);
}

/** Says why the writer of `type` refused `value`. `what` is the sentence's subject, such as "saxpy: argument 1". */
export function scalarError(what: string, type: ScalarType, value: unknown): TypeError | RangeError {
  const message = (wanted: string) => `${what} must be ${wanted} (${type}), but got ${describe(value)}.`;
  if (type === "bool") return new TypeError(message("true or false"));
  if (type[0] !== "i" && type[0] !== "u") return new TypeError(message("a number"));
  const bits = BigInt(8 * elementSize(type));
  const wide = bits === 64n;
  if (typeof value !== "number" && !(wide && typeof value === "bigint")) {
    return new TypeError(message(wide ? "a number or a bigint" : "a number"));
  }
  const least = type[0] === "i" ? -(2n ** (bits - 1n)) : 0n;
  const greatest = least + 2n ** bits - 1n;
  const inexact = Number.isInteger(value) && value >= least && value <= greatest;
  const fix = inexact ? " A number that large is not exact: pass a bigint." : "";
  return new RangeError(message(`an integer from ${least} to ${greatest}`) + fix);
}
