import type { CUdeviceptr } from "cuda-sys/driver";
import type { Context } from "../context/context.js";
import { type BorrowOptions, ContextResource, contextToBorrowIn } from "../ordering/context-handle.js";
import { isMemory, memoryOf } from "../ordering/operands.js";
import { OwnerRecord } from "../ownership/owner-record.js";
import type { Resource } from "../ownership/resource.js";
import type { MemoryKind } from "../ownership/statistics.js";
import type { Stream } from "../stream/stream.js";
import { checkInteger, checkRawHandle } from "../values/checks.js";
import { Allocation } from "./allocation.js";
import { checkMemory, type MemoryOperand } from "./memory-like.js";

type MemoryClass<T> = new (...args: ConstructorParameters<typeof Memory>) => T;

/** A range of untyped bytes that the GPU can reach: `DeviceMemory`, `PinnedMemory` or `ManagedMemory`. */
export abstract class Memory extends ContextResource<Allocation> {
  readonly #stream: Stream | undefined;
  readonly #byteLength: number;
  /** @internal Where it starts in its allocation. */
  readonly offset: number;
  /** @internal Its address, without the check that it is live. */
  readonly start: bigint;
  /** @internal */
  readonly [isMemory] = true;

  /** @internal */
  constructor(
    context: Context,
    stream: Stream | undefined,
    allocation: Allocation,
    from: OwnerRecord | Resource | undefined,
    offset = 0,
    byteLength = allocation.bytes,
  ) {
    super(context, allocation, from);
    this.#stream = stream;
    this.#byteLength = byteLength;
    this.offset = offset;
    this.start = offset === 0 ? allocation.address : allocation.address + BigInt(offset);
  }

  get kind(): MemoryKind {
    return this.held.kind;
  }

  /** The stream that it was made with, which is the default for its copies and fills. */
  get stream(): Stream {
    return this.#stream ?? this.context.defaultStream;
  }

  get byteLength(): number {
    return this.#byteLength;
  }

  /** Whether its allocation was shared with other threads, which makes it read-only for good. */
  get shared(): boolean {
    return this.held.history.restriction === "shared";
  }

  /** Completes "it was ..." in the error for a use after disposal. */
  override get disposal(): string {
    return this.held.history.restriction === "transferred" ? "disposed by transfer()" : "disposed";
  }

  /** For raw calls, which belong inside `stream.enqueue`. */
  get address(): CUdeviceptr {
    this.live("address").addressKnown = true;
    return this.start;
  }

  get [memoryOf](): this {
    return this;
  }

  /** The bytes from `start` up to `end`, borrowed: disposing it frees nothing, and it is disposed with its owner. */
  slice(start = 0, end: number = this.#byteLength): this {
    const allocation = this.live("slice");
    checkInteger("slice: start", start, 0, this.#byteLength);
    checkInteger("slice: end", end, start, this.#byteLength);
    const Class = this.constructor as MemoryClass<this>;
    return new Class(this.context, this.#stream, allocation, this, this.offset + start, end - start);
  }

  /** @internal A function that makes ranges of this allocation, counted from byte `base`. They do not depend on this owner. */
  rangesFrom(base: number): (offset: number, bytes: number) => Memory {
    const [Class, context, allocation] = [this.constructor as MemoryClass<Memory>, this.context, this.held];
    return (offset, bytes) => new Class(context, undefined, allocation, undefined, base + offset, bytes);
  }

  /** @internal */
  override summary(): object {
    return {
      byteLength: this.#byteLength,
      device: this.held.driver.device.ordinal,
      address: `0x${this.start.toString(16)}`,
    };
  }
}

/**
 * Another owner of the same bytes. They stay allocated until every owner is disposed, and all uses of them are ordered
 * as before.
 */
export function retainMemory(memory: MemoryOperand): Memory {
  const first = checkMemory("retainMemory: the argument", memory);
  const { context, stream, offset, byteLength, kind } = first;
  const record = context.held.ownerRecord(`${kind}Memory`, byteLength);
  const Class = first.constructor as MemoryClass<Memory>;
  return new Class(context, stream, first.live("retainMemory").retain(), record, offset, byteLength);
}

/** Throws what a write to this memory would, for a call that has other effects before its first write. */
export function checkWritable(doing: string, memory: MemoryOperand): void {
  const allocation = checkMemory("checkWritable: the second argument", memory).live(doing);
  allocation.checkUsable(doing, allocation.driver, true);
}

/** @internal */
export function borrowMemory<T>(
  Class: MemoryClass<T>,
  kind: MemoryKind,
  address: bigint,
  bytes: number,
  options?: BorrowOptions,
): T {
  const context = contextToBorrowIn("borrow", options);
  checkRawHandle("borrow: the address", address);
  checkInteger("borrow: byteLength", bytes);
  if (address === 0n && bytes > 0) throw new RangeError("borrow: the address is null.");
  const contextHandle = context.held;
  const allocation = new Allocation({ kind, address, bytes, contextHandle, stream: contextHandle.stream });
  return new Class(context, undefined, allocation, new OwnerRecord(`${kind}Memory`));
}
