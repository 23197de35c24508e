import { type ElementType, elementSize, isElementType, type ScalarOf } from "./element-type.js";
import type { HalfType } from "./half.js";

/** One of CUDA's vectors: `"f32x4"` is `float4`, and `"f16x2"` is `__half2`. */
export type VectorType = `${Exclude<ElementType, HalfType>}x${1 | 2 | 3 | 4}` | `${HalfType}x2`;

/** A tuple of `Count` values. */
export type Lanes<Value, Count extends string> = Count extends "1"
  ? [Value]
  : Count extends "2"
    ? [Value, Value]
    : Count extends "3"
      ? [Value, Value, Value]
      : [Value, Value, Value, Value];

/** A vector's value: a tuple of the right length, or an array whose length only a check at run time can tell. */
export type VectorInput<T extends ElementType, Count extends string> =
  Readonly<Lanes<ScalarOf<T>, Count>> | (ArrayLike<ScalarOf<T>> & { readonly 0?: never });

export function parseVectorType(text: string): { type: ElementType; lanes: number } | undefined {
  const [, type, count] = /^(\w+)x([1-4])$/.exec(text) ?? [];
  if (!isElementType(type) || ((type === "f16" || type === "bf16") && count !== "2")) return undefined;
  return { type, lanes: Number(count) };
}

/** CUDA aligns a vector to its size, up to 16 bytes, but one of three lanes only as its element. */
export function vectorAlignment(type: ElementType, lanes: number): number {
  return lanes === 3 ? elementSize(type) : Math.min(16, elementSize(type) * lanes);
}
