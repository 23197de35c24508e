import type { CUdeviceptr } from "cuda-sys/driver";
import { refuseInCapture, rejectInsteadOfThrow } from "../ordering/capture.js";
import type { BorrowOptions } from "../ordering/context-handle.js";
import { checkRestriction } from "../ordering/restriction.js";
import { now } from "../values/clock.js";
import {
  type ArrayOf,
  arrayConstructor,
  type ElementType,
  elementSize,
  parseElementType,
} from "../values/element-type.js";
import { recordType } from "../values/half-arrays.js";
import { awaitUnlessFailed, pollWrites } from "../waiting/failing-waits.js";
import { runTransfer, startTransfer } from "../waiting/transfer.js";
import {
  awaitAccesses,
  mayFinishInline,
  nextTurn,
  synchronizeAccesses,
  type WaitOptions,
  waitSignal,
} from "../waiting/waiting.js";
import type { Allocation } from "./allocation.js";
import { finishDeferredReads } from "./defer-read.js";
import { attachToHost, needsAttaching } from "./host-attachment.js";
import { HostViews } from "./host-views.js";
import { planMarkRead } from "./mark-read.js";
import { borrowMemory, Memory } from "./memory.js";

/** Memory that the host can reach too. */
export abstract class HostMemory extends Memory {
  /**
   * Waits for the GPU's work on this memory, then gives a typed array over it, with no copy. It is a fence, not
   * a lock: call it again after more GPU work. Disposed memory stays until its views are collected.
   */
  view(): Promise<Uint8Array>;
  view<T extends ElementType>(type: T, options?: WaitOptions): Promise<ArrayOf<T>>;
  view(type: ElementType = "u8", options?: WaitOptions): Promise<ArrayOf<ElementType>> {
    return rejectInsteadOfThrow(() => {
      const signal = waitSignal("view", options);
      signal?.throwIfAborted();
      const allocation = this.#checkView(type);
      const wait = (signal?: AbortSignal) => this.#afterWork(allocation, signal);
      return awaitUnlessFailed(allocation.history.dependencies, signal, wait).then(() => {
        // A read that was deferred during the wait must not see what is stored through the view.
        return this.held.history.deferredReads ? this.view(type, { signal }) : this.#expose(type);
      });
    });
  }

  /** The blocking twin of `view`. */
  viewSync(): Uint8Array;
  viewSync<T extends ElementType>(type: T): ArrayOf<T>;
  viewSync(type: ElementType = "u8"): ArrayOf<ElementType> {
    const allocation = this.#checkView(type);
    pollWrites(allocation.history, allocation.history.dependencies);
    const mark = planMarkRead(allocation, allocation.stream);
    if (mark) runTransfer(mark.transfer);
    mark?.check();
    finishDeferredReads(this);
    synchronizeAccesses(allocation.history);
    return this.#expose(type);
  }

  /**
   * Empties every view of this memory's allocation, so that disposing frees it without waiting for a collection.
   * No call of Node's may still be using one.
   */
  detachViews(): void {
    this.live("detachViews").views?.detach();
  }

  #viewable(): Allocation {
    const allocation = this.live("view");
    const { restriction } = allocation.history;
    if (restriction === "shared")
      throw new TypeError("view: shared memory is read-only, so it has no view. Read it with toArray() or a copy.");
    checkRestriction("view", restriction, true);
    return allocation;
  }

  #checkView(type: ElementType): Allocation {
    const allocation = this.#viewable();
    refuseInCapture("Viewing memory");
    const size = elementSize(parseElementType(type));
    if (this.byteLength % size === 0 && this.start % BigInt(size) === 0n) return allocation;
    throw new RangeError(
      `view: ${this.byteLength} bytes at offset ${this.offset} are not whole, aligned ${type} elements.`,
    );
  }

  async #afterWork(allocation: Allocation, signal: AbortSignal | undefined): Promise<void> {
    const { history } = allocation;
    finishDeferredReads(this);
    const mark = planMarkRead(allocation, allocation.stream, signal);
    const markRead = mark && startTransfer(mark.transfer);
    // If the next call throws, nobody awaits this.
    markRead?.catch(() => {});
    await Promise.all([awaitAccesses(history, true, signal), markRead]);
    mark?.check();
    // If a launch would detach the view, it is made in a turn of its own, so that the caller gets to use it first.
    if (needsAttaching(allocation) || !mayFinishInline(now())) await nextTurn();
  }

  #expose(type: ElementType): ArrayOf<ElementType> {
    const allocation = this.#viewable();
    const TypedArray = arrayConstructor(type);
    if (this.byteLength === 0) return recordType(new TypedArray(0), type, "view");
    allocation.history.count(true);
    allocation.views ??= new HostViews(allocation);
    if (needsAttaching(allocation)) attachToHost(allocation);
    const [buffer, offset] = allocation.views.over(this);
    return recordType(new TypedArray(buffer, offset, this.byteLength / elementSize(type)), type, "view");
  }
}

/** Host memory that stays in place, so that the GPU can copy it at the bus's speed or use it directly. */
export class PinnedMemory extends HostMemory {
  /** Wraps pinned memory that someone else owns and will free. Dispose the wrapper first, to detach its views. */
  static borrow(address: CUdeviceptr, byteLength: number, options?: BorrowOptions): PinnedMemory {
    return borrowMemory(PinnedMemory, "pinned", address, byteLength, options);
  }

  override get kind(): "pinned" {
    return "pinned";
  }
}
