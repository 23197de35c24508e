import { inspect } from "node:util";
import { bufferOf, checkOptions, describe, NOT_POSTABLE, rejectInsteadOfThrow } from "cuda-safe/extension";
import { isNode, type Node, type Place } from "../formula/node.js";
import { reshape, resolveShape } from "../formula/reshape.js";
import * as views from "../formula/views.js";
import { astype, clip, type GeluOptions, gelu, type Operand } from "../operations/elementwise.js";
import { take, takeAlong } from "../operations/indexing.js";
import {
  keepEdges,
  type PadOptions,
  type PadWidths,
  pad,
  repeat,
  roll,
  tile,
  triangle,
  type WindowOptions,
  windows,
} from "../operations/rearranging.js";
import { type AxisOptions, logSoftmax, softmax } from "../operations/reductions.js";
import { evaluate, type StoredArray } from "../run/evaluate.js";
import { Job } from "../run/job.js";
import { type ReadOptions, read, readSync } from "../run/read.js";
import { namedPlace, type PlaceOptions } from "../run/site.js";
import { checkType, type DataType, type Scalar } from "../types/data-type.js";
import type { FloatOf, FloatType, IntegerType, Promote } from "../types/result-types.js";
import { checkShape, type Shape, showShape } from "../types/shape.js";
import type { CountingMethods } from "./counting-methods.js";
import type { ElementwiseMethods } from "./elementwise-methods.js";
import { type FormatOptions, planFormat } from "./format.js";
import { elementAt, type ItemOf, type NestedOf, toNested, type ValuesOf } from "./host-results.js";
import type { ProductMethods } from "./product-methods.js";
import type { ReductionMethods } from "./reduction-methods.js";
import type { ScanMethods } from "./scan-methods.js";
import type { SortingMethods } from "./sorting-methods.js";
import type { Tensor } from "./tensor.js";

/** Whole numbers that index an axis. Negative ones count from the end. */
export type Indices = Expr<IntegerType> | number | bigint;

export interface OneAxisOptions {
  /** The default is 0. */
  axis?: number | undefined;
}

export function axisIn(doing: string, options: AxisOptions | undefined): unknown {
  const { axis = 0 } = checkOptions(doing, options, ["axis"]);
  return axis;
}

export function placeInOptions(doing: string, options: PlaceOptions | undefined): Place | undefined {
  return options === undefined ? undefined : namedPlace(doing, checkOptions(doing, options, ["stream", "context"]));
}

const noMemory = (expr: object) => new TypeError(`${expr} is a formula, which has no memory. eval() it first.`);

let ownerOf: (array: StoredArray) => Tensor;

/** `Tensor` extends `Expr`, so it says here how one is made. */
export function setTensorMaker(make: typeof ownerOf): void {
  ownerOf = make;
}

export interface Expr<T extends DataType = DataType>
  extends ElementwiseMethods<T>,
    ReductionMethods<T>,
    SortingMethods<T>,
    ScanMethods<T>,
    CountingMethods<T>,
    ProductMethods<T> {}

/** An immutable formula for an array. It owns nothing, and runs nothing until it is evaluated, assigned or read. */
// biome-ignore lint/suspicious/noUnsafeDeclarationMerging: methods.ts adds those methods.
export class Expr<T extends DataType = DataType> {
  /** @internal */
  readonly notPostable = NOT_POSTABLE;
  /** @internal */
  node: Node;

  /** @internal */
  constructor(node: Node) {
    if (!isNode(node)) throw new TypeError("Make a tensor with Tensor.from(), Tensor.zeros() or eval(), not with new.");
    this.node = node;
  }

  /** @internal The formula for the values that it has now. */
  current(_doing: string): Node {
    return this.node;
  }

  get type(): T {
    return this.node.type as T;
  }

  get shape(): Shape {
    return Object.freeze(this.node.shape);
  }

  /** The number of elements. */
  get size(): number {
    return this.node.size;
  }

  /** Throws unless it has this type, and tells TypeScript that it has. */
  expect<U extends DataType>(type: U): Expr<U> {
    if (checkType("expect", type) === this.type) return this as Expr as Expr<U>;
    throw new TypeError(`expect: this is ${this}, not ${type}. To convert it, use astype("${type}").`);
  }

  /** Queues the formula, and returns a new contiguous tensor at once. The first run of a formula blocks while it compiles. */
  eval(options?: PlaceOptions): Tensor<T> {
    const named = placeInOptions("eval", options);
    return ownerOf(evaluate("eval", this.current("eval"), named)) as Tensor<T>;
  }

  /** Compiles what `eval` needs, off the main thread, and runs nothing. */
  prepare(options?: PlaceOptions): Promise<void> {
    return rejectInsteadOfThrow(() => {
      const named = placeInOptions("prepare", options);
      return new Job("prepare", [this.current("prepare")], undefined, named).program.compile();
    });
  }

  /** The values in row-major order: `f32` for 16-bit floats, 0 and 1 for `bool`, and pairs for complex types. */
  toArray(options?: ReadOptions): Promise<ValuesOf<T>> {
    return rejectInsteadOfThrow(() => read("toArray", this.current("toArray"), options)) as Promise<ValuesOf<T>>;
  }

  /** The blocking form of `toArray`. */
  toArraySync(options?: PlaceOptions): ValuesOf<T> {
    return readSync("toArraySync", this.current("toArraySync"), options) as ValuesOf<T>;
  }

  /** The values as nested arrays. */
  toList(options?: ReadOptions): Promise<NestedOf<T>> {
    const reading = rejectInsteadOfThrow(() => read("toList", this.current("toList"), options));
    return reading.then((values) => toNested(this.type, this.shape, values) as NestedOf<T>);
  }

  /** The blocking form of `toList`. */
  toListSync(options?: PlaceOptions): NestedOf<T> {
    return toNested(this.type, this.shape, readSync("toListSync", this.current("toListSync"), options)) as NestedOf<T>;
  }

  /** Its one element. */
  item(options?: ReadOptions): Promise<ItemOf<T>> {
    const reading = rejectInsteadOfThrow(() => read("item", this.#single("item"), options));
    return reading.then((values) => elementAt(this.type, values, 0) as ItemOf<T>);
  }

  /** The blocking form of `item`. */
  itemSync(options?: PlaceOptions): ItemOf<T> {
    return elementAt(this.type, readSync("itemSync", this.#single("itemSync"), options), 0) as ItemOf<T>;
  }

  #single(doing: string): Node {
    if (this.size === 1) return this.current(doing);
    throw new RangeError(
      `${doing}: the shape ${showShape(this.shape)} has ${this.size} elements, not 1. Pick one with at(), or use toArray().`,
    );
  }

  /** The values as text, as NumPy prints them. Of a large array it reads only what it shows. */
  format(options?: FormatOptions): Promise<string> {
    return rejectInsteadOfThrow(() => {
      const { edges, reading, text } = planFormat(this.shape, options);
      return read("format", keepEdges(this.current("format"), edges), reading).then((values) =>
        text(this.type, values),
      );
    });
  }

  /** The blocking form of `format`. */
  formatSync(options?: Omit<FormatOptions, "signal">): string {
    const { edges, reading, text } = planFormat(this.shape, options);
    return text(this.type, readSync("formatSync", keepEdges(this.current("formatSync"), edges), reading));
  }

  /** Converts it. A 16-bit float is rounded here, even from the same type. */
  astype<U extends DataType>(type: U): Expr<U> {
    return new Expr(astype(this.current("astype"), checkType("astype", type)));
  }

  /** Keeps each element within the bounds. One that is null or left out does not apply. */
  clip(min?: Expr<T> | Scalar | null, max?: Expr<T> | Scalar | null): Expr<T>;
  clip<U extends DataType = T>(min?: Expr<U> | Scalar | null, max?: Expr<U> | Scalar | null): Expr<Promote<T, U>>;
  clip(min?: unknown, max?: unknown): Expr {
    return new Expr(clip(this.current("clip"), operandOf(min, "clip"), operandOf(max, "clip")));
  }

  gelu(this: { readonly type: FloatType }, options?: GeluOptions): Expr<T>;
  gelu(options?: GeluOptions): Expr<FloatOf<T>>;
  gelu(options?: GeluOptions): Expr {
    return new Expr(gelu(this.current("gelu"), options));
  }

  /** Along the last axis by default. */
  softmax(this: { readonly type: FloatType }, options?: AxisOptions): Expr<T>;
  softmax(options?: AxisOptions): Expr<FloatOf<T>>;
  softmax(options?: AxisOptions): Expr {
    return new Expr(softmax(this.current("softmax"), options));
  }

  /** Along the last axis by default. */
  logSoftmax(this: { readonly type: FloatType }, options?: AxisOptions): Expr<T>;
  logSoftmax(options?: AxisOptions): Expr<FloatOf<T>>;
  logSoftmax(options?: AxisOptions): Expr {
    return new Expr(logSoftmax(this.current("logSoftmax"), options));
  }

  /** @internal A view of a tensor is a tensor. */
  select(doing: string, selection: views.Selection): this {
    return new Expr(views.select(this.current(doing), selection)) as this;
  }

  /** A view. For each axis, a number picks one index, `[start, end, step]` is a range, and null is all of it. */
  at(...selectors: views.AxisSelector[]): this {
    return this.select("at", views.at(this.node.shape, selectors));
  }

  /** A view with the axes reversed. */
  get T(): this {
    return this.transpose();
  }

  /** A view whose axis `i` is this one's `axes[i]`. The default reverses them. */
  transpose(axes?: readonly number[]): this {
    return this.select("transpose", views.transpose(this.node.shape, axes));
  }

  /** A view that repeats the elements to fill `shape`. It refuses writes. */
  broadcastTo(shape: Shape | number): this {
    return this.select(
      "broadcastTo",
      views.broadcast("broadcastTo", this.node.shape, checkShape("broadcastTo", shape)),
    );
  }

  /** A view with new axes of length 1 at these places in the result. */
  expandDims(axis: number | readonly number[] = 0): this {
    return this.select("expandDims", views.expandDims("expandDims", this.node.shape, axis));
  }

  /** A view without these axes of length 1, or without all such axes. */
  squeeze(axis?: number | readonly number[]): this {
    return this.select("squeeze", views.squeeze(this.node.shape, axis));
  }

  /** A view that runs backwards along these axes, or along all. */
  flip(axis?: number | readonly number[]): this {
    return this.select("flip", views.flip(this.node.shape, axis));
  }

  /** Views of so many equal parts, or of parts with these lengths. */
  split(countOrSizes: number | readonly number[], options?: OneAxisOptions): this[] {
    return views
      .split(this.node.shape, countOrSizes, axisIn("split", options))
      .map((part) => this.select("split", part));
  }

  /** The same elements in row-major order. One length may be -1, for whatever fits. */
  reshape(shape: Shape | number): Expr<T> {
    const resolved = resolveShape("reshape", shape, this.size, this.node.shape);
    return new Expr(reshape(this.current("reshape"), resolved));
  }

  /** The whole array, so many times along each axis. */
  tile(repeats: number | readonly number[]): Expr<T> {
    return new Expr(tile(this.current("tile"), repeats));
  }

  /** Each element along an axis, so many times in a row. */
  repeat(counts: number | readonly number[], options?: OneAxisOptions): Expr<T> {
    return new Expr(repeat(this.current("repeat"), counts, axisIn("repeat", options)));
  }

  /** Moves the elements towards the end, and those that fall off to the start. The axis is 0 by default. */
  roll(shift: number | readonly number[], options?: AxisOptions): Expr<T> {
    return new Expr(roll(this.current("roll"), shift, axisIn("roll", options)));
  }

  /** Runs of `size` neighbours along an axis, which then counts the runs. A new last axis holds each run's elements. */
  windows(size: number, options?: WindowOptions): Expr<T> {
    return new Expr(windows(this.current("windows"), size, options));
  }

  /** Extends each axis by one width, by `[before, after]`, or by such a pair for each axis. */
  pad(widths: PadWidths, options?: PadOptions): Expr<T> {
    return new Expr(pad(this.current("pad"), widths, options));
  }

  /** Zeros above diagonal `k` of the last two axes. */
  tril(options?: { k?: number | undefined }): Expr<T> {
    return new Expr(triangle("tril", this.current("tril"), options));
  }

  /** Zeros below diagonal `k` of the last two axes. */
  triu(options?: { k?: number | undefined }): Expr<T> {
    return new Expr(triangle("triu", this.current("triu"), options));
  }

  /** The slices at `indices` along an axis, which the axes of `indices` replace. */
  take(indices: Indices, options?: OneAxisOptions): Expr<T> {
    return new Expr(take(this.current("take"), operandOf(indices, "take"), axisIn("take", options)));
  }

  /** One element for each of `indices`, which has as many axes as this, and replaces only the index on `axis`. */
  takeAlong(indices: Expr<IntegerType>, options?: OneAxisOptions): Expr<T> {
    return new Expr(
      takeAlong(this.current("takeAlong"), operandOf(indices, "takeAlong"), axisIn("takeAlong", options)),
    );
  }

  /** @internal What takes a buffer asks for this. */
  get [bufferOf](): unknown {
    throw noMemory(this);
  }

  /** @internal */
  share(): Promise<unknown> {
    return Promise.reject(noMemory(this));
  }

  /** @internal */
  transfer(): Promise<unknown> {
    return Promise.reject(noMemory(this));
  }

  get [Symbol.toStringTag](): string {
    return `Expr<${this.type}>`;
  }

  /** Its type and shape. For its values, use `format`. */
  toString(): string {
    return `${this[Symbol.toStringTag]} ${showShape(this.shape)}`;
  }

  /** @internal */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === "string") return this.toString();
    throw new TypeError(
      `JavaScript's operators cannot take ${this}. Use calc, as in calc\`\${x} + 1\`, or a method such as add(). ` +
        "For its value, await item().",
    );
  }

  /** @internal */
  toJSON(): never {
    throw new TypeError(`JSON.stringify cannot read the values of ${this}. Pass it \`await x.toList()\` instead.`);
  }

  /** @internal Never the values, since reading those would wait for the GPU. */
  [inspect.custom](): string {
    return this.toString();
  }
}

/** An `Expr`'s formula. Anything else is left for the operation to check. */
export function operandOf(value: unknown, doing = "calc"): Operand {
  return value instanceof Expr ? value.current(doing) : (value as Operand);
}

export function formulaOf(doing: string, value: unknown): Node {
  if (value instanceof Expr) return value.current(doing);
  const fix = value instanceof Promise ? " Await it first." : "";
  throw new TypeError(`${doing}: expected a tensor or a formula, but got ${describe(value)}.${fix}`);
}

export const exprOf = <T extends DataType = DataType>(node: Node): Expr<T> => new Expr(node);
