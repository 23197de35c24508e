import { checkShape, contiguousStrides, type Shape, sameShape, showShape, sizeOf } from "../types/shape.js";
import { derive, type Layout, leaf, type Node } from "./node.js";

/** The shape that the caller wants for `size` elements, with its one -1 worked out. */
export function resolveShape(doing: string, wanted: unknown, size: number, from: Shape): Shape {
  const shape = checkShape(doing, wanted, -1);
  const free = shape.indexOf(-1);
  if (free !== shape.lastIndexOf(-1))
    throw new RangeError(`${doing}: only one length of ${showShape(shape)} may be -1.`);
  const resolved = free < 0 ? shape : shape.with(free, size / Math.abs(sizeOf(shape)));
  if (resolved.every(Number.isInteger) && sizeOf(resolved) === size) return resolved;
  throw new RangeError(
    `${doing}: the ${size} elements of the shape ${showShape(from)} do not fit the shape ${showShape(shape)}.`,
  );
}

/** The smallest runs of axes that hold the same elements in two shapes of one size above 0. Axes of length 1 are in none. */
export function matchingAxes(from: Shape, to: Shape): { from: number[]; to: number[] }[] {
  const longAxes = (shape: Shape) => shape.flatMap((length, axis) => (length === 1 ? [] : axis));
  const [left, right] = [longAxes(from), longAxes(to)];
  const runs = [];
  for (let i = 0, j = 0; i < left.length; ) {
    const run = { from: [left[i]], to: [right[j]] };
    let [a, b] = [from[left[i++]], to[right[j++]]];
    while (a !== b) {
      if (a < b) {
        run.from.push(left[i]);
        a *= from[left[i++]];
      } else {
        run.to.push(right[j]);
        b *= to[right[j++]];
      }
    }
    runs.push(run);
  }
  return runs;
}

/** The same elements in another shape, or undefined where no strides give that. */
export function reshapeLayout(from: Shape, layout: Layout, to: Shape): Layout | undefined {
  const strides = contiguousStrides(to);
  if (sizeOf(to) === 0) return { strides, offset: 0 };
  for (const run of matchingAxes(from, to)) {
    const follows = (axis: number, i: number) =>
      i === 0 || layout.strides[run.from[i - 1]] === layout.strides[axis] * from[axis];
    if (!run.from.every(follows)) return undefined;
    let stride = layout.strides[run.from[run.from.length - 1]];
    for (const axis of run.to.toReversed()) {
      strides[axis] = stride;
      stride *= to[axis];
    }
  }
  return { strides, offset: layout.offset };
}

/** `shape` has the size of `x`. */
export function reshape(x: Node, shape: Shape): Node {
  if (sameShape(x.shape, shape)) return x;
  if (x.kind === "reshape") return reshape(x.operands[0], shape);
  const layout = x.kind === "load" ? reshapeLayout(x.shape, x.detail, shape) : undefined;
  if (x.kind === "load" && layout) return leaf("load", { ...x.detail, ...layout }, x.type, shape, x.place);
  return derive("reshape", "reshape", undefined, x.type, shape, [x]);
}
