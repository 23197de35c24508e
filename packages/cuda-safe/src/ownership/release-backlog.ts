// Some releases wait for every running kernel, and block all other driver calls meanwhile. Those are queued until the
// GPU is idle. It may never be, so a new allocation takes over a queued object where it can.

import { drainReleasesSync, sharedTotal } from "cuda-sys/host";
import { mayWaitForGpu } from "./collectives.js";
import type { DriverContext } from "./driver-context.js";
import type { NativeHandle } from "./native-handle.js";
import type { MemoryKind } from "./statistics.js";

/** A native object whose release waits for running kernels. */
export interface Block {
  readonly native: NativeHandle;
  readonly driver: DriverContext;
  readonly backlog: Backlog;
  /** Its real size, which may be more than was asked for. */
  readonly bytes: number;
  /** Whether it counts in its context's `unpooledBytes` until it is released. */
  readonly onDevice?: boolean;
  /** A block can replace another with the same key, if it is large enough. Without a key it is never reused. */
  reuseKey?: string | undefined;
  /** Whether an earlier allocation has used it. */
  reused?: boolean;
}

/** What the driver itself keeps for an object, roughly. */
const LEAST_BYTES = 4096;
/** A backlog may grow to this many times the most that was held at once, and to the floor in any case. */
const MOST_TIMES_HELD = 8;
const FLOOR_BYTES = 64 << 20;

const weightOf = (block: Block) => Math.max(block.bytes, LEAST_BYTES);

function removeFrom<Key>(sets: Map<Key, Set<Block>>, key: Key, block: Block): void {
  if (sets.get(key)?.delete(block) && sets.get(key)?.size === 0) sets.delete(key);
}

/** The blocks of one kind. */
export class Backlog {
  /** By context and oldest first, which is the order in which they are released. */
  readonly #waiting = new Map<DriverContext, Set<Block>>();
  #waitingCount = 0;
  readonly #reusable = new Map<string, Set<Block>>();
  #waitingBytes = 0;
  #heldBytes = 0;
  /** The peak of `#heldBytes` since the queue was last empty. */
  #peakBytes = 0;

  /** With a `kind`, the blocks of that kind that were shared count too. Those wait in one queue for the whole process. */
  constructor(private readonly kind?: MemoryKind) {}

  #shared(total: Parameters<typeof sharedTotal>[1]): number {
    return this.kind ? sharedTotal(this.kind, total) : 0;
  }

  /** The bytes that are waiting for an idle moment. */
  get waitingBytes(): number {
    if (this.#waitingCount > 0) this.#forgetReleased();
    return this.#waitingBytes + this.#shared("queuedBytes");
  }

  /** The bytes between `hold` and `queue`, and those that any thread or ticket shares. */
  get heldBytes(): number {
    return this.#heldBytes + this.#shared("heldBytes");
  }

  /** Whether releases are piling up, which shows that the GPU is busy. One or two are usual on an idle GPU too. */
  get isGrowing(): boolean {
    this.#forgetReleased();
    return this.#waitingCount + this.#shared("queued") >= 3;
  }

  /** Counts a block that has been made or reused. */
  hold(block: Block): void {
    if (block.onDevice) block.driver.unpooledBytes += block.bytes;
    this.#heldBytes += weightOf(block);
    this.#peakBytes = this.#waitingCount === 0 ? this.#heldBytes : Math.max(this.#peakBytes, this.#heldBytes);
  }

  /** In place of `queue`, for a block that the process's totals count from now on. */
  countAsShared(block: Block): void {
    this.#heldBytes -= weightOf(block);
  }

  queue(block: Block): void {
    this.#forgetReleased();
    block.native.release.queue();
    this.#heldBytes -= weightOf(block);
    this.#waiting.set(block.driver, (this.#waiting.get(block.driver) ?? new Set()).add(block));
    this.#waitingCount++;
    this.#waitingBytes += weightOf(block);
    if (block.reuseKey === undefined) return;
    this.#reusable.set(block.reuseKey, (this.#reusable.get(block.reuseKey) ?? new Set()).add(block));
  }

  /** Takes a block with this key and at least `bytes` out of the queue. */
  reuse(key: string, bytes: number): Block | undefined {
    for (const block of this.#reusable.get(key) ?? []) {
      if (block.bytes < bytes) break;
      const reclaimed = block.native.release.reclaim();
      if (reclaimed || !block.native.release.queued) this.#remove(block);
      if (reclaimed) return Object.assign(block, { reused: true });
    }
    return undefined;
  }

  /** Before `bytes` more are taken: if too much is waiting, blocks until it has been released. */
  limit(bytes: number): void {
    const peak = Math.max(this.#peakBytes, this.heldBytes + bytes, this.#shared("peakBytes"));
    const most = Math.max(FLOOR_BYTES, MOST_TIMES_HELD * peak);
    if (this.waitingBytes > most && mayWaitForGpu()) drainReleasesSync();
  }

  #remove(block: Block): void {
    if (block.onDevice) block.driver.unpooledBytes -= block.bytes;
    removeFrom(this.#waiting, block.driver, block);
    this.#waitingCount--;
    this.#waitingBytes -= weightOf(block);
    removeFrom(this.#reusable, block.reuseKey as string, block);
  }

  #forgetReleased(): void {
    for (const blocks of this.#waiting.values()) {
      for (const block of blocks) {
        if (block.native.release.queued) break;
        this.#remove(block);
      }
    }
  }
}

export const backlogs: Readonly<Record<MemoryKind | "array" | "imported" | "library", Backlog>> = {
  device: new Backlog("device"),
  pinned: new Backlog("pinned"),
  managed: new Backlog("managed"),
  array: new Backlog(),
  imported: new Backlog(),
  library: new Backlog(),
};

/** The memory of one kind that is waiting for an idle moment. */
export function backlogBytes(kind: MemoryKind): number {
  return backlogs[kind].waitingBytes + (kind === "device" ? backlogs.array.waitingBytes : 0);
}
