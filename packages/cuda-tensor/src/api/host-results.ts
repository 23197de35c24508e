// The flat array that `toArray()` gives, as single values and nested arrays.

import type { NewArrayOf } from "cuda-memory";
import { type BufferType, type Complex, type DataType, type Scalar, TYPES } from "../types/data-type.js";
import type { Shape } from "../types/shape.js";

/** The elements in row-major order: `f32` for 16-bit floats, 0 and 1 for `bool`, and pairs for complex types. */
export type ValuesOf<T extends DataType> = T extends "f16" | "bf16" ? NewArrayOf<"f32"> : NewArrayOf<BufferType<T>>;

/** One element of `T` in JavaScript. */
export type ItemOf<T extends DataType> = Items[T];

type Items = { [T in DataType]: ItemOfOne<T> };

type ItemOfOne<T extends DataType> = T extends "bool"
  ? boolean
  : T extends "i64" | "u64"
    ? bigint
    : T extends "c64" | "c128"
      ? Complex
      : number;

/** Arrays nested once for each axis. With no axes, it is the element itself. */
export type NestedOf<T extends DataType> = ItemOf<T> | NestedOf<T>[];

export function elementAt(type: DataType, array: ValuesOf<DataType>, index: number): Scalar {
  if (type === "bool") return array[index] !== 0;
  if (TYPES[type].kind !== "complex") return array[index];
  return { re: array[2 * index] as number, im: array[2 * index + 1] as number };
}

export function toNested(type: DataType, shape: Shape, array: ValuesOf<DataType>): NestedOf<DataType> {
  let next = 0;
  function build(axis: number): NestedOf<DataType> {
    if (axis === shape.length) return elementAt(type, array, next++);
    const list = [];
    for (let i = 0; i < shape[axis]; i++) list.push(build(axis + 1));
    return list;
  }
  return build(0);
}
