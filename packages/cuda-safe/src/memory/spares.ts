// Disposed blocks that a pool holds back until the next sweep, so that a loop's allocations need no driver call.

import type { StreamHandle } from "../ordering/stream-handle.js";
import type { Allocation } from "./allocation.js";

const MOST_SPARES = 8;
/** Above this, only a size that comes back is held. That still pays, since each free costs the GPU some microseconds. */
const LARGE_BYTES = 16 << 20;

const isLarge = ({ bytes }: Allocation): boolean => bytes > LARGE_BYTES;

/** How a pool takes large spares. */
export interface LargeSpares {
  /** The most that they may add up to. */
  readonly mostBytes: number;
  /** Told of each one that is held, and with a negative number of each that no longer is. */
  noteHeld(bytes: number): void;
}

export class Spares<Block extends Allocation> {
  /** Without it, no large block is held. */
  large: LargeSpares | undefined = undefined;
  readonly #blocks: Block[] = [];
  readonly #latestLargeSizes: number[] = [];

  /** Returns whether it holds the block now. */
  offer(block: Block): boolean {
    if (this.#blocks.length >= MOST_SPARES || (isLarge(block) && !this.#takesLarge(block.bytes))) return false;
    this.#blocks.push(block);
    if (isLarge(block)) this.large?.noteHeld(block.bytes);
    return true;
  }

  #takesLarge(bytes: number): boolean {
    const sizes = this.#latestLargeSizes;
    if (sizes.includes(bytes))
      return (
        this.#blocks.filter(isLarge).reduce((sum, block) => sum + block.bytes, bytes) <= (this.large?.mostBytes ?? 0)
      );
    if (sizes.push(bytes) > MOST_SPARES) sizes.shift();
    return false;
  }

  take(bytes: number, stream: StreamHandle): Block | undefined {
    const blocks = this.#blocks;
    for (let i = blocks.length - 1; i >= 0; i--) {
      if (blocks[i].bytes === bytes && blocks[i].stream === stream) return this.#removeAt(i);
    }
    return undefined;
  }

  remove(block: Block): void {
    const index = this.#blocks.indexOf(block);
    if (index >= 0) this.#removeAt(index);
  }

  #removeAt(index: number): Block {
    const blocks = this.#blocks;
    const block = blocks[index];
    blocks[index] = blocks[blocks.length - 1];
    blocks.pop();
    if (isLarge(block)) this.large?.noteHeld(-block.bytes);
    return block;
  }

  /** Before a large allocation from the driver, which can then use their memory. */
  freeLargeFor(bytes: number): void {
    if (bytes > LARGE_BYTES) for (const block of this.#blocks.filter(isLarge)) block.retain().release();
  }
}
