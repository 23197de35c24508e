// Inputs for reductions and rearrangements, which are the same on every run.
import type { DataType } from "cuda-tensor";
import { generate, type HostArray } from "./host-array.js";

/** A number in [0, 1) that looks random. */
export function noise(index: number, seed = 0): number {
  let bits = Math.imul(index + 1, 0x9e3779b1) + Math.imul(seed, 0x632be5ab);
  bits = Math.imul(bits ^ (bits >>> 16), 0x85ebca6b);
  bits = Math.imul(bits ^ (bits >>> 13), 0xc2b2ae35);
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
}

/** Whole numbers from `low` up to but not including `high`. */
export function wholeNumbers(type: DataType, shape: readonly number[], low = 0, high = 100, seed = 0): HostArray {
  const count = type === "bool" ? 2 : high - low;
  return generate(type, shape, (index) => (type === "bool" ? 0 : low) + Math.floor(noise(index, seed) * count));
}
