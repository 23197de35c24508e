// From formulas to arrays in new memory.

import type { Memory } from "cuda-memory";
import { writeCount } from "cuda-safe/extension";
import { type Layout, leaf, type Node, type NodeOf, type Place } from "../formula/node.js";
import type { DataType } from "../types/data-type.js";
import { contiguousStrides, type Shape } from "../types/shape.js";
import { Job } from "./job.js";

export type StoredArray = NodeOf<"load">;

/** The elements that are in `memory` now, in row-major order. New memory is always aligned. */
export function arrayIn(memory: Memory, type: DataType, shape: Shape, place: Place, misalignment = 0): StoredArray {
  const strides = contiguousStrides(shape);
  return leaf("load", { memory, misalignment, strides, offset: 0, version: writeCount(memory) }, type, shape, place);
}

/** The same array with the values that it has now, or with `shape` and `layout`, another in the same memory. */
export function refresh(array: StoredArray, shape = array.shape, layout: Layout = array.detail): StoredArray {
  const [{ memory, misalignment }, { strides, offset }] = [array.detail, layout];
  const version = writeCount(memory);
  return leaf("load", { memory, misalignment, strides, offset, version }, array.type, shape, array.place);
}

/** Queues the formula. The caller owns the result's memory. */
export function evaluate(doing: string, root: Node, named: Place | undefined): StoredArray {
  const job = new Job(doing, [root], undefined, named);
  return arrayIn(job.run()[0], root.type, root.shape, job.site.place);
}

export function evaluateAll(doing: string, roots: readonly Node[], named: Place | undefined): StoredArray[] {
  const job = new Job(doing, roots, undefined, named);
  const memories = job.run();
  return roots.map(({ type, shape }, slot) => arrayIn(memories[slot], type, shape, job.site.place));
}
