import { inspect } from "node:util";
import {
  type BufferOf,
  type Context,
  DeviceBuffer,
  type DeviceMemory,
  DisposedError,
  type ElementType,
  ManagedBuffer,
  type Memory,
  memset,
  type OpenOptions,
  PinnedBuffer,
  type Stream,
  TypedBuffer,
  type WaitOptions,
} from "cuda-memory";
import {
  bufferOf,
  checkOptions,
  checkWritable,
  describe,
  rejectInsteadOfThrow,
  resolveBuffer,
  writeCount,
} from "cuda-safe/extension";
import { isContiguous, spanOf, viewLayout } from "../formula/layout.js";
import { type Layout, type Place, VECTOR_BYTES } from "../formula/node.js";
import { reshapeLayout, resolveShape } from "../formula/reshape.js";
import { filled } from "../formula/sources.js";
import type { Selection } from "../formula/views.js";
import { arrayIn, evaluate, refresh, type StoredArray } from "../run/evaluate.js";
import { clearMarkInCapture, expectMark } from "../run/marks.js";
import { put } from "../run/put.js";
import type { ReadOptions } from "../run/read.js";
import { allocateAt, chooseSite, namedPlace, type PlaceOptions, placeIn } from "../run/site.js";
import { openArray, shareArray, type TensorTicket, transferArray } from "../run/tickets.js";
import { assign } from "../run/write.js";
import { type BufferType, checkType, type DataType, type Scalar, TYPES } from "../types/data-type.js";
import { fitScalar, typeOfScalar } from "../types/scalar.js";
import { checkShape, type Shape, showShape, sizeOf } from "../types/shape.js";
import { Expr, type Indices, type OneAxisOptions, operandOf, placeInOptions, setTensorMaker } from "./expr.js";
import { type HostValues, readHostValues, type TypeOfData } from "./host-values.js";

export interface TensorOptions<T extends DataType = DataType> extends PlaceOptions {
  type?: T | undefined;
}

export interface FromOptions<T extends DataType = DataType> extends TensorOptions<T>, ReadOptions {
  /** The default is the shape of the nesting. One length may be -1. */
  shape?: Shape | number | undefined;
}

export type PutOptions = OneAxisOptions & PlaceOptions;

/** An owner frees its memory. A view is never disposed, and a broadcast view also refuses writes. */
type Role = "owner" | "view" | "broadcast";

const BUFFER_CLASSES = { device: DeviceBuffer, pinned: PinnedBuffer, managed: ManagedBuffer };

/** An array in memory that the GPU can reach. It is a formula for the values that it has when it is used. */
export class Tensor<T extends DataType = DataType> extends Expr<T> implements Disposable {
  /** @internal */
  declare node: StoredArray;
  readonly #role: Role;
  #buffer: DeviceBuffer | undefined = undefined;

  /** @internal */
  constructor(array: StoredArray, role: Role) {
    super(array);
    this.#role = role;
  }

  /** A copy of a number, nested arrays or a typed array. If that is over 1 MiB, leave it unchanged until this settles. */
  static from<T extends DataType>(values: HostValues, options: FromOptions<T> & { type: T }): Promise<Tensor<T>>;
  static from<V extends HostValues>(values: V, options?: FromOptions<never>): Promise<Tensor<TypeOfData<V>>>;
  static from(values: HostValues, options?: FromOptions): Promise<Tensor>;
  static from(values: HostValues, options?: FromOptions): Promise<Tensor> {
    return rejectInsteadOfThrow(() => {
      const { type, array, placement, adopt } = planUpload(values, options);
      return DeviceBuffer.from(type, array, placement).then(adopt);
    });
  }

  /** The blocking form of `from`. */
  static fromSync<T extends DataType>(values: HostValues, options: FromOptions<T> & { type: T }): Tensor<T>;
  static fromSync<V extends HostValues>(values: V, options?: FromOptions<never>): Tensor<TypeOfData<V>>;
  static fromSync(values: HostValues, options?: FromOptions): Tensor;
  static fromSync(values: HostValues, options?: FromOptions): Tensor {
    const { type, array, placement, adopt } = planUpload(values, options);
    return adopt(DeviceBuffer.fromSync(type, array, placement));
  }

  /** A tensor with unspecified contents, which may be an earlier tensor's. */
  static empty<T extends DataType = "f32">(shape: Shape | number, options?: TensorOptions<T>): Tensor<NoInfer<T>> {
    return create("empty", shape, options, clearMarkInCapture);
  }

  static zeros<T extends DataType = "f32">(shape: Shape | number, options?: TensorOptions<T>): Tensor<NoInfer<T>> {
    return create("zeros", shape, options, (memory, stream) => memset(memory, 0, { stream }));
  }

  static ones<T extends DataType = "f32">(shape: Shape | number, options?: TensorOptions<T>): Tensor<NoInfer<T>> {
    return full("ones", shape, 1, options) as Tensor<T>;
  }

  static full<T extends DataType>(
    shape: Shape | number,
    value: Scalar,
    options: TensorOptions<T> & { type: T },
  ): Tensor<T>;
  static full<V extends Scalar>(shape: Shape | number, value: V, options?: TensorOptions<never>): Tensor<TypeOfData<V>>;
  static full(shape: Shape | number, value: Scalar, options?: TensorOptions): Tensor;
  static full(shape: Shape | number, value: Scalar, options?: TensorOptions): Tensor {
    return full("full", shape, value, options);
  }

  /** A tensor that borrows a buffer, with no copy. `type` can make a `u8` buffer `bool`, or pairs of floats complex. */
  static over<T extends ElementType>(buffer: BufferOf<T>, shape?: Shape | number): Tensor<T>;
  static over<T extends DataType>(
    buffer: BufferOf<BufferType<T>>,
    shape: Shape | number,
    options: { type: T },
  ): Tensor<T>;
  static over(given: BufferOf, shape: Shape | number = -1, options?: { type?: DataType }): Tensor {
    const named = checkOptions("Tensor.over", options, ["type"]).type;
    const buffer = resolveBuffer(given);
    if (!(buffer instanceof TypedBuffer))
      throw new TypeError(`Tensor.over: expected a buffer, but got ${describe(given)}.`);
    const type = checkType("Tensor.over", named ?? buffer.type);
    const { bytes, buffer: needed } = TYPES[type];
    if (needed !== buffer.type)
      throw new TypeError(`Tensor.over: a tensor of ${type} needs a buffer of ${needed}, but got ${describe(buffer)}.`);
    if (buffer.byteLength % bytes !== 0 || buffer.address % BigInt(bytes) !== 0n)
      throw new RangeError(`Tensor.over: a tensor of ${type} needs whole pairs that are aligned to ${bytes} bytes.`);
    const size = buffer.byteLength / bytes;
    const resolved = resolveShape("Tensor.over", shape, size, [size]);
    const [place, misalignment] = [placeIn(buffer.context, buffer.stream), Number(buffer.address) % VECTOR_BYTES];
    expectMark(buffer.memory);
    return ownerOf(arrayIn(buffer.memory.slice(), type, resolved, place, misalignment));
  }

  /** The tensor that a ticket from `share()` or `transfer()` stands for. A ticket opens once, on any thread. */
  static open<T extends DataType>(ticket: TensorTicket<T>, options?: OpenOptions): Tensor<T> {
    return ownerOf(openArray(ticket, options));
  }

  /** @internal */
  override current(doing: string): StoredArray {
    const { memory, version } = this.node.detail;
    if (memory.disposed)
      throw new DisposedError(`${doing}: cannot use this ${this}, because it or its owner was ${memory.disposal}.`);
    if (writeCount(memory) !== version) this.node = refresh(this.node);
    return this.node;
  }

  override expect<U extends DataType>(type: U): Tensor<U> {
    return super.expect(type) as Tensor<U>;
  }

  /** For each axis, how many elements lie between one index and the next. */
  get strides(): readonly number[] {
    return Object.freeze(this.node.detail.strides);
  }

  /** Where the element with all indices 0 is in `buffer`. It is 0 unless a stride is negative. */
  get offset(): number {
    const { shape, detail } = this.node;
    return detail.offset - spanOf(shape, detail)[0];
  }

  /** Whether its elements follow each other in row-major order. */
  get contiguous(): boolean {
    return isContiguous(this.node.shape, this.node.detail);
  }

  /** The memory from its lowest element to its highest, borrowed. */
  get buffer(): DeviceBuffer<BufferType<T>> {
    if (this.#buffer === undefined || this.#buffer.disposed || this.disposed) {
      const { shape, detail, type } = this.current("buffer");
      const [start, end] = spanOf(shape, detail).map((position) => position * TYPES[type].bytes);
      expectMark(detail.memory);
      const Class = BUFFER_CLASSES[detail.memory.kind] as typeof DeviceBuffer;
      this.#buffer = Class.over(detail.memory.slice(start, end) as DeviceMemory, TYPES[type].buffer);
    }
    return this.#buffer as DeviceBuffer<BufferType<T>>;
  }

  /** A contiguous tensor can be passed wherever its buffer can. */
  override get [bufferOf](): DeviceBuffer<BufferType<T>> {
    if (this.contiguous) return this.buffer;
    throw new TypeError(
      `This ${this} has the strides ${showShape(this.strides)}, so it cannot stand for a buffer. Pass a contiguous copy ` +
        "from eval(), or its buffer and strides.",
    );
  }

  get context(): Context {
    return this.node.detail.memory.context;
  }

  /** @internal */
  override select(doing: string, { shape, view, broadcasts }: Selection): this {
    const layout = viewLayout(this.node.detail, shape, view);
    return this.#borrow(doing, shape, layout, broadcasts === true) as this;
  }

  #borrow(doing: string, shape: Shape, layout: Layout, broadcasts: boolean): Tensor<T> {
    return new Tensor(
      refresh(this.current(doing), shape, layout),
      broadcasts || this.#role === "broadcast" ? "broadcast" : "view",
    );
  }

  /** As `reshape`, but a view. It throws if no strides give that shape. */
  view(shape: Shape | number): Tensor<T> {
    const resolved = resolveShape("view", shape, this.size, this.shape);
    const layout = reshapeLayout(this.shape, this.node.detail, resolved);
    if (layout) return this.#borrow("view", resolved, layout, false);
    throw new RangeError(
      `view: the shape ${showShape(this.shape)} with the strides ${showShape(this.strides)} has no view of the shape ` +
        `${showShape(resolved)}. Use reshape(), or eval() it first.`,
    );
  }

  /** Queues the writing of `value`, which is broadcast, and counts as computed first however the two overlap. */
  assign(value: Expr | Scalar, options?: PlaceOptions): this {
    const named = placeInOptions("assign", options);
    assign("assign", this.#target("assign"), operandOf(value, "assign"), named);
    return this;
  }

  /** The inverse of `take`: it writes `values` to the slices at `indices`. Among repeated indices, the last wins. */
  put(indices: Indices, values: Expr | Scalar, options?: PutOptions): this {
    return this.#put("put", indices, values, options);
  }

  /** As `put`, but it adds, once for each occurrence of an index. Floats are added in no fixed order. */
  putAdd(indices: Indices, values: Expr | Scalar, options?: PutOptions): this {
    return this.#put("putAdd", indices, values, options);
  }

  #put(doing: "put" | "putAdd", indices: unknown, values: unknown, given: PutOptions | undefined): this {
    const { axis = 0, ...options } = checkOptions(doing, given, ["axis", "stream", "context"]);
    put(
      doing,
      this.#target(doing),
      operandOf(indices, doing),
      operandOf(values, doing),
      axis,
      namedPlace(doing, options),
    );
    return this;
  }

  #target(doing: string): StoredArray {
    if (this.#role === "broadcast") {
      throw new TypeError(
        `${doing}: a view from broadcastTo refuses writes, since its elements share memory. eval() it first.`,
      );
    }
    const target = this.current(doing);
    checkWritable(doing, target.detail.memory);
    return target;
  }

  /**
   * A ticket for one receiver, with no copy. The whole allocation is read-only from this call on, and stays until
   * every holder has disposed it and every ticket is opened or revoked.
   */
  override share(options?: WaitOptions): Promise<TensorTicket<T>> {
    return rejectInsteadOfThrow(() => shareArray<T>(this.current("share"), options));
  }

  /** A ticket that moves the memory to its receiver, with no copy. This tensor is disposed from this call on. */
  override transfer(options?: WaitOptions): Promise<TensorTicket<T>> {
    return rejectInsteadOfThrow(() => {
      if (this.#role === "owner") return transferArray<T>(this.current("transfer"), options);
      throw new TypeError("transfer: a view only borrows its memory. Transfer its owner or its eval(), or share() it.");
    });
  }

  /** Whether its memory was shared with other threads, which makes it read-only for good. */
  get shared(): boolean {
    return this.node.detail.memory.shared;
  }

  /** Whether this, or what it borrows from, has been disposed. */
  get disposed(): boolean {
    return this.node.detail.memory.disposed;
  }

  /** Never waits for the GPU and never throws. Work that is already queued is not affected. For a view it does nothing. */
  dispose(): void {
    if (this.#role === "owner") this.node.detail.memory.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  override get [Symbol.toStringTag](): string {
    return `Tensor<${this.type}>`;
  }

  /** @internal */
  override [inspect.custom](): string {
    return `${this} ${this.disposed ? "<disposed>" : `on device ${this.node.place?.device}${this.shared ? ", shared" : ""}`}`;
  }
}

export const ownerOf = <T extends DataType>(array: StoredArray): Tensor<T> => new Tensor(array, "owner");

setTensorMaker(ownerOf);

function planUpload(values: unknown, given: FromOptions | undefined) {
  const options = checkOptions("Tensor.from", given, ["shape", "type", "context", "stream", "signal"]);
  const { place } = chooseSite("Tensor.from", undefined, namedPlace("Tensor.from", options));
  const { type, shape, array } = readHostValues(values, options.shape, options.type);
  return {
    type: TYPES[type].buffer,
    array,
    placement: { context: place.context, stream: place.stream, signal: options.signal },
    adopt: ({ memory }: DeviceBuffer): Tensor => ownerOf(arrayIn(memory, type, shape, place)),
  };
}

function checkFactory(
  doing: string,
  shape: unknown,
  given: TensorOptions | undefined,
  otherwise: DataType,
): [DataType, Shape, Place | undefined] {
  const options = checkOptions(doing, given, ["type", "context", "stream"]);
  return [checkType(doing, options.type ?? otherwise), checkShape(doing, shape), namedPlace(doing, options)];
}

function create<T extends DataType>(
  doing: string,
  given: unknown,
  options: TensorOptions | undefined,
  fill: (memory: Memory, stream: Stream | undefined) => void,
): Tensor<T> {
  const [type, shape, named] = checkFactory(doing, given, options, "f32");
  const { place, stream } = chooseSite(doing, undefined, named);
  const memory = allocateAt(place, sizeOf(shape) * TYPES[type].bytes);
  try {
    expectMark(memory);
    fill(memory, stream);
  } catch (error) {
    memory.dispose();
    throw error;
  }
  return ownerOf(arrayIn(memory, type, shape, place));
}

function full(doing: string, given: unknown, value: unknown, options: TensorOptions | undefined): Tensor {
  const [type, shape, named] = checkFactory(doing, given, options, typeOfScalar(doing, value));
  const fitted = fitScalar(doing, value, type);
  if (typeof fitted === "object") return ownerOf(evaluate(doing, filled(fitted, type, shape, undefined), named));
  const element = typeof fitted === "boolean" ? Number(fitted) : fitted;
  return create(doing, shape, { ...options, type }, (memory, stream) =>
    memset(memory, element, { type: TYPES[type].buffer, stream }),
  );
}
