// Arrays on the host, in the form that `Tensor.from` takes and `toArray` gives.
import type { DataType } from "cuda-tensor";

export const ARRAY_CLASSES = {
  bool: Uint8Array,
  i8: Int8Array,
  i16: Int16Array,
  i32: Int32Array,
  i64: BigInt64Array,
  u8: Uint8Array,
  u16: Uint16Array,
  u32: Uint32Array,
  u64: BigUint64Array,
  f16: Float32Array,
  bf16: Float32Array,
  f32: Float32Array,
  f64: Float64Array,
  c64: Float32Array,
  c128: Float64Array,
} as const;

export const ALL_TYPES = Object.keys(ARRAY_CLASSES) as DataType[];
export const INTEGER_TYPES = ALL_TYPES.filter((type) => /^[iu]/.test(type));
export const FLOAT_TYPES: DataType[] = ["f16", "bf16", "f32", "f64"];
export const COMPLEX_TYPES: DataType[] = ["c64", "c128"];

export interface HostArray {
  type: DataType;
  shape: readonly number[];
  values: InstanceType<(typeof ARRAY_CLASSES)[DataType]>;
  /** In an answer, the absolute error to allow in each element. */
  slack?: Float64Array;
}

export const sizeOf = (shape: readonly number[]): number => shape.reduce((size, length) => size * length, 1);

/** How many numbers make an element. */
export const partsOf = (type: DataType): number => (COMPLEX_TYPES.includes(type) ? 2 : 1);

export function integerLimits(type: DataType): [min: bigint, max: bigint] {
  const count = 1n << BigInt(type.slice(1));
  return type[0] === "u" ? [0n, count - 1n] : [-count / 2n, count / 2n - 1n];
}

/** Complex values are interleaved pairs. Integers wrap, and 16-bit floats are rounded by whoever receives them. */
export function hostArray(
  type: DataType,
  values: ArrayLike<number | bigint>,
  shape: readonly number[] = [values.length / partsOf(type)],
): HostArray {
  const array = new ARRAY_CLASSES[type](values.length);
  const convert = type === "bool" ? (value: unknown) => (value ? 1 : 0) : /^[iu]64/.test(type) ? BigInt : Number;
  for (let i = 0; i < values.length; i++) array[i] = convert(values[i]);
  return { type, shape, values: array };
}

/** An array whose numbers, counting each part of a complex element, are `valueAt(0)`, `valueAt(1)` and so on. */
export function generate(
  type: DataType,
  shape: readonly number[],
  valueAt: (index: number) => number | bigint,
): HostArray {
  const values = Array.from({ length: sizeOf(shape) * partsOf(type) }, (_, index) => valueAt(index));
  return hostArray(type, values, shape);
}
