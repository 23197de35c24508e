import { checkInteger, describe } from "cuda-safe/extension";

export type Shape = readonly number[];

export const MAX_RANK = 64;
export const SCALAR_SHAPE: Shape = Object.freeze([]);

export const showShape = (shape: Shape): string => `[${shape.join(", ")}]`;

export function sizeOf(shape: Shape): number {
  let size = 1;
  for (let i = 0; i < shape.length; i++) size *= shape[i];
  return size;
}

export function sameShape(a: Shape, b: Shape): boolean {
  if (a === b) return true;
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

/** Refuses a shape whose positions a JavaScript number could not count. */
export function checkLimits(doing: string, shape: Shape): Shape {
  if (shape.length > MAX_RANK)
    throw new RangeError(`${doing}: a shape has at most ${MAX_RANK} axes, but this one has ${shape.length}.`);
  if (shape.reduce((size, length) => size * (length || 1), 1) <= Number.MAX_SAFE_INTEGER) return shape;
  throw new RangeError(`${doing}: the shape ${showShape(shape)} has more than 2^53 - 1 elements.`);
}

/** A whole number of either sign. */
export const checkSigned = (what: string, value: unknown): number =>
  checkInteger(what, value, -Number.MAX_SAFE_INTEGER);

/** A copy of a shape that the caller gave. A number stands for one axis. */
export function checkShape(doing: string, value: unknown, least = 0): Shape {
  const lengths = typeof value === "number" ? [value] : value;
  if (!Array.isArray(lengths))
    throw new TypeError(`${doing}: expected a shape such as [2, 3], but got ${describe(value)}.`);
  if (lengths.length > MAX_RANK) checkLimits(doing, lengths);
  return checkLimits(
    doing,
    Array.from(lengths, (length, axis) => checkInteger(`${doing}: the length of axis ${axis}`, length, least)),
  );
}

/** The strides of row-major order, in elements. */
export function contiguousStrides(shape: Shape): number[] {
  const strides: number[] = new Array(shape.length);
  for (let axis = shape.length - 1, stride = 1; axis >= 0; axis--) {
    strides[axis] = stride;
    stride *= shape[axis] || 1;
  }
  return strides;
}

/** NumPy's broadcasting. It returns `a` or `b` itself where it can. */
export function broadcastShapes(doing: string, a: Shape, b: Shape): Shape {
  if (b.length === 0 || sameShape(a, b)) return a;
  if (a.length === 0) return b;
  const [long, short] = a.length >= b.length ? [a, b] : [b, a];
  const shape = long.map((length, axis) => {
    const other = short[axis - long.length + short.length] ?? 1;
    if (length === other || other === 1) return length;
    if (length === 1) return other;
    throw new RangeError(
      `${doing}: the shapes ${showShape(a)} and ${showShape(b)} do not broadcast. Counted from the last axis, ` +
        "their lengths must be equal or 1.",
    );
  });
  return sameShape(shape, long) ? long : checkLimits(doing, shape);
}

/** An axis that the caller gave, counted from the front. `rank` is the number of places that it may name. */
export function checkAxis(doing: string, value: unknown, shape: Shape, rank = shape.length): number {
  if (typeof value !== "number") throw new TypeError(`${doing}: an axis must be a number, but got ${describe(value)}.`);
  if (Number.isInteger(value) && value >= -rank && value < rank) return value < 0 ? value + rank : value + 0;
  throw new RangeError(`${doing}: there is no axis ${value} for the shape ${showShape(shape)}.`);
}

/** One axis or a list of them, in the given order. Undefined stands for all. */
export function checkAxes(doing: string, value: unknown, shape: Shape, rank = shape.length): number[] {
  if (value === undefined) return shape.map((_, axis) => axis);
  const axes = Array.from(Array.isArray(value) ? value : [value], (axis) => checkAxis(doing, axis, shape, rank));
  if (new Set(axes).size === axes.length) return axes;
  throw new RangeError(`${doing}: the axes ${showShape(value as number[])} name one axis twice.`);
}
