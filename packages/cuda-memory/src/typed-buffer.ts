import { inspect } from "node:util";
import {
  type AllocateOptions,
  type ArrayOf,
  allocate,
  type Context,
  DisposedError,
  download,
  downloadAsync,
  type ElementType,
  elementSize,
  type FileOptions,
  Memory,
  type MemoryKind,
  type MemoryOfKind,
  memcpy,
  memcpyAsync,
  memoryFromFile,
  memoryFromFileSync,
  memoryOf,
  memset,
  type ScalarOf,
  type Stream,
  type TransferOptions,
} from "cuda-safe";
import { checkInteger, checkOptions, describe, parseElementType, promised, refuseInCapture } from "cuda-safe/layer";
import type { DeviceBuffer } from "./device-buffer.js";
import { type HostArray, type TypeOfArray, toHostArray, typeOfArray, type Values } from "./host-array.js";
import type { ManagedBuffer, PinnedBuffer } from "./host-buffer.js";
import { type BufferOf, type CopyOperand, checkSameType, isBuffer, typed } from "./operand.js";

export type BufferOfKind<K extends MemoryKind, T extends ElementType> = {
  device: DeviceBuffer<T>;
  pinned: PinnedBuffer<T>;
  managed: ManagedBuffer<T>;
}[K];

/** `DeviceBuffer`, `PinnedBuffer` or `ManagedBuffer` itself. */
export interface BufferClass<K extends MemoryKind> {
  readonly kind: K;
}

type KindOption = { device: "pooled"; pinned: never; managed: "oversubscribe" };

/** `options`, without those that belong to the other kinds of buffer. */
export type OptionsFor<K extends MemoryKind, Options> = Omit<Options, Exclude<KindOption[MemoryKind], KindOption[K]>>;

export interface FromOptions extends AllocateOptions {
  signal?: AbortSignal;
}

export interface OffsetOptions extends TransferOptions {
  /** Where the copy starts in this buffer, in elements. Its length is the other operand's. */
  offset?: number;
}

const NAMES = { device: "DeviceBuffer", pinned: "PinnedBuffer", managed: "ManagedBuffer" };
const classes = new Map<MemoryKind, unknown>();

/** @internal */
export function registerBufferClass(Class: BufferClass<MemoryKind>): void {
  classes.set(Class.kind, Class);
}

function wrap<K extends MemoryKind, T extends ElementType>(kind: K, memory: Memory, type: T): BufferOfKind<K, T> {
  const Class = classes.get(kind) as new (memory: Memory, type: T) => BufferOfKind<K, T>;
  return new Class(memory, type);
}

/** @internal */
export function byteCount(doing: string, type: ElementType, length: number): number {
  const size = elementSize(parseElementType(type));
  return checkInteger(doing, length, 0, Math.floor(Number.MAX_SAFE_INTEGER / size)) * size;
}

/** @internal Runs `finish`, and disposes `owner` if it throws. */
export function orDispose<T extends Disposable>(owner: T, finish: () => void): T {
  try {
    finish();
    return owner;
  } catch (error) {
    owner[Symbol.dispose]();
    throw error;
  }
}

function checkWhole(doing: string, memory: Memory, type: ElementType): void {
  const size = elementSize(parseElementType(type));
  if (memory.byteLength % size !== 0)
    throw new RangeError(`${doing}: ${memory.byteLength} bytes are not a whole number of ${type} elements.`);
  if (memory.address % BigInt(size) !== 0n)
    throw new RangeError(`${doing}: the memory does not start at a multiple of ${size} bytes, as ${type} needs.`);
}

/** Allocates for `from`, and gives what is to be copied in. */
function prepareFrom(kind: MemoryKind, args: unknown[]): [Memory, ElementType, CopyOperand, TransferOptions] {
  refuseInCapture("Allocating");
  const named = typeof args[0] === "string" ? parseElementType(args[0]) : undefined;
  const [values, options] = named ? args.slice(1) : args;
  const { signal, ...placement } = checkOptions("from", options as FromOptions, [
    "context",
    "stream",
    "signal",
    "pooled",
    "oversubscribe",
  ]);
  const type = named ?? typeOfArray(values) ?? (isBuffer(values) ? values.type : undefined);
  if (!type) {
    const fix = Array.isArray(values) ? ' Name the element type, as in from("f32", values).' : "";
    throw new TypeError(`from: expected a typed array or a buffer, but got ${describe(values)}.${fix}`);
  }
  if (isBuffer(values) && values.type !== type)
    throw new TypeError(`from: cannot convert ${describe(values)} to ${type}.`);
  const source = isBuffer(values) ? values : toHostArray(type, values);
  return [allocate(kind, source.length * elementSize(type), placement), type, source, { signal }];
}

/** What `DeviceBuffer`, `PinnedBuffer` and `ManagedBuffer` have in common. Lengths and offsets count elements. */
export abstract class TypedBuffer<K extends MemoryKind = MemoryKind, T extends ElementType = ElementType>
  implements Disposable
{
  readonly #memory: MemoryOfKind<K>;
  readonly #type: T;

  protected constructor(memory: MemoryOfKind<K>, type: T) {
    if (!(memory instanceof Memory))
      throw new TypeError(`Make a ${new.target.name} with its alloc(), from() or over(), not with new.`);
    this.#memory = memory;
    this.#type = type;
  }

  /** A buffer of zeros. */
  static alloc<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    length: number,
    options?: OptionsFor<K, AllocateOptions>,
  ): BufferOfKind<K, T> {
    const memory = allocate(this.kind, byteCount("alloc: the length", type, length), options as AllocateOptions);
    return wrap(
      this.kind,
      orDispose(memory, () => memset(memory, 0)),
      type,
    );
  }

  /** A buffer with unspecified contents, which may be an earlier buffer's. */
  static allocUnsafe<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    length: number,
    options?: OptionsFor<K, AllocateOptions>,
  ): BufferOfKind<K, T> {
    return wrap(
      this.kind,
      allocate(this.kind, byteCount("allocUnsafe: the length", type, length), options as AllocateOptions),
      type,
    );
  }

  /** A copy of a typed array, which is lent until the promise settles. */
  static from<K extends MemoryKind, A extends HostArray>(
    this: BufferClass<K>,
    array: A,
    options?: OptionsFor<K, FromOptions>,
  ): Promise<BufferOfKind<K, TypeOfArray<A>>>;
  /** A copy of another buffer. */
  static from<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    buffer: BufferOf<T>,
    options?: OptionsFor<K, FromOptions>,
  ): Promise<BufferOfKind<K, T>>;
  /** `values` converted to `type`. Integers must fit. For `f16` and `bf16`, a `Uint16Array` means bits. */
  static from<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    values: Values<NoInfer<T>>,
    options?: OptionsFor<K, FromOptions>,
  ): Promise<BufferOfKind<K, T>>;
  static from(this: BufferClass<MemoryKind>, ...args: unknown[]): Promise<unknown> {
    return promised(() => {
      const [memory, type, source, options] = prepareFrom(this.kind, args);
      return memcpyAsync(memory, source, options).then(
        () => wrap(this.kind, memory, type),
        (error) =>
          orDispose(memory, () => {
            throw error;
          }),
      );
    });
  }

  /** The blocking twin of `from`. */
  static fromSync<K extends MemoryKind, A extends HostArray>(
    this: BufferClass<K>,
    array: A,
    options?: OptionsFor<K, AllocateOptions>,
  ): BufferOfKind<K, TypeOfArray<A>>;
  static fromSync<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    buffer: BufferOf<T>,
    options?: OptionsFor<K, AllocateOptions>,
  ): BufferOfKind<K, T>;
  static fromSync<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    values: Values<NoInfer<T>>,
    options?: OptionsFor<K, AllocateOptions>,
  ): BufferOfKind<K, T>;
  static fromSync(this: BufferClass<MemoryKind>, ...args: unknown[]): unknown {
    const [memory, type, source, options] = prepareFrom(this.kind, args);
    return wrap(
      this.kind,
      orDispose(memory, () => memcpy(memory, source, options)),
      type,
    );
  }

  /** The contents of a file of raw little-endian elements. It never passes through JavaScript's memory. */
  static fromFile<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    path: string | URL,
    options?: OptionsFor<K, FileOptions>,
  ): Promise<BufferOfKind<K, T>> {
    return memoryFromFile(this.kind, type, path, options as FileOptions).then((memory) =>
      wrap(this.kind, memory, type),
    );
  }

  /** The blocking twin of `fromFile`. */
  static fromFileSync<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    path: string | URL,
    options?: OptionsFor<K, FileOptions>,
  ): BufferOfKind<K, T> {
    return wrap(this.kind, memoryFromFileSync(this.kind, type, path, options as FileOptions), type);
  }

  /** A typed buffer over untyped memory, borrowed: disposing it frees nothing, and it is dead with that memory. */
  static over<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    memory: MemoryOfKind<NoInfer<K>>,
    type: T,
  ): BufferOfKind<K, T> {
    if (!(memory instanceof Memory) || memory.kind !== this.kind) {
      throw new TypeError(
        `${NAMES[this.kind]}.over: expected ${this.kind} memory from cuda-safe, but got ${describe(memory)}.`,
      );
    }
    checkWhole("over", memory, type);
    return wrap(this.kind, memory.slice(), type);
  }

  get type(): T {
    return this.#type;
  }

  get kind(): K {
    return this.#memory.kind as K;
  }

  get length(): number {
    return this.#memory.byteLength / elementSize(this.#type);
  }

  get byteLength(): number {
    return this.#memory.byteLength;
  }

  /** For raw calls, which belong inside `stream.enqueue`. */
  get address(): bigint {
    return this.live("address").address;
  }

  get context(): Context {
    return this.#memory.context;
  }

  /** The stream that it was made with, which is the default for its copies and fills. */
  get stream(): Stream {
    return this.#memory.stream;
  }

  /** The untyped memory behind it, for what only cuda-safe offers. Disposing that disposes this buffer. */
  get memory(): MemoryOfKind<K> {
    return this.#memory;
  }

  get [memoryOf](): MemoryOfKind<K> {
    return this.#memory;
  }

  /** Whether this, or what it was borrowed from, has been disposed. */
  get disposed(): boolean {
    return this.#memory.disposed;
  }

  /** Never waits for the GPU and never throws. Work that is already queued is not affected. */
  dispose(): void {
    this.#memory.dispose();
  }

  [Symbol.dispose](): void {
    this.#memory.dispose();
  }

  /** The elements from `start` up to `end`, borrowed: disposing it frees nothing, and it is dead with its owner. */
  subarray(start = 0, end: number = this.length): BufferOfKind<K, T> {
    const memory = this.live("subarray");
    checkInteger("subarray: end", end, checkInteger("subarray: start", start, 0, this.length), this.length);
    const size = elementSize(this.#type);
    return wrap(this.kind, memory.slice(start * size, end * size), this.#type);
  }

  /** The same bytes as another type, borrowed like a subarray. */
  reinterpret<Other extends ElementType>(type: Other): BufferOfKind<K, Other> {
    checkWhole("reinterpret", this.live("reinterpret"), type);
    return wrap(this.kind, this.#memory.slice(), type);
  }

  /** Queues the setting of every element, and returns at once. */
  fill(value: ScalarOf<T>, options?: { stream?: Stream }): this {
    const { stream } = checkOptions("fill", options, ["stream"]);
    memset(this.live("fill"), value, { type: this.#type, stream });
    return this;
  }

  /** Copies all of `source` into this buffer. An array is lent until the promise settles. */
  write(source: CopyOperand<T>, options?: OffsetOptions): Promise<void> {
    return promised(() => {
      const [range, transfer] = this.#rangeFor("write", source, options);
      return memcpyAsync(range, source, transfer);
    });
  }

  /** The blocking twin of `write`. */
  writeSync(source: CopyOperand<T>, options?: OffsetOptions): void {
    const [range, transfer] = this.#rangeFor("write", source, options);
    memcpy(range, source, transfer);
  }

  /** Fills all of `target` from this buffer. An array is lent until the promise settles. */
  read(target: CopyOperand<T>, options?: OffsetOptions): Promise<void> {
    return promised(() => memcpyAsync(target, ...this.#rangeFor("read", target, options)));
  }

  /** The blocking twin of `read`. */
  readSync(target: CopyOperand<T>, options?: OffsetOptions): void {
    memcpy(target, ...this.#rangeFor("read", target, options));
  }

  /** A copy in a new typed array. For `f16` and `bf16` that holds bits: see `decode`. */
  toArray(options?: TransferOptions): Promise<ArrayOf<T>> {
    return promised(() => downloadAsync(this.live("toArray"), this.#type, options));
  }

  /** The blocking twin of `toArray`. */
  toArraySync(options?: TransferOptions): ArrayOf<T> {
    return download(this.live("toArray"), this.#type, options);
  }

  /** @internal */
  protected live(doing: string): MemoryOfKind<K> {
    if (!this.#memory.disposed) return this.#memory;
    throw new DisposedError(`${doing}: cannot use this ${describe(this)}, because it or its owner was disposed.`);
  }

  /** The part of this buffer that `other` is copied to or from. */
  #rangeFor(
    doing: "write" | "read",
    other: CopyOperand,
    options: OffsetOptions | undefined,
  ): [Memory, TransferOptions | undefined] {
    const { offset = 0, stream, signal } = checkOptions(doing, options, ["offset", "stream", "signal"]);
    const own = { type: this.#type, ordinary: false, value: this };
    if (doing === "write") checkSameType(doing, own, typed(doing, "source", other));
    else checkSameType(doing, typed(doing, "target", other), own);
    const memory = this.live(doing);
    const size = elementSize(this.#type);
    const start = offset === 0 ? 0 : checkInteger(`${doing}: offset`, offset) * size;
    const end = start + other.length * size;
    if (end > memory.byteLength) {
      throw new RangeError(
        `${doing}: ${other.length} elements at offset ${offset} do not fit in ${describe(this)} of length ${this.length}.`,
      );
    }
    return [end - start === memory.byteLength ? memory : memory.slice(start, end), options && { stream, signal }];
  }

  get [Symbol.toStringTag](): string {
    return `${NAMES[this.#memory.kind]}<${this.#type}>`;
  }

  /** @internal What `console.log` shows. Never the contents, since reading those would wait for the GPU. */
  protected summary(): object {
    const { byteLength, context, address } = this.#memory;
    return { byteLength, device: context.device.ordinal, address: `0x${address.toString(16)}` };
  }

  [inspect.custom](_depth: number, options: object): string {
    const details = this.disposed ? "<disposed>" : inspect(this.summary(), { ...options, breakLength: Infinity });
    return `${this[Symbol.toStringTag]}(${this.length}) ${details}`;
  }
}
