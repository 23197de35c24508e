// The structure of the nested arrays that `Tensor.from` takes. Their values are not looked at here.

import { isAnyArrayBuffer, isDataView, isPromise, isTypedArray } from "node:util/types";
import { describe } from "cuda-safe/extension";
import { MAX_RANK, type Shape, showShape, sizeOf } from "../types/shape.js";

/** An innermost array or typed array. */
export type Row = ArrayLike<unknown>;

/** A few arrays that are each listed many times can stand for more items than could ever be visited. */
const MOST_NESTED_ITEMS = 2 ** 33;

export const isList = (value: unknown): value is Row => Array.isArray(value) || isTypedArray(value);

/** Names an item for a message, as in `data[1][2]`. It is number `index` among those at `depth`, in row-major order. */
export function showPosition(shape: Shape, depth: number, index: number): string {
  let text = "";
  for (let axis = depth - 1, rest = index; axis >= 0; axis--) {
    text = `[${rest % shape[axis]}]${text}`;
    rest = Math.floor(rest / shape[axis]);
  }
  return `data${text}`;
}

/** What to do about something that is often passed in place of values. */
export function mistakenDataFix(value: unknown): string {
  if (value === undefined) return " Fill every element: an array with holes has no values there.";
  if (typeof value === "string") return " Convert it first, as by Number(text).";
  if (typeof value !== "object" || value === null) return "";
  if (isPromise(value)) return " Await it first.";
  if (isAnyArrayBuffer(value) || isDataView(value)) return " Wrap its bytes in a typed array.";
  if ("eval" in value) return " Copy a tensor or formula with eval(), or join several with stack(list).";
  if ("reinterpret" in value) return " Use Tensor.over(buffer, shape), and eval() that for a copy.";
  if (Symbol.iterator in value) return " Convert it first, as by Array.from(values).";
  return "re" in value || "im" in value ? " A complex value is { re, im } with two numbers." : "";
}

/** The shape that the first item at each depth implies. */
export function nestedShape(doing: string, data: unknown): Shape {
  const lists: Row[] = [];
  for (let item = data; isList(item); item = item[0]) {
    if (lists.includes(item)) {
      throw new TypeError(
        `${doing}: data${"[0]".repeat(lists.length)} contains itself. Nested arrays must end in values.`,
      );
    }
    if (lists.push(item) > MAX_RANK) {
      throw new RangeError(`${doing}: the data is nested more than ${MAX_RANK} deep. Flatten it, and pass { shape }.`);
    }
  }
  const shape = lists.map((list) => list.length);
  if (sizeOf(shape.filter(Boolean)) <= MOST_NESTED_ITEMS) return shape;
  throw new RangeError(
    `${doing}: the shape ${showShape(shape)} is too large for nested arrays. Pass one typed array and { shape }, or ` +
      "repeat a smaller tensor with broadcastTo or tile.",
  );
}

export function raggedError(doing: string, shape: Shape, depth: number, index: number, item: unknown): Error {
  const wanted = depth < shape.length ? `an array of length ${shape[depth]}` : "one value";
  const found = isList(item) ? `an array of length ${item.length}` : describe(item);
  const fix = (!isList(item) && mistakenDataFix(item)) || " Give all arrays at one depth the same length.";
  return new (isList(item) && depth < shape.length ? RangeError : TypeError)(
    `${doing}: ${showPosition(shape, depth, index)} must be ${wanted} to fit the shape ${showShape(shape)}, but it is ` +
      `${found}.${fix}`,
  );
}

/** Visits the innermost arrays in order, and checks that the nesting has `shape`. A lone value is a row of one. */
export function forEachRow(doing: string, data: unknown, shape: Shape, visit: (row: Row, start: number) => void): void {
  function descend(item: unknown, depth: number, index: number): void {
    const length = shape[depth];
    if (!isList(item) || item.length !== length) throw raggedError(doing, shape, depth, index, item);
    if (depth === shape.length - 1) visit(item, index * length);
    else for (let i = 0; i < length; i++) descend(item[i], depth + 1, index * length + i);
  }
  if (shape.length === 0) visit([data], 0);
  else descend(data, 0, 0);
}
