import type { CUdeviceptr } from "cuda-sys/driver";
import type { Context } from "../context.js";
import { borrowedDeed, contextOrDefault } from "../core/home.js";
import { type Deed, Resource } from "../core/resource.js";
import type { MemoryKind } from "../core/statistics.js";
import type { Stream } from "../stream.js";
import { checkInteger, checkOptions, checkRawHandle } from "../values/checks.js";
import { Allocation } from "./allocation.js";
import { memoryOf } from "./memory-like.js";

type MemoryClass<T> = new (...args: ConstructorParameters<typeof Memory>) => T;

/** @internal The key of a memory's serial number. Memory from another copy of the package has none under it. */
export const serialOf: unique symbol = Symbol("serial");

let lastSerial = 0;

/** A range of untyped bytes that the GPU can reach: `DeviceMemory`, `PinnedMemory` or `ManagedMemory`. */
export abstract class Memory extends Resource<Allocation> {
  readonly #context: Context;
  readonly #stream: Stream | undefined;
  readonly #byteLength: number;
  /** @internal Where it starts in its allocation. */
  readonly offset: number;
  /** @internal Its address, without the check that it is live. */
  readonly start: bigint;
  /** @internal Tells it from all others without keeping it alive. */
  readonly [serialOf]: number = ++lastSerial;

  /** @internal */
  constructor(
    context: Context,
    stream: Stream | undefined,
    allocation: Allocation,
    from: Deed | Resource | undefined,
    offset = 0,
    byteLength = allocation.bytes,
  ) {
    super(allocation, from);
    this.#context = context;
    this.#stream = stream;
    this.#byteLength = byteLength;
    this.offset = offset;
    this.start = offset === 0 ? allocation.address : allocation.address + BigInt(offset);
  }

  get kind(): MemoryKind {
    return this.held.kind;
  }

  get context(): Context {
    return this.#context;
  }

  /** The stream that it was made with, which is the default for its copies and fills. */
  get stream(): Stream {
    return this.#stream ?? this.#context.defaultStream;
  }

  get byteLength(): number {
    return this.#byteLength;
  }

  /** For raw calls, which belong inside `stream.enqueue`. */
  get address(): CUdeviceptr {
    this.live("address").addressKnown = true;
    return this.start;
  }

  get [memoryOf](): this {
    return this;
  }

  /** The bytes from `start` up to `end`, borrowed: disposing it frees nothing, and it is dead with its owner. */
  slice(start = 0, end: number = this.#byteLength): this {
    const allocation = this.live("slice");
    checkInteger("slice: start", start, 0, this.#byteLength);
    checkInteger("slice: end", end, start, this.#byteLength);
    const Class = this.constructor as MemoryClass<this>;
    return new Class(this.#context, this.#stream, allocation, this, this.offset + start, end - start);
  }

  /** @internal Makes ranges of this allocation, from its byte `base` on, that neither need nor keep this owner. */
  rangesFrom(base: number): (offset: number, bytes: number) => Memory {
    const [Class, context, allocation] = [this.constructor as MemoryClass<Memory>, this.#context, this.held];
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

export interface BorrowOptions {
  context?: Context | undefined;
}

/** @internal */
export function borrowMemory<T>(
  Class: MemoryClass<T>,
  kind: MemoryKind,
  address: bigint,
  bytes: number,
  options?: BorrowOptions,
): T {
  const context = contextOrDefault(checkOptions("borrow", options, ["context"]).context, "borrow");
  checkRawHandle("borrow: the address", address);
  checkInteger("borrow: byteLength", bytes);
  if (address === 0n && bytes > 0) throw new RangeError("borrow: the address is null.");
  const home = context.held;
  const allocation = new Allocation({ kind, address, bytes, home, stream: home.stream });
  return new Class(context, undefined, allocation, borrowedDeed(`${kind}Memory`));
}
