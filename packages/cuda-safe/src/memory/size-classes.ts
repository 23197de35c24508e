// Memory is reused by size class. There are four classes from one power of two to the next.
export const CLASSES_PER_DOUBLING = 4;

/** The smallest size in a class. */
export function classStart(index: number): number {
  const doublings = Math.floor(index / CLASSES_PER_DOUBLING);
  return Math.ceil(2 ** doublings * (1 + (index % CLASSES_PER_DOUBLING) / CLASSES_PER_DOUBLING));
}

export function classOf(bytes: number): number {
  let index = CLASSES_PER_DOUBLING * Math.max(0, Math.floor(Math.log2(bytes)) - 1);
  while (classStart(index + 1) <= bytes) index++;
  return index;
}
