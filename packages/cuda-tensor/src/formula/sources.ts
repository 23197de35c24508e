// Formulas that read no memory.

import type { DataType, Scalar } from "../types/data-type.js";
import { SCALAR_SHAPE, type Shape } from "../types/shape.js";
import { constant, leaf, type Node, type Place } from "./node.js";
import { broadcastTo } from "./views.js";

/** `value`, which has been checked against `type`, at every index. */
export function filled(value: Scalar, type: DataType, shape: Shape, place: Place | undefined): Node {
  return broadcastTo("fill", leaf("constant", value, type, SCALAR_SHAPE, place), shape);
}

/** The `i64` indices of an axis of `length`, shaped to broadcast against an array of `rank` axes. */
export function indicesAlong(rank: number, axis: number, length: number, place?: Place): Node {
  const along = (own: number, other: number) => Array.from({ length: rank }, (_, i) => (i === axis ? own : other));
  return leaf("position", { strides: along(1, 0), offset: 0 }, "i64", along(length, 1), place);
}

export const wholeNumber = (value: number | bigint): Node => constant(BigInt(value), "i64");
