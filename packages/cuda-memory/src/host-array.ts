// Which ordinary arrays hold which element types.
import { type ArrayOf, type ElementType, elementSize, encode, type ScalarOf } from "cuda-safe";
import { arrayConstructor, describe, recordedHalfType, scalarError, scalarWriter, valuesOf } from "cuda-safe/extension";

/** A `Float16Array`, for the runtimes and type libraries that have one. */
export interface Float16ArrayLike extends ArrayBufferView {
  readonly [Symbol.toStringTag]: "Float16Array";
  readonly length: number;
}

/** The typed arrays that can be copied to and from a buffer of `T`. */
export type HostArray<T extends ElementType = ElementType> =
  ArrayOf<T> | (T extends "u8" ? Uint8ClampedArray : never) | (T extends "f16" ? Float16ArrayLike : never);

const TYPES = {
  Int8Array: "i8",
  Uint8Array: "u8",
  Uint8ClampedArray: "u8",
  Int16Array: "i16",
  Uint16Array: "u16",
  Int32Array: "i32",
  Uint32Array: "u32",
  BigInt64Array: "i64",
  BigUint64Array: "u64",
  Float16Array: "f16",
  Float32Array: "f32",
  Float64Array: "f64",
} as const;

/** The element type of a typed array. */
export type TypeOfArray<A extends HostArray> = (typeof TYPES)[A[typeof Symbol.toStringTag]];

/** What `from(type, values)` takes. */
export type Values<T extends ElementType> = HostArray<T> | ArrayLike<ScalarOf<T>> | Iterable<ScalarOf<T>>;

export function typeOfArray(value: unknown): ElementType | undefined {
  return ArrayBuffer.isView(value) ? TYPES[(value as HostArray)[Symbol.toStringTag]] : undefined;
}

/** Whether an array of `arrayType` can store `type` with no conversion. A `u16` array can store 16-bit floats' bits. */
export function holds(arrayType: ElementType, type: ElementType): boolean {
  return arrayType === type || (arrayType === "u16" && (type === "f16" || type === "bf16"));
}

/** The arrays that hold `type`, for a message. */
export function arrayName(type: ElementType): string {
  if (type === "f16") return "a Float16Array, or a Uint16Array of bits: see encode() and decode()";
  if (type === "bf16") return "a Uint16Array of bits: see encode() and decode()";
  const { name } = arrayConstructor(type);
  return `${name.startsWith("I") ? "an" : "a"} ${name}`;
}

/** Converts `given` to an array of `type`. If it already is one, returns it without a copy. */
export function toHostArray(type: ElementType, given: unknown): HostArray {
  if (recordedHalfType(given) === type) return given as HostArray;
  const values = valuesOf("from", given);
  const arrayType = typeOfArray(values);
  if (arrayType === type) return values as HostArray;
  if (arrayType && holds(arrayType, type)) {
    throw new TypeError(
      `from: a Uint16Array is ambiguous for ${type}, since it may hold bits or integers. Use ` +
        `fromBytes("${type}", array) for bits, or from("${type}", Float32Array.from(array)) for integers.`,
    );
  }
  const list = arrayType || Array.isArray(values) ? (values as ArrayLike<unknown>) : listOf(values);
  if (arrayType && arrayType !== "i64" && arrayType !== "u64") {
    if (type === "f16" || type === "bf16") return encode(type, list as ArrayLike<number>);
    if (type === "f32" || type === "f64")
      return new (type === "f32" ? Float32Array : Float64Array)(list as ArrayLike<number>);
  }
  // A typed array's own conversion would wrap or truncate an integer that does not fit.
  const array = new (arrayConstructor(type))(list.length);
  const [view, write, size] = [new DataView(array.buffer), scalarWriter(type), elementSize(type)];
  for (let i = 0; i < array.length; i++) {
    if (!write(view, i * size, list[i])) throw scalarError(`from: value ${i}`, type, list[i]);
  }
  return array;
}

function listOf(values: unknown): unknown[] {
  if (typeof values === "object" && values !== null) {
    const isArrayLike = "length" in values && !(Symbol.toStringTag in values);
    if (isArrayLike || Symbol.iterator in values) return Array.from(values as Iterable<unknown>);
  }
  throw new TypeError(`from: expected an array or an iterable of values, but got ${describe(values)}.`);
}
