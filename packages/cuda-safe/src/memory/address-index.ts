// From an address to the live memory that holds it.
import { type Claim, promote } from "../core/resource.js";
import type { Memory } from "./memory.js";

export interface IndexedRange {
  readonly start: number;
  readonly end: number;
  readonly owner: WeakRef<Claim>;
}

/** Ranges of up to 2^n bytes are in `levels[n]`, by their start divided by 2^n. So a bucket holds very few. */
const levels: Map<number, IndexedRange[]>[] = [];

const levelOf = ({ start, end }: IndexedRange) => Math.ceil(Math.log2(end - start));

export function addRange(address: bigint, bytes: number, owner: WeakRef<Claim>): IndexedRange {
  const range = { start: Number(address), end: Number(address) + bytes, owner };
  const level = levelOf(range);
  const key = Math.floor(range.start / 2 ** level);
  levels[level] ??= new Map();
  const bucket = levels[level].get(key);
  if (bucket) bucket.push(range);
  else levels[level].set(key, [range]);
  return range;
}

export function removeRange(range: IndexedRange): void {
  const level = levelOf(range);
  const key = Math.floor(range.start / 2 ** level);
  const bucket = levels[level].get(key) as IndexedRange[];
  if (bucket.length === 1) levels[level].delete(key);
  else bucket.splice(bucket.indexOf(range), 1);
}

function ownerAt(at: number): Memory | undefined {
  let found: Claim | undefined;
  levels.forEach((buckets, level) => {
    const key = Math.floor(at / 2 ** level);
    for (const { start, end, owner } of [...(buckets.get(key) ?? []), ...(buckets.get(key - 1) ?? [])]) {
      if (start <= at && at < end && !found?.deed?.ledger) found = owner.deref() ?? found;
    }
  });
  return found?.resource as Memory | undefined;
}

/** The live owner whose allocation holds `address`. One that owns the memory is preferred to one that borrows it. */
export function memoryAt(address: bigint): Memory | undefined {
  promote();
  const memory = ownerAt(Number(address));
  // Unless the caller has asked where this one starts, the address is more likely the end of the one before it.
  if (memory?.held.address !== address || memory.held.addressKnown) return memory;
  const before = ownerAt(Number(address) - 1);
  return before?.held.addressKnown ? before : memory;
}
