import type { Readable } from "node:stream";
import { inspect } from "node:util";
import {
  type AllocateOptions,
  allocate,
  type Context,
  download,
  downloadAsync,
  type ElementType,
  elementSize,
  type FileOptions,
  type FromStreamOptions,
  type HostData,
  Memory,
  type MemoryKind,
  type MemoryOfKind,
  memcpy,
  memcpyAsync,
  memoryFromFile,
  memoryFromFileSync,
  memoryFromStream,
  memoryOf,
  memoryToFile,
  memoryToFileSync,
  memoryToStream,
  memset,
  type NewArrayOf,
  type OpenOptions,
  type SaveOptions,
  type ScalarOf,
  type Stream,
  type StreamSource,
  type TransferOptions,
  type WaitOptions,
} from "cuda-safe";
import {
  checkInteger,
  checkOptions,
  describe,
  NOT_POSTABLE,
  openMemory,
  parseElementType,
  recordedHalfType,
  refuseElementAccess,
  rejectInsteadOfThrow,
  shareMemory,
  transferMemory,
} from "cuda-safe/extension";
import {
  type BufferClass,
  type BufferOfKind,
  CLASS_NAMES,
  type OptionsFor,
  type Rows,
  wrap,
  wrapRows,
} from "./buffer-kind.js";
import type { BufferLabel, BufferTicket } from "./buffer-ticket.js";
import { byteCount, checkElementAligned } from "./element-count.js";
import { type HostArray, type TypeOfArray, typeOfArray, type Values } from "./host-array.js";
import { type FromOptions, parseFrom, parseFromBytes, upload, uploadSync, zeroed } from "./initial-contents.js";
import {
  type BufferLike,
  type CopyArgument,
  type CopyOperand,
  checkOperand,
  disposedError,
  matchTypes,
  resolveOperand,
} from "./operand.js";

export interface OffsetOptions extends TransferOptions {
  /** Where the copy starts in this buffer, in elements. Its length is the other operand's. */
  offset?: number;
}

const OFFSET_OPTIONS = ["offset", "stream", "context", "signal"];

/** What `DeviceBuffer`, `PinnedBuffer` and `ManagedBuffer` have in common. Lengths and offsets count elements. */
export abstract class TypedBuffer<K extends MemoryKind = MemoryKind, T extends ElementType = ElementType>
  implements Disposable
{
  /** @internal */
  readonly notPostable = NOT_POSTABLE;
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
    return wrap(this.kind, zeroed(this.kind, byteCount("alloc: the length", type, length), options), type);
  }

  /** A buffer with unspecified contents, which may be an earlier buffer's. */
  static allocUnsafe<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    length: number,
    options?: OptionsFor<K, AllocateOptions>,
  ): BufferOfKind<K, T> {
    const bytes = byteCount("allocUnsafe: the length", type, length);
    return wrap(this.kind, allocate(this.kind, bytes, options as AllocateOptions), type);
  }

  /**
   * A copy of a typed array. If it is over 1 MiB, leave it unchanged until the promise settles. The bits from `encode`,
   * `toArray` or `view` make an `f16` or `bf16` buffer, which TypeScript knows only if the type is named.
   */
  static from<K extends MemoryKind, A extends HostArray>(
    this: BufferClass<K>,
    array: A,
    options?: OptionsFor<K, FromOptions>,
  ): Promise<BufferOfKind<K, TypeOfArray<A>>>;
  /** A copy of another buffer. */
  static from<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    buffer: BufferLike<T>,
    options?: OptionsFor<K, FromOptions>,
  ): Promise<BufferOfKind<K, T>>;
  /**
   * `values` converted to `type`. Integers must fit. The bits from `encode`, `toArray` or `view` count as their values.
   * Any other `Uint16Array` is refused for `f16` and `bf16`: see `fromBytes`.
   */
  static from<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    values: Values<NoInfer<T>>,
    options?: OptionsFor<K, FromOptions>,
  ): Promise<BufferOfKind<K, T>>;
  static from(this: BufferClass<MemoryKind>, ...args: unknown[]): Promise<unknown> {
    return rejectInsteadOfThrow(() => upload(this.kind, parseFrom(this.kind, args)));
  }

  /** The blocking form of `from`. */
  static fromSync<K extends MemoryKind, A extends HostArray>(
    this: BufferClass<K>,
    array: A,
    options?: OptionsFor<K, AllocateOptions>,
  ): BufferOfKind<K, TypeOfArray<A>>;
  static fromSync<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    buffer: BufferLike<T>,
    options?: OptionsFor<K, AllocateOptions>,
  ): BufferOfKind<K, T>;
  static fromSync<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    values: Values<NoInfer<T>>,
    options?: OptionsFor<K, AllocateOptions>,
  ): BufferOfKind<K, T>;
  static fromSync(this: BufferClass<MemoryKind>, ...args: unknown[]): unknown {
    return uploadSync(this.kind, parseFrom(this.kind, args));
  }

  /** A copy of raw little-endian elements, at any alignment. Over 1 MiB, leave `bytes` unchanged until this settles. */
  static fromBytes<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    bytes: HostData,
    options?: OptionsFor<K, FromOptions>,
  ): Promise<BufferOfKind<K, T>> {
    const start = () => upload(this.kind, parseFromBytes(this.kind, type, bytes, options));
    return rejectInsteadOfThrow(start) as Promise<BufferOfKind<K, T>>;
  }

  /** The blocking form of `fromBytes`. */
  static fromBytesSync<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    bytes: HostData,
    options?: OptionsFor<K, AllocateOptions>,
  ): BufferOfKind<K, T> {
    return uploadSync(this.kind, parseFromBytes(this.kind, type, bytes, options)) as BufferOfKind<K, T>;
  }

  /** The contents of a file of raw little-endian elements. Host memory stays small, whatever its size. */
  static fromFile<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    path: string | URL,
    options?: OptionsFor<K, FileOptions>,
  ): Promise<BufferOfKind<K, T>> {
    const loading = memoryFromFile(this.kind, type, path, options as FileOptions);
    return loading.then((memory) => wrap(this.kind, memory, type));
  }

  /** The blocking form of `fromFile`. */
  static fromFileSync<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    path: string | URL,
    options?: OptionsFor<K, FileOptions>,
  ): BufferOfKind<K, T> {
    return wrap(this.kind, memoryFromFileSync(this.kind, type, path, options as FileOptions), type);
  }

  /** The raw little-endian elements of a stream, whose chunks may have any size. Host memory stays small. */
  static fromStream<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    type: T,
    source: StreamSource,
    options?: OptionsFor<K, FromStreamOptions>,
  ): Promise<BufferOfKind<K, T>> {
    const loading = memoryFromStream(this.kind, type, source, options as FromStreamOptions);
    return loading.then((memory) => wrap(this.kind, memory, type));
  }

  /** A typed buffer that borrows untyped memory. Disposing it frees nothing; disposing the memory invalidates it. */
  static over<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    memory: MemoryOfKind<NoInfer<K>>,
    type: T,
  ): BufferOfKind<K, T> {
    if (!(memory instanceof Memory) || memory.kind !== this.kind) {
      throw new TypeError(
        `${CLASS_NAMES[this.kind]}.over: expected ${this.kind} memory from cuda-safe, but got ${describe(memory)}.`,
      );
    }
    checkElementAligned("over", memory, type);
    return wrap(this.kind, memory.slice(), type);
  }

  /** The buffer that a ticket from `share()` or `transfer()` stands for. A ticket opens once, on any thread. */
  static open<K extends MemoryKind, T extends ElementType>(
    this: BufferClass<K>,
    ticket: BufferTicket<NoInfer<K>, T>,
    options?: OpenOptions,
  ): BufferOfKind<K, T> {
    const { memory, label, details } = openMemory<BufferLabel<K, T>, Rows | undefined>(
      CLASS_NAMES[this.kind],
      ticket,
      options,
    );
    return details
      ? (wrapRows(memory, label.type, details) as BufferOfKind<K, T>)
      : wrap(this.kind, memory, label.type);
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

  /** Whether its memory was shared with other threads, which makes it read-only for good. */
  get shared(): boolean {
    return this.#memory.shared;
  }

  /** Never waits for the GPU and never throws. Work that is already queued is not affected. */
  dispose(): void {
    this.#memory.dispose();
  }

  [Symbol.dispose](): void {
    this.#memory.dispose();
  }

  /** Borrows the elements from `start` up to `end`. Disposing it frees nothing; disposing its owner invalidates it. */
  subarray(start = 0, end: number = this.length): BufferOfKind<K, T> {
    const memory = this.live("subarray");
    checkInteger("subarray: end", end, checkInteger("subarray: start", start, 0, this.length), this.length);
    const size = elementSize(this.#type);
    return wrap(this.kind, memory.slice(start * size, end * size), this.#type);
  }

  /** The same bytes as another type, borrowed like a subarray. */
  reinterpret<Other extends ElementType>(type: Other): BufferOfKind<K, Other> {
    checkElementAligned("reinterpret", this.live("reinterpret"), type);
    return wrap(this.kind, this.#memory.slice(), type);
  }

  /** Throws unless it has this type, and tells TypeScript that it has. */
  expect<Expected extends ElementType>(type: Expected): BufferOfKind<K, Expected> {
    if (parseElementType(type) === this.#type) return this as unknown as BufferOfKind<K, Expected>;
    throw new TypeError(
      `expect: this is a ${describe(this)}, not ${type}. For the same bytes, use reinterpret("${type}").`,
    );
  }

  /** Queues the setting of every element, and returns at once. */
  fill(value: ScalarOf<T>, options?: Omit<TransferOptions, "signal">): this {
    const { stream, context } = checkOptions("fill", options, ["stream", "context"]);
    memset(this.live("fill"), value, { type: this.#type, stream, context });
    return this;
  }

  /** Copies all of `source` into this buffer. Leave an array of over 1 MiB unchanged until the promise settles. */
  write(source: CopyArgument<T>, options?: OffsetOptions): Promise<void> {
    return rejectInsteadOfThrow(() => {
      const other = resolveOperand(source);
      const [range, transfer] = this.#rangeFor("write", other, options);
      return memcpyAsync(range, other, transfer);
    });
  }

  /** The blocking form of `write`. */
  writeSync(source: CopyArgument<T>, options?: OffsetOptions): void {
    const other = resolveOperand(source);
    const [range, transfer] = this.#rangeFor("write", other, options);
    memcpy(range, other, transfer);
  }

  /** Fills all of `target` from this buffer. Do not use a target array until the promise settles. */
  read(target: CopyArgument<T>, options?: OffsetOptions): Promise<void> {
    return rejectInsteadOfThrow(() => {
      const other = resolveOperand(target);
      return memcpyAsync(other, ...this.#rangeFor("read", other, options));
    });
  }

  /** The blocking form of `read`. */
  readSync(target: CopyArgument<T>, options?: OffsetOptions): void {
    const other = resolveOperand(target);
    memcpy(other, ...this.#rangeFor("read", other, options));
  }

  /** A copy in a new typed array. For `f16` and `bf16` that holds bits: see `decode`. */
  toArray(options?: TransferOptions): Promise<NewArrayOf<T>> {
    return rejectInsteadOfThrow(() => downloadAsync(this.live("toArray"), this.#type, options));
  }

  /** The blocking form of `toArray`. */
  toArraySync(options?: TransferOptions): NewArrayOf<T> {
    return download(this.live("toArray"), this.#type, options);
  }

  /** Saves the raw elements as they are at this call. The file appears whole or not at all. */
  toFile(path: string | URL, options?: SaveOptions): Promise<void> {
    return rejectInsteadOfThrow(() => memoryToFile(this.live("toFile"), path, options));
  }

  /** The blocking form of `toFile`. */
  toFileSync(path: string | URL, options?: SaveOptions): void {
    memoryToFileSync(this.live("toFile"), path, options);
  }

  /** A stream of the raw elements as they are at this call. Read it to its end, or destroy it. */
  toStream(options?: SaveOptions): Readable {
    return memoryToStream(this.live("toStream"), options);
  }

  /**
   * A ticket for one receiver, with no copy. The whole allocation is read-only from this call on, and stays until
   * every holder has disposed it and every ticket is opened or revoked.
   */
  share(options?: WaitOptions): Promise<BufferTicket<K, T>> {
    return rejectInsteadOfThrow(() => shareMemory(this.live("share"), this.ticketContents(), options));
  }

  /** A ticket that moves the memory to its receiver, with no copy. This buffer is disposed from this call on. */
  transfer(options?: WaitOptions): Promise<BufferTicket<K, T>> {
    return rejectInsteadOfThrow(() => transferMemory(this.live("transfer"), this.ticketContents(), options));
  }

  /** @internal */
  protected ticketContents(): { label: BufferLabel<K, T>; details?: Rows } {
    return { label: { class: CLASS_NAMES[this.kind], type: this.#type, length: this.length } };
  }

  /** @internal */
  protected live(doing: string): MemoryOfKind<K> {
    if (!this.#memory.disposed) return this.#memory;
    throw disposedError(doing, this);
  }

  /** The fast path's condition: this is live, and `other` is an array of the same type and length. */
  #matches(other: CopyOperand): boolean {
    const memory = this.#memory;
    if (typeOfArray(other) !== this.#type || memory.disposed) return false;
    if (this.#type === "u16" && recordedHalfType(other)) return false;
    return memory.byteLength > 0 && other.length * elementSize(this.#type) === memory.byteLength;
  }

  /** The part of this buffer that `other` is copied to or from. */
  #rangeFor(
    doing: "write" | "read",
    other: CopyOperand,
    options: OffsetOptions | undefined,
  ): [Memory, TransferOptions | undefined] {
    if (options === undefined && this.#matches(other)) return [this.#memory, undefined];
    const { offset = 0, stream, context, signal } = checkOptions(doing, options, OFFSET_OPTIONS);
    const own = { type: this.#type, isArray: false, value: this };
    if (doing === "write") matchTypes(doing, own, checkOperand(doing, "source", other));
    else matchTypes(doing, checkOperand(doing, "target", other), own);
    const memory = this.live(doing);
    const size = elementSize(this.#type);
    const start = checkInteger(doing === "write" ? "write: offset" : "read: offset", offset) * size;
    const end = start + other.length * size;
    if (end > memory.byteLength) {
      throw new RangeError(
        `${doing}: ${other.length} elements at offset ${offset} do not fit in ${describe(this)} of length ${this.length}.`,
      );
    }
    return [
      end - start === memory.byteLength ? memory : memory.slice(start, end),
      stream === undefined && context === undefined && signal === undefined ? undefined : { stream, context, signal },
    ];
  }

  get [Symbol.toStringTag](): string {
    return `${CLASS_NAMES[this.#memory.kind]}<${this.#type}>`;
  }

  /** @internal What `console.log` shows. Never the contents, since reading those would wait for the GPU. */
  protected summary(): object {
    const { byteLength, context, address } = this.#memory;
    const place = { byteLength, device: context.device.ordinal, address: `0x${address.toString(16)}` };
    return this.shared ? { ...place, shared: true } : place;
  }

  /** @internal */
  [inspect.custom](depth: number | null, options: object): string {
    const name = `${this[Symbol.toStringTag]}(${this.length})`;
    if (this.disposed) return `${name} <disposed>`;
    if (depth !== null && depth < 0) return name;
    return `${name} ${inspect(this.summary(), { ...options, breakLength: Infinity, compact: 3 })}`;
  }
}

refuseElementAccess(
  TypedBuffer.prototype,
  (doing, buffer) =>
    new TypeError(
      `Cannot ${doing} a ${describe(buffer)}, which is not an array. Read it with \`await buffer.toArray()\`, ` +
        "and change it with write() or fill().",
    ),
);
