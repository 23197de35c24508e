// The typed arrays through which JavaScript reaches pinned and managed memory. Each retains the memory until
// nothing can reach it through that array, wherever the array's bytes were moved to.
import { constants } from "node:buffer";
import { ExternalView } from "cuda-sys/host";
import type { Allocation } from "./allocation.js";

export class HostViews {
  readonly #allocation: Allocation;
  readonly #current = new Map<string, ExternalView>();
  readonly #buffers = new WeakSet<object>();

  constructor(allocation: Allocation) {
    this.#allocation = allocation;
  }

  /** A buffer that covers the range, and where the range starts in it. */
  over(offset: number, bytes: number): [ArrayBuffer, number] {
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
      this.#buffers.add(buffer);
    }
    return [buffer, offset - start];
  }

  includes(buffer: ArrayBufferLike): boolean {
    return this.#buffers.has(buffer);
  }

  revoke(): void {
    for (const view of [...this.#current.values()]) view.revoke();
  }
}
