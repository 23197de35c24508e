// Memory is reused by size class. There are four classes from one power of two to the next.
import { isOutOfMemory } from "./reclaim.js";

export const CLASSES_PER_DOUBLING = 4;

/** The smallest size in a class. */
function classStart(index: number): number {
  const doublings = Math.floor(index / CLASSES_PER_DOUBLING);
  return Math.ceil(2 ** doublings * (1 + (index % CLASSES_PER_DOUBLING) / CLASSES_PER_DOUBLING));
}

export function classOf(bytes: number): number {
  let index = CLASSES_PER_DOUBLING * Math.max(0, Math.floor(Math.log2(bytes)) - 1);
  while (classStart(index + 1) <= bytes) index++;
  return index;
}

/**
 * Calls `create` with `bytes`, or if sizes are `growing`, with the end of their class where memory allows. Sizes that
 * keep growing a little would otherwise never fit an earlier allocation.
 */
export function createWithRoom<T>(bytes: number, growing: boolean, create: (bytes: number) => T): T {
  const sizeClass = classOf(bytes);
  try {
    if (growing && classStart(sizeClass) < bytes) return create(classStart(sizeClass + 1));
  } catch (error) {
    if (!isOutOfMemory(error)) throw error;
  }
  return create(bytes);
}
