// Pinned memory that holds the bytes of small uploads until the GPU has taken them.

import { writeBytes } from "cuda-sys/host";
import type { Context } from "../context/context.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { type DriverContext, perContext } from "../ownership/driver-context.js";
import { RefCounted } from "../ownership/ref-counted.js";
import { type Block, backlogs } from "../ownership/release-backlog.js";
import { setTimeout } from "../values/clock.js";
import { Allocation } from "./allocation.js";
import { acquireBlock } from "./blocks.js";
import { PinnedMemory } from "./host-memory.js";

/** The size of a slab, and so of the largest upload that is staged. */
export const MOST_STAGED_BYTES = 1 << 20;
const SMALLEST_SLOT = 256;
const MOST_UNUSED_SLABS = 8;
const UNUSED_FOR_MS = 2000;

/** Slots of one size. Each is given back by itself, so a stream that is held up keeps only its own bytes. */
interface Slab {
  readonly block: Block;
  readonly slotBytes: number;
  /** The offsets of the slots that were given back. Those from `end` on were never taken. */
  readonly returned: number[];
  end: number;
  taken: number;
}

class Staging {
  /** The slabs that have a free slot, by the size of their slots. */
  readonly #open = new Map<number, Set<Slab>>();
  readonly #unused: Block[] = [];
  readonly #timer = setTimeout(() => this.trim(), UNUSED_FOR_MS).unref();

  constructor(private readonly driver: DriverContext) {
    driver.caches.add(this);
  }

  take(bytes: number): [Slab, offset: number] {
    const slotBytes = Math.max(SMALLEST_SLOT, 2 ** (32 - Math.clz32(bytes - 1)));
    const open = this.#open.get(slotBytes) ?? new Set();
    this.#open.set(slotBytes, open);
    if (open.size === 0 && this.#unused.length === 0) RefCounted.sweepIfDue();
    if (open.size === 0) {
      const block = this.#unused.pop() ?? acquireBlock(this.driver, "pinned", MOST_STAGED_BYTES, "staging");
      open.add({ block, slotBytes, returned: [], end: 0, taken: 0 });
    }
    const [slab] = open;
    const offset = slab.returned.pop() ?? slab.end;
    slab.end = Math.max(slab.end, offset + slotBytes);
    if (++slab.taken * slotBytes === MOST_STAGED_BYTES) open.delete(slab);
    return [slab, offset];
  }

  giveBack(slab: Slab, offset: number): void {
    const open = this.#open.get(slab.slotBytes) as Set<Slab>;
    slab.returned.push(offset);
    open.add(slab);
    if (--slab.taken > 0) return;
    open.delete(slab);
    if (this.#unused.length < MOST_UNUSED_SLABS) this.#unused.push(slab.block);
    else backlogs.pinned.queue(slab.block);
    this.#timer.refresh();
  }

  trim(): void {
    for (const block of this.#unused.splice(0)) backlogs.pinned.queue(block);
  }
}

const stagingOf = perContext((driver) => new Staging(driver));

class Slot extends Allocation {
  constructor(
    context: Context,
    stream: StreamHandle,
    bytes: number,
    private readonly staging: Staging,
    private readonly slab: Slab,
    private readonly offset: number,
  ) {
    super({
      kind: "pinned",
      address: slab.block.native.raw + BigInt(offset),
      bytes,
      contextHandle: context.held,
      stream,
    });
  }

  protected override destroy(): void {
    this.staging.giveBack(this.slab, this.offset);
  }
}

/** Runs `use` with a pinned copy of `bytes`, which lasts until the work that `use` queues on `stream` is over. */
export function withStaged<T>(
  context: Context,
  stream: StreamHandle,
  bytes: Uint8Array,
  use: (staged: PinnedMemory) => T,
): T {
  const staging = stagingOf(stream.driver);
  const slot = new Slot(context, stream, bytes.length, staging, ...staging.take(bytes.length));
  try {
    writeBytes(slot.address, bytes);
    return use(new PinnedMemory(context, undefined, slot, undefined));
  } finally {
    slot.release();
  }
}
