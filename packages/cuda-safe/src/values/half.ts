import { isTypedArray, isUint16Array } from "node:util/types";
import { describe } from "./describe.js";
import { recordedHalfType, recordType } from "./half-arrays.js";

/** The 16-bit floats: IEEE 754 binary16, and bfloat16. */
export type HalfType = "f16" | "bf16";

const double = new DataView(new ArrayBuffer(8));

/** Rounds to nearest even straight from the double: going through a float would round twice. */
function round(value: number, fractionBits: number): number {
  double.setFloat64(0, value, true);
  const high = double.getInt32(4, true);
  const sign = (high >>> 16) & 0x8000;
  const infinity = (0x7fff >> fractionBits) << fractionBits;
  if (Number.isNaN(value)) return infinity | (1 << (fractionBits - 1));
  const exponent = ((high >>> 20) & 0x7ff) - 1023 + (0x3fff >> fractionBits);
  const shift = 21 - fractionBits + Math.max(0, 1 - exponent);
  if (shift > 22) return sign;
  // The low word matters only in breaking a tie, so one bit stands for all of it.
  const significand = 0x200000 | ((high & 0xfffff) << 1) | (double.getInt32(0, true) === 0 ? 0 : 1);
  const rounded = (significand + (1 << (shift - 1)) - 1 + ((significand >> shift) & 1)) >> shift;
  return sign | Math.min(infinity, (Math.max(0, exponent - 1) << fractionBits) + rounded);
}

/** The bits of the `f32` that has the same value as the `f16` with `bits`. */
function widen(bits: number): number {
  const sign = (bits & 0x8000) << 16;
  const magnitude = bits & 0x7fff;
  if (magnitude >= 0x7c00) return sign | 0x7f800000 | (magnitude << 13);
  if (magnitude >= 0x400) return sign | ((magnitude << 13) + (112 << 23));
  if (magnitude === 0) return sign;
  const shift = Math.clz32(magnitude) - 21;
  return sign | ((magnitude << (13 + shift)) + ((112 - shift) << 23));
}

/** The bits of the 16-bit float nearest to `value`. */
export function toBits(type: HalfType, value: number): number {
  return round(value, type === "f16" ? 10 : 7);
}

/** The value of the 16-bit float with `bits`. */
export function fromBits(type: HalfType, bits: number): number {
  double.setInt32(0, type === "f16" ? widen(bits) : bits << 16, true);
  return double.getFloat32(0, true);
}

function checkOperands(action: string, type: unknown, values: unknown): void {
  if (type !== "f16" && type !== "bf16") {
    throw new TypeError(`${action}: the type must be "f16" or "bf16", but got ${describe(type)}.`);
  }
  if (typeof values !== "object" || values === null || !Number.isSafeInteger((values as unknown[]).length)) {
    throw new TypeError(`${action}: expected an array or typed array, but got ${describe(values)}.`);
  }
}

/** The numbers in `array`: decoded if it is known to hold the bits of 16-bit floats, and otherwise `array` itself. */
export function valuesOf<A>(doing: string, array: A): A | Float32Array {
  const type = recordedHalfType(array);
  if (type === undefined) return array;
  if (type !== "mixed") return decode(type, array as Uint16Array);
  throw new TypeError(
    `${doing}: this Uint16Array is ambiguous, since its memory was viewed or filled as more than one of f16, bf16 ` +
      "and u16. Pass decode(type, array) for its values, or use a buffer's fromBytes(type, array) for its bits.",
  );
}

/** Rounds each number to the nearest 16-bit float (ties to even, too large to infinity) and gives the bits. */
export function encode(type: HalfType, numbers: ArrayLike<number>): Uint16Array {
  checkOperands("encode", type, numbers);
  const values = valuesOf("encode", numbers);
  const bits = new Uint16Array(values.length);
  const fractionBits = type === "f16" ? 10 : 7;
  for (let i = 0; i < bits.length; i++) {
    const value = values[i];
    if (typeof value !== "number") {
      throw new TypeError(`encode: element ${i} must be a number, but got ${describe(value)}.`);
    }
    bits[i] = round(value, fractionBits);
  }
  return recordType(bits, type);
}

function checkedBits(bits: ArrayLike<number>): Uint16Array {
  if (isUint16Array(bits)) return bits;
  if (isTypedArray(bits)) {
    throw new TypeError(`decode: the bits must be in a Uint16Array, but got ${describe(bits)}.`);
  }
  return Uint16Array.from(bits, (value, i) => {
    if (typeof value === "number" && (value & 0xffff) === value) return value;
    const Failure = typeof value === "number" ? RangeError : TypeError;
    throw new Failure(`decode: element ${i} must be an integer from 0 to 65535, but got ${describe(value)}.`);
  });
}

/** The values of 16-bit floats, given as bits. Every one of them is exact as an `f32`. */
export function decode(type: HalfType, bits: ArrayLike<number>): Float32Array {
  checkOperands("decode", type, bits);
  const recorded = recordedHalfType(bits) ?? type;
  if (recorded !== type && recorded !== "mixed") {
    throw new TypeError(
      `decode: this Uint16Array holds ${recorded} bits, not ${type}. Use decode("${recorded}", array), or pass ` +
        `array.slice() to read the same bits as ${type}.`,
    );
  }
  const source = checkedBits(bits);
  const words = new Int32Array(source.length);
  if (type === "f16") for (let i = 0; i < words.length; i++) words[i] = widen(source[i]);
  else for (let i = 0; i < words.length; i++) words[i] = source[i] << 16;
  return new Float32Array(words.buffer);
}
