// The operations that are not methods of one operand.

import { checkFlag, checkOptions, describe } from "cuda-safe/extension";
import type { Node, Place } from "../formula/node.js";
import * as elementwise from "../operations/elementwise.js";
import * as ranges from "../operations/ranges.js";
import * as rearranging from "../operations/rearranging.js";
import { namedPlace } from "../run/site.js";
import { checkType, type DataType, type Scalar } from "../types/data-type.js";
import type { ComplexOf, Promote } from "../types/result-types.js";
import { axisIn, Expr, exprOf, formulaOf, type OneAxisOptions, operandOf } from "./expr.js";
import type { TypeOfData } from "./host-values.js";
import type { TensorOptions } from "./tensor.js";

/** `ifTrue` where `test` is true, and `ifFalse` elsewhere. The three are broadcast. */
export function where<T extends DataType>(
  test: Expr<"bool">,
  ifTrue: Expr<T>,
  ifFalse: Expr<NoInfer<T>> | number | bigint | boolean,
): Expr<T>;
export function where<T extends DataType>(
  test: Expr<"bool">,
  ifTrue: number | bigint | boolean,
  ifFalse: Expr<T>,
): Expr<T>;
export function where<A extends DataType, B extends DataType>(
  test: Expr<"bool">,
  ifTrue: Expr<A>,
  ifFalse: Expr<B>,
): Expr<Promote<A, B>>;
export function where<A extends Scalar, B extends Scalar>(
  test: Expr<"bool">,
  ifTrue: A,
  ifFalse: B,
): Expr<Promote<TypeOfData<A>, TypeOfData<B>>>;
export function where(test: Expr<"bool">, ifTrue: Expr | Scalar, ifFalse: Expr | Scalar): Expr;
export function where(test: unknown, ifTrue: unknown, ifFalse: unknown): Expr {
  return exprOf(elementwise.where(operandOf(test, "where"), operandOf(ifTrue, "where"), operandOf(ifFalse, "where")));
}

/** Complex numbers from their parts. */
export function complex<A extends DataType = "f32", B extends DataType = A>(
  re: Expr<A> | number,
  im: Expr<B> | number,
): Expr<NoInfer<"c128" extends ComplexOf<A | B> ? "c128" : "c64">> {
  return exprOf(elementwise.complex(operandOf(re, "complex"), operandOf(im, "complex")));
}

function formulasIn(doing: string, list: unknown): Node[] {
  if (Array.isArray(list) && list.length > 0) return Array.from(list, (item) => formulaOf(doing, item));
  throw new TypeError(`${doing}: expected an array of one or more tensors or formulas, but got ${describe(list)}.`);
}

/** The type that the formulas of a tuple promote to. Of a plain array, TypeScript knows only the members' types. */
type Common<List extends readonly Expr[]> = List extends readonly [
  infer First extends Expr,
  ...infer Rest extends readonly [Expr, ...Expr[]],
]
  ? Promote<First["type"], Common<Rest>>
  : Promote<List[number]["type"], List[number]["type"]>;

/** Joins arrays along one of their axes. */
export function concat<T extends DataType>(
  list: readonly [Expr<T>, ...Expr<NoInfer<T>>[]],
  options?: OneAxisOptions,
): Expr<T>;
export function concat<const List extends readonly Expr[]>(list: List, options?: OneAxisOptions): Expr<Common<List>>;
export function concat(list: unknown, options?: OneAxisOptions): Expr {
  return exprOf(rearranging.concat("concat", formulasIn("concat", list), axisIn("concat", options)));
}

/** Joins arrays of one shape along a new axis. */
export function stack<T extends DataType>(
  list: readonly [Expr<T>, ...Expr<NoInfer<T>>[]],
  options?: OneAxisOptions,
): Expr<T>;
export function stack<const List extends readonly Expr[]>(list: List, options?: OneAxisOptions): Expr<Common<List>>;
export function stack(list: unknown, options?: OneAxisOptions): Expr {
  return exprOf(rearranging.stack(formulasIn("stack", list), axisIn("stack", options)));
}

function checkRangeOptions<O extends TensorOptions>(
  doing: string,
  given: O | undefined,
  own: string[],
): [Partial<O>, DataType | undefined, Place | undefined] {
  const options = checkOptions(doing, given, [...own, "type", "context", "stream"]);
  return [options, options.type === undefined ? undefined : checkType(doing, options.type), namedPlace(doing, options)];
}

export interface RangeOptions<T extends DataType = DataType, Step = number | bigint> extends TensorOptions<T> {
  /** The default is 1. */
  step?: Step | undefined;
}

/** TypeScript can tell a fraction only in a literal, so it takes any other number to be whole. */
type RangeType<N extends number | bigint> = [Extract<N, bigint>] extends [never]
  ? [Extract<`${N}`, `${string}.${string}` | `${string}e-${string}`>] extends [never]
    ? "i32"
    : "f32"
  : "i64";

/** The numbers from `start`, or 0, up to but without `end`. Whole numbers give `i32`, bigints `i64`, and others `f32`. */
export function arange<T extends DataType>(end: number | bigint, options: RangeOptions<T> & { type: T }): Expr<T>;
export function arange<T extends DataType>(
  start: number | bigint,
  end: number | bigint,
  options: RangeOptions<T> & { type: T },
): Expr<T>;
export function arange<E extends number | bigint, S extends number | bigint = 1>(
  end: E,
  options?: RangeOptions<never, S>,
): Expr<NoInfer<RangeType<E | S>>>;
export function arange<A extends number | bigint, E extends number | bigint, S extends number | bigint = 1>(
  start: A,
  end: E,
  options?: RangeOptions<never, S>,
): Expr<NoInfer<RangeType<A | E | S>>>;
export function arange(first: number | bigint, second?: number | bigint | RangeOptions, third?: RangeOptions): Expr {
  const fromZero = third === undefined && (second === undefined || typeof second === "object");
  const [{ step = 1 }, type, place] = checkRangeOptions("arange", fromZero ? second : third, ["step"]);
  return exprOf(ranges.arange(fromZero ? 0 : first, fromZero ? first : (second as number), step, type, place));
}

export interface LinspaceOptions<T extends DataType = DataType> extends TensorOptions<T> {
  /** Whether `end` is the last number. The default is true. */
  endpoint?: boolean | undefined;
}

/** `count` evenly spaced numbers from `start` to `end`. */
export function linspace<T extends DataType = "f32">(
  start: number,
  end: number,
  count: number,
  options?: LinspaceOptions<T>,
): Expr<NoInfer<T>> {
  const [{ endpoint }, type = "f32", place] = checkRangeOptions("linspace", options, ["endpoint"]);
  return exprOf(ranges.linspace(start, end, count, checkFlag("linspace: endpoint", endpoint, true), type, place));
}

export interface EyeOptions<T extends DataType = DataType> extends TensorOptions<T> {
  /** The default is the number of rows. */
  columns?: number | undefined;
  /** How far the ones are above the main diagonal. */
  k?: number | undefined;
}

/** A matrix with ones on a diagonal and zeros elsewhere. */
export function eye<T extends DataType = "f32">(rows: number, options?: EyeOptions<T>): Expr<NoInfer<T>> {
  const [{ columns = rows, k = 0 }, type = "f32", place] = checkRangeOptions("eye", options, ["columns", "k"]);
  return exprOf(ranges.eye(rows, columns, k, type, place));
}

export interface MeshgridOptions {
  /** With `"xy"`, the default, the first vector runs along the columns. With `"ij"` it runs along the rows. */
  indexing?: "xy" | "ij" | undefined;
}

type Grids<Vectors extends readonly Expr[]> = { -readonly [K in keyof Vectors]: Expr<Vectors[K]["type"]> };

/** Each vector, broadcast over the grid that they span together. */
export function meshgrid<const Vectors extends readonly Expr[]>(
  vectors: Vectors,
  options?: MeshgridOptions,
): Grids<Vectors>;
export function meshgrid<Vectors extends readonly Expr[]>(...vectors: Vectors): Grids<Vectors>;
export function meshgrid<Vectors extends readonly Expr[]>(
  ...vectorsAndOptions: [...Vectors, MeshgridOptions]
): Grids<Vectors>;
export function meshgrid(...given: unknown[]): Expr[] {
  const options = given.length > 1 && !(given.at(-1) instanceof Expr) ? (given.pop() as MeshgridOptions) : undefined;
  const { indexing = "xy" } = checkOptions("meshgrid", options, ["indexing"]);
  return ranges.meshgrid(formulasIn("meshgrid", given.flat()), indexing).map(exprOf);
}
