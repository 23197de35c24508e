// Conversions and checks between element counts and byte counts.
import { type ElementType, elementSize, type Memory } from "cuda-safe";
import { checkInteger, parseElementType } from "cuda-safe/extension";

export function byteCount(what: string, type: ElementType, length: number): number {
  const size = elementSize(parseElementType(type));
  return checkInteger(what, length, 0, Math.floor(Number.MAX_SAFE_INTEGER / size)) * size;
}

export function checkElementAligned(doing: string, memory: Memory, type: ElementType): void {
  const size = elementSize(parseElementType(type));
  if (memory.byteLength % size !== 0)
    throw new RangeError(`${doing}: ${memory.byteLength} bytes are not a whole number of ${type} elements.`);
  if (memory.address % BigInt(size) !== 0n)
    throw new RangeError(`${doing}: the memory does not start at a multiple of ${size} bytes, as ${type} needs.`);
}
