import type {
  Advice,
  AdviceArguments,
  ArrayOf,
  Context,
  ElementType,
  HostMemory,
  MemoryLocation,
  Stream,
  WaitOptions,
} from "cuda-safe";
import { describe, rejectInsteadOfThrow } from "cuda-safe/extension";
import { registerBufferClass } from "./buffer-kind.js";
import { TypedBuffer } from "./typed-buffer.js";

/** A buffer that the host can access directly. */
export abstract class HostBuffer<
  K extends "pinned" | "managed" = "pinned" | "managed",
  T extends ElementType = ElementType,
> extends TypedBuffer<K, T> {
  /**
   * Waits for the GPU's work on this buffer, then gives a typed array over the same memory. Later GPU work is not
   * waited for, so call it again after that. A disposed buffer's memory stays until its views are collected.
   */
  view(options?: WaitOptions): Promise<ArrayOf<T>> {
    return rejectInsteadOfThrow(() => (this.live("view") as HostMemory).view(this.type, options));
  }

  /** The blocking form of `view`. */
  viewSync(): ArrayOf<T>;
  viewSync(unexpected?: unknown): ArrayOf<T> {
    if (unexpected !== undefined)
      throw new TypeError(
        `viewSync takes no arguments, but got ${describe(unexpected)}. For another type, reinterpret first.`,
      );
    return (this.live("view") as HostMemory).viewSync(this.type);
  }

  /**
   * Empties every view of this buffer and its subarrays, so that disposing frees the memory without waiting for a
   * collection. No pending Node call, such as `fs.read`, may be using one.
   */
  detachViews(): void {
    (this.live("detachViews") as HostMemory).detachViews();
  }
}

/** Typed page-locked host memory, which the GPU can copy at full speed or use directly. */
export class PinnedBuffer<T extends ElementType = ElementType> extends HostBuffer<"pinned", T> {
  static readonly kind = "pinned";
}

/** Typed memory at one address for host and device, whose pages move to where they are used. */
export class ManagedBuffer<T extends ElementType = ElementType> extends HostBuffer<"managed", T> {
  static readonly kind = "managed";

  /** Tells the driver how the pages that this buffer touches will be used. False where the device takes no hints. */
  advise(...advice: AdviceArguments): boolean {
    return this.live("advise").advise(...advice);
  }

  /** Queues the move of this buffer's pages, and returns at once. False where the device takes no hints. */
  prefetch(
    location: MemoryLocation,
    options?: { stream?: Stream | undefined; context?: Context | undefined },
  ): boolean {
    return this.live("prefetch").prefetch(location, options);
  }

  /** Reads the hints back from the driver. */
  advice(): Advice {
    return this.live("advice").advice();
  }
}

registerBufferClass(PinnedBuffer);
registerBufferClass(ManagedBuffer);
