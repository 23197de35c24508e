// The typed arrays through which JavaScript reaches pinned and managed memory. Each retains the memory until nothing
// can reach it through that array. Node's own threads keep a view's address, so disposing does not take it away.
import { constants } from "node:buffer";
import { ExternalView, forceCollection } from "cuda-sys/host";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { heapLimit, MemoryPressure } from "../ownership/memory-pressure.js";
import { STREAM_BYTES } from "../ownership/owners.js";
import { byteCounts, viewedBytes } from "../ownership/statistics.js";
import { setImmediate } from "../values/clock.js";
import type { Allocation } from "./allocation.js";
import type { Memory } from "./memory.js";
import { hostCapacity } from "./reclaim.js";

/** Maps a view's buffer to a function that gives the memory under a range of it. That lives while the buffer is attached. */
export const viewedMemory = new WeakMap<object, (offset: number, bytes: number) => Memory>();

/** A small buffer counts as this much, so that the collector does not let many thousands wait. */
const LEAST_PRESSURE = 64 << 10;
const pressure = new MemoryPressure();
/** A waiting buffer also keeps its stream and its context's, which count once however many buffers share them. */
const keptStreams = new Map<StreamHandle, number>();

function countKeptStreams({ stream, contextHandle }: Allocation, change: 1 | -1): void {
  for (const kept of [stream, contextHandle.stream]) {
    const before = keptStreams.get(kept) ?? 0;
    keptStreams.set(kept, before + change);
    if (before === 0) pressure.add(STREAM_BYTES);
    if (before + change > 0) continue;
    keptStreams.delete(kept);
    pressure.remove(STREAM_BYTES, true);
  }
}

/** About what the heap, and the rest of the process, keep for a viewed buffer of any size. */
const HEAP_BYTES_EACH = 2048;
const LEAST_BYTES_EACH = 8192;

/** The buffers that were first viewed and then disposed in one turn of the event loop. */
interface Turn {
  count: number;
  bytes: number;
}

let turn: Turn | undefined;
/** The bytes that came to wait for their views since the last collection that was forced here. */
let sinceCollection = 0;
let isCollectionDue = false;

function currentTurn(): Turn {
  if (!turn) setImmediate(endTurn);
  turn ??= { count: 0, bytes: 0 };
  return turn;
}

function endTurn(): void {
  turn = undefined;
  pressure.report();
  if (!isCollectionDue) return;
  isCollectionDue = false;
  sinceCollection = 0;
  forceCollection();
}

/** Views are collected only between turns of the event loop. */
export function refuseIfViewsPileUp(): void {
  if (!turn?.count || (turn.bytes <= hostCapacity() / 4 && turn.count * HEAP_BYTES_EACH <= heapLimit() / 8)) return;
  throw new RangeError(
    `alloc: ${turn.count} disposed buffers, about ${turn.bytes} bytes, are still held by their views, and cannot be freed in a loop that ` +
      "never yields to the event loop. Await something in the loop, or call detachViews() before dispose().",
  );
}

/** Only an allocation too large for one buffer, or one whose views are moved away, ever has several. */
const MOST_KEPT_BUFFERS = 1024;

export class HostViews {
  readonly #allocation: Allocation;
  readonly #current = new Map<string, ExternalView>();
  /** Kept while the memory has an owner. `detach` could not tell a collected buffer from one that was moved away. */
  #kept: ArrayBuffer[] = [];
  readonly #firstTurn = currentTurn();
  /** The views that may reach the memory, moved ones included. */
  #reaching = 0;
  /** The bytes that wait for those views alone, since their owner was disposed. */
  #waitingBytes = 0;

  constructor(allocation: Allocation) {
    this.#allocation = allocation;
  }

  get mayReach(): boolean {
    return this.#reaching > 0;
  }

  /** A buffer that covers the range, and where the range starts in it. */
  over(memory: Memory): [ArrayBuffer, number] {
    const { offset, byteLength: bytes } = memory;
    const allocation = this.#allocation;
    // One buffer serves every range, unless the runtime cannot have one that large.
    const [start, length] = allocation.bytes <= constants.MAX_LENGTH ? [0, allocation.bytes] : [offset, bytes];
    const key = `${start}+${length}`;
    let buffer = this.#current.get(key)?.buffer;
    if (!buffer) {
      const view: ExternalView = new ExternalView(
        allocation.address + BigInt(start),
        length,
        allocation.native?.release,
        () => {
          if (this.#current.get(key) === view) this.#current.delete(key);
          if (--this.#reaching === 0) this.#stopWaiting();
          allocation.release();
        },
      );
      allocation.retain();
      this.#reaching++;
      this.#current.set(key, view);
      buffer = view.buffer as ArrayBuffer;
      if (this.#kept.push(buffer) > MOST_KEPT_BUFFERS) this.#kept.shift();
      viewedMemory.set(buffer, memory.rangesFrom(start));
    }
    return [buffer, offset - start];
  }

  detach(): void {
    for (const view of [...this.#current.values()]) view.revoke();
    this.#kept = [];
  }

  disowned(collected: boolean): void {
    if (!collected) this.#ownerDisposed();
    this.#kept = [];
  }

  #ownerDisposed(): void {
    const bytes = this.#allocation.releasedBytes;
    // Borrowed memory cannot be kept: its owner may free it now.
    if (bytes === 0) this.detach();
    if (bytes === 0 || this.#reaching === 0) return;
    this.#waitingBytes = bytes;
    byteCounts[this.#allocation.kind].viewed += bytes;
    sinceCollection += bytes;
    // V8 allows some 20 buffers of any size to wait, which is too many for a small host or device.
    const { kind, driver } = this.#allocation;
    const capacity = Math.min(hostCapacity(), kind === "managed" ? driver.device.totalMemory : Infinity);
    isCollectionDue ||= Math.min(sinceCollection, viewedBytes()) >= capacity / 8;
    pressure.add(Math.max(bytes, LEAST_PRESSURE));
    countKeptStreams(this.#allocation, 1);
    if (currentTurn() !== this.#firstTurn) return;
    this.#firstTurn.count++;
    this.#firstTurn.bytes += Math.max(bytes, LEAST_BYTES_EACH);
  }

  #stopWaiting(): void {
    if (this.#waitingBytes === 0) return;
    byteCounts[this.#allocation.kind].viewed -= this.#waitingBytes;
    pressure.remove(Math.max(this.#waitingBytes, LEAST_PRESSURE), true);
    countKeptStreams(this.#allocation, -1);
    this.#waitingBytes = 0;
  }
}
