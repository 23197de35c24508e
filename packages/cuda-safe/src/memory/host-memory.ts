import { type CUdeviceptr, cuCtxSynchronize } from "cuda-sys/driver";
import { abortable } from "../core/aborting.js";
import { promised, refuseInCapture } from "../core/capture.js";
import { now } from "../core/clock.js";
import { DriverContext } from "../core/driver-context.js";
import { fragileViews } from "../core/submit.js";
import { timelines } from "../core/timeline.js";
import {
  awaitMark,
  awaitStreams,
  mayFinishInline,
  nextTurn,
  synchronizeStreams,
  synchronizeUses,
} from "../core/waiting.js";
import { check } from "../errors.js";
import { type WaitOptions, waitSignal } from "../event.js";
import {
  type ArrayOf,
  arrayConstructor,
  type ElementType,
  elementSize,
  parseElementType,
} from "../values/element-type.js";
import type { Allocation } from "./allocation.js";
import { HostViews } from "./host-views.js";
import { type BorrowOptions, borrowMemory, Memory } from "./memory.js";

/** Without concurrent access, the host faults on managed memory while any GPU work is unsynchronized. */
function isFragile({ kind, driver }: Allocation): boolean {
  return kind === "managed" && driver.device.constant("concurrentManagedAccess") === 0;
}

function synchronizeEverything(): void {
  synchronizeStreams([...timelines]);
  for (const driver of DriverContext.all()) {
    driver.enter();
    check(cuCtxSynchronize(), cuCtxSynchronize, "wait for the GPU");
  }
}

/** Memory that the host can reach too. */
export abstract class HostMemory extends Memory {
  /**
   * Waits for the GPU's work on this memory, then gives a typed array over it, with no copy. It is a fence, not
   * a lock: call it again after more GPU work. The array is detached when the memory is disposed.
   */
  view(): Promise<Uint8Array>;
  view<T extends ElementType>(type: T, options?: WaitOptions): Promise<ArrayOf<T>>;
  view(type: ElementType = "u8", options?: WaitOptions): Promise<ArrayOf<ElementType>> {
    return promised(() => {
      const signal = waitSignal("view", options);
      signal?.throwIfAborted();
      return this.#afterWork(this.#checkView(type), signal).then(() => this.#expose(type));
    });
  }

  /** The blocking twin of `view`. */
  viewSync(): Uint8Array;
  viewSync<T extends ElementType>(type: T): ArrayOf<T>;
  viewSync(type: ElementType = "u8"): ArrayOf<ElementType> {
    synchronizeUses(this.#checkView(type).usage);
    return this.#expose(type);
  }

  #checkView(type: ElementType): Allocation {
    const allocation = this.live("view");
    refuseInCapture("Viewing memory");
    const size = elementSize(parseElementType(type));
    if (this.byteLength % size === 0 && this.start % BigInt(size) === 0n) return allocation;
    throw new RangeError(
      `view: ${this.byteLength} bytes at offset ${this.offset} are not whole, aligned ${type} elements.`,
    );
  }

  async #afterWork(allocation: Allocation, signal: AbortSignal | undefined): Promise<void> {
    // In a turn of its own, or another task's launch could take the view away before its caller has it.
    if (isFragile(allocation)) return awaitStreams([...timelines], signal).then(nextTurn);
    const { usage } = allocation;
    const waits = usage.conflicts(true).map(async ([timeline, position]) => {
      const mark = timeline.pending(position);
      if (mark) await awaitMark(mark, signal);
    });
    const all = Promise.all([...waits, usage.transfers?.at(-1)?.over]);
    await (signal ? abortable(all, signal) : all);
    if (!mayFinishInline(now())) await nextTurn();
  }

  #expose(type: ElementType): ArrayOf<ElementType> {
    const allocation = this.live("view");
    const TypedArray = arrayConstructor(type);
    if (this.byteLength === 0) return new TypedArray(0);
    allocation.views ??= new HostViews(allocation);
    if (isFragile(allocation)) {
      synchronizeEverything();
      fragileViews.add(allocation.views);
    }
    const [buffer, offset] = allocation.views.over(this);
    return new TypedArray(buffer, offset, this.byteLength / elementSize(type));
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
