// The typed arrays through which JavaScript reaches pinned and managed memory. Each retains the memory until
// nothing can reach it through that array, wherever the array's bytes were moved to.
import { constants } from "node:buffer";
import { ExternalView } from "cuda-sys/host";
import type { Allocation } from "./allocation.js";
import type { Memory } from "./memory.js";

/** For the buffer of a view, what gives the memory under a range of it. That memory lives while the buffer is attached. */
export const viewedMemory = new WeakMap<object, (offset: number, bytes: number) => Memory>();

export class HostViews {
  readonly #allocation: Allocation;
  readonly #current = new Map<string, ExternalView>();

  constructor(allocation: Allocation) {
    this.#allocation = allocation;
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
          allocation.release();
        },
      );
      allocation.retain();
      this.#current.set(key, view);
      buffer = view.buffer as ArrayBuffer;
      viewedMemory.set(buffer, memory.rangesFrom(start));
    }
    return [buffer, offset - start];
  }

  revoke(): void {
    for (const view of [...this.#current.values()]) view.revoke();
  }
}
