// From formulas to arrays in new memory.

import type { Memory } from "cuda-memory";
import { writeCount } from "cuda-safe/extension";
import { type Layout, leaf, type Node, type NodeOf, type Place } from "../formula/node.js";
import type { DataType } from "../types/data-type.js";
import { contiguousStrides, type Shape } from "../types/shape.js";
import { Job } from "./job.js";

export type StoredArray = NodeOf<"load">;

/** The elements that are in `memory` now, in row-major order. */
export function arrayIn(memory: Memory, type: DataType, shape: Shape, place: Place): StoredArray {
  const strides = contiguousStrides(shape);
  return leaf(
    "load",
    { memory, address: Number(memory.address), strides, offset: 0, version: writeCount(memory) },
    type,
    shape,
    place,
  );
}

/** The same array with the values that it has now, or with `shape` and `layout`, another in the same memory. */
export function refresh(
  array: StoredArray,
  shape = array.shape,
  { strides, offset }: Layout = array.detail,
): StoredArray {
  const { memory, address } = array.detail;
  return leaf(
    "load",
    { memory, address, strides, offset, version: writeCount(memory) },
    array.type,
    shape,
    array.place,
  );
}

/** Queues the formulas. The caller owns the results' memory. */
export function evaluate(doing: string, roots: readonly Node[], named: Place | undefined): StoredArray[] {
  const job = new Job(doing, roots, undefined, named);
  const memories = job.run();
  return roots.map(({ type, shape }, slot) => arrayIn(memories[slot], type, shape, job.site.place));
}
