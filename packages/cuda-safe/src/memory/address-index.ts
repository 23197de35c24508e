// From an address to the live memory that holds it.

import { watchNewOwners } from "../ownership/owners.js";
import type { OwnerRef } from "../ownership/resource.js";
import type { Memory } from "./memory.js";

interface IndexedRange {
  readonly start: number;
  readonly end: number;
  readonly owner: WeakRef<OwnerRef>;
}

/** Ranges of up to 2^n bytes are in `levels[n]`, by their start divided by 2^n. So a bucket holds very few. */
const levels: Map<number, Set<IndexedRange>>[] = [];

/** Returns the function that removes it again. */
export function addRange(address: bigint, bytes: number, owner: WeakRef<OwnerRef>): () => void {
  const range = { start: Number(address), end: Number(address) + bytes, owner };
  const level = Math.ceil(Math.log2(bytes));
  const key = Math.floor(range.start / 2 ** level);
  levels[level] ??= new Map();
  const bucket = levels[level].get(key) ?? new Set();
  levels[level].set(key, bucket.add(range));
  return () => {
    bucket.delete(range);
    if (bucket.size === 0) levels[level].delete(key);
  };
}

/** The same memory has several owners if it is borrowed too, or was opened from tickets. */
function preference({ record, resource }: OwnerRef): number {
  const { history, addressKnown } = (resource as Memory).held;
  if (history.restriction === "transferred") return 0;
  return 1 + (record?.list ? 2 : 0) + (addressKnown ? 1 : 0);
}

function ownerAt(at: number): Memory | undefined {
  let found: OwnerRef | undefined;
  levels.forEach((buckets, level) => {
    const key = Math.floor(at / 2 ** level);
    for (const { start, end, owner } of [...(buckets.get(key) ?? []), ...(buckets.get(key - 1) ?? [])]) {
      const candidate = start <= at && at < end ? owner.deref() : undefined;
      if (candidate && (!found || preference(candidate) > preference(found))) found = candidate;
    }
  });
  return found?.resource as Memory | undefined;
}

/** The live owner whose allocation holds `address`. One that owns the memory is preferred to one that borrows it. */
export function memoryAt(address: bigint): Memory | undefined {
  watchNewOwners();
  const memory = ownerAt(Number(address));
  // If the caller never read this allocation's address, it more likely means the end of the allocation before it.
  if (memory?.held.address !== address || memory.held.addressKnown) return memory;
  const before = ownerAt(Number(address) - 1);
  return before?.held.addressKnown ? before : memory;
}
