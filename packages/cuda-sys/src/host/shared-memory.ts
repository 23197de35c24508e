// The JavaScript end of native/host/shared_memory.h: memory that several threads hold.
import {
  cuMemFree,
  cuMemFreeAsync,
  cuMemPoolGetAttribute,
  cuMemPoolSetAttribute,
  cuMemPoolTrimTo,
  cuStreamCreate,
  cuStreamDestroy,
  cuStreamSynchronize,
} from "../driver.js";
import { checkAddress, checkCount } from "./argument-checks.js";
import { callTable } from "./call-tables.js";
import { nativeHost } from "./completion-queue.js";
import { bindReleaseCalls, expectQueuedRelease, PendingRelease } from "./releases.js";

const KINDS = ["device", "pinned", "managed"] as const;
const TOTALS = ["queued", "queuedBytes", "heldBytes", "peakBytes", "pooledBytes"] as const;

export type SharedKind = (typeof KINDS)[number];

export interface SharingOptions {
  kind: SharedKind;
  bytes: number;
  /** The `"primaryContext"` entry of the memory's context. */
  context: PendingRelease;
  /** The entry of the pool that it came from. Memory without one is a block, whose release waits for running kernels. */
  pool?: PendingRelease | undefined;
  /** The key under which `reclaimSharedBlock` finds the block. */
  reuseKey?: string | undefined;
}

let poolCalls: BigUint64Array | undefined;

/** A new entry that `fill` overwrites in one native call. Undefined if `fill` returns false. */
export function filledEntry(fill: (id: number) => boolean): PendingRelease | undefined {
  bindReleaseCalls();
  const release = new PendingRelease(cuMemFree);
  let filled = false;
  try {
    filled = fill(release.id);
  } finally {
    if (!filled) release.cancel();
  }
  return filled ? release : undefined;
}

/**
 * Makes the entry of some memory a hold on it, so that only the last hold frees it. Its pool and context stay until then,
 * even if their entries run. Returns the status of `cuMemPoolGetAttribute`, and changes nothing unless that is 0.
 */
export function shareRelease(memory: PendingRelease, options: SharingOptions): number {
  const { kind, bytes, context, pool, reuseKey = "" } = options;
  checkCount("shareRelease: bytes", bytes);
  if (pool)
    poolCalls ??= callTable(
      cuMemPoolGetAttribute,
      cuMemPoolSetAttribute,
      cuMemPoolTrimTo,
      cuMemFreeAsync,
      cuStreamCreate,
      cuStreamSynchronize,
      cuStreamDestroy,
    );
  return nativeHost().shareMemory(
    memory.id,
    context.id,
    pool?.id ?? 0,
    poolCalls,
    bytes,
    KINDS.indexOf(kind),
    reuseKey,
  );
}

/** Another hold on the same memory. Without `hold`, it is one on nothing. */
export function copyHold(hold: PendingRelease | undefined): PendingRelease {
  return filledEntry((id) => {
    if (hold) nativeHost().copyHold(hold.id, id);
    return true;
  }) as PendingRelease;
}

/** Ends a hold whose work has finished. If it was the last, pooled memory is freed now and a block at an idle moment. */
export function dropHold(hold: PendingRelease): void {
  nativeHost().dropHold(hold.id);
  expectQueuedRelease();
}

/** Keeps `reclaimSharedBlock` from ever giving this memory. */
export function forbidReuse(hold: PendingRelease): void {
  nativeHost().forbidReuse(hold.id);
}

/** Takes over a block of at least `bytes` that lost its last hold, on any thread. Keep its context retained. */
export function reclaimSharedBlock(
  kind: SharedKind,
  key: string,
  bytes: number,
): { release: PendingRelease; bytes: number } | undefined {
  checkCount("reclaimSharedBlock: bytes", bytes);
  let size = 0;
  const release = filledEntry((id) => {
    size = nativeHost().reclaimSharedBlock(id, KINDS.indexOf(kind), key, bytes);
    return size > 0;
  });
  return release && { release, bytes: size };
}

/**
 * For the whole process: how many blocks have lost their last hold and wait for an idle moment, their size, the size of
 * those that are held, the peak of that since none was waiting, or the size of the pooled memory that is held.
 */
export function sharedTotal(kind: SharedKind, total: (typeof TOTALS)[number]): number {
  return nativeHost().sharedTotal(KINDS.indexOf(kind), TOTALS.indexOf(total));
}

/** The release threshold without the pool's shared memory. Undefined if none of its memory was ever shared. */
export function sharedPoolThreshold(pool: PendingRelease): bigint | undefined {
  return nativeHost().sharedPoolThreshold(pool.id);
}

/** Sets that threshold and returns the status. For any other pool it does nothing, and returns undefined. */
export function setSharedPoolThreshold(pool: PendingRelease, bytes: bigint): number | undefined {
  checkAddress("setSharedPoolThreshold: bytes", bytes);
  return nativeHost().setSharedPoolThreshold(pool.id, bytes);
}

/**
 * Takes over a pool of `context` whose entry has run, and which only shared memory keeps. The driver still counts
 * `miscountedBytes` of it as used, which its last owner freed with `cuMemFree`.
 */
export function adoptPool(context: bigint): { release: PendingRelease; miscountedBytes: number } | undefined {
  checkAddress("adoptPool: context", context);
  let miscountedBytes = 0;
  const release = filledEntry((id) => {
    miscountedBytes = nativeHost().adoptPool(id, context);
    return miscountedBytes >= 0;
  });
  return release && { release, miscountedBytes };
}
