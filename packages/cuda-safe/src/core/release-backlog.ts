// Releases that would wait for every running kernel, and hold up all other calls meanwhile. They queue for a moment
// at which the GPU is idle. That may never come, so a new allocation takes its memory from this queue if it can.
import { drainReleasesSync } from "cuda-sys/host";
import type { DriverContext } from "./driver-context.js";
import type { Native } from "./native.js";

/** What the backlog needs to know of a native object. */
export interface Block {
  readonly native: Native;
  /** Its real size, which may be more than was asked for. */
  readonly bytes: number;
  /** The context in whose `unpooledBytes` it counts, if it is device memory. */
  onDevice: DriverContext | undefined;
  /** Blocks with one key can stand in for each other, size aside. Without a key it is never reused. */
  reuseKey: string | undefined;
}

/** What the driver itself keeps for an object, roughly. */
const LEAST_BYTES = 4096;
/** The backlog may grow to this many times the most that was held at once, and to the floor in any case. */
const MOST_TIMES_HELD = 8;
const FLOOR_BYTES = 64 << 20;

/** Oldest first, which is the order in which the release thread takes them. */
const waiting = new Set<Block>();
const reusable = new Map<string, Set<Block>>();
let waitingBytes = 0;
let heldBytes = 0;
/** The most that was held at once since the backlog was last empty. */
let peakBytes = 0;

const weightOf = (block: Block) => Math.max(block.bytes, LEAST_BYTES);

function remove(block: Block): void {
  waiting.delete(block);
  waitingBytes -= weightOf(block);
  const same = reusable.get(block.reuseKey as string);
  if (same?.delete(block) && same.size === 0) reusable.delete(block.reuseKey as string);
}

function forgetReleased(): void {
  for (const block of waiting) {
    if (block.native.release.queued) return;
    remove(block);
  }
}

/** Counts a block that has been made or reused, until `queueBlock`. */
export function holdBlock(block: Block): void {
  if (block.onDevice) block.onDevice.unpooledBytes += block.bytes;
  heldBytes += weightOf(block);
  peakBytes = waiting.size === 0 ? heldBytes : Math.max(peakBytes, heldBytes);
}

export function queueBlock(block: Block): void {
  forgetReleased();
  block.native.release.queue();
  if (block.onDevice) block.onDevice.unpooledBytes -= block.bytes;
  heldBytes -= weightOf(block);
  waiting.add(block);
  waitingBytes += weightOf(block);
  if (block.reuseKey === undefined) return;
  reusable.set(block.reuseKey, (reusable.get(block.reuseKey) ?? new Set()).add(block));
}

/** Takes a block with this key and at least `bytes` out of the queue. */
export function reuseBlock(key: string, bytes: number): Block | undefined {
  for (const block of reusable.get(key) ?? []) {
    if (block.bytes < bytes) break;
    const reclaimed = block.native.release.reclaim();
    if (reclaimed || !block.native.release.queued) remove(block);
    if (reclaimed) return block;
  }
  return undefined;
}

/** The bytes that are waiting for an idle moment. */
export function backlogBytes(): number {
  forgetReleased();
  return waitingBytes;
}

/** Whether releases are piling up, which shows that the GPU is busy. One or two may only be on their way. */
export function isBacklogGrowing(): boolean {
  forgetReleased();
  return waiting.size >= 3;
}

/** Before `bytes` more are taken: if the backlog is too large, blocks until it has been released. */
export function limitBacklog(bytes: number): void {
  const most = Math.max(FLOOR_BYTES, MOST_TIMES_HELD * Math.max(peakBytes, heldBytes + bytes));
  if (backlogBytes() > most) drainReleasesSync();
}
