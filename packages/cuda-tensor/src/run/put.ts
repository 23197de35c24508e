// Writing at indices. Threads run in no order, so where an index repeats, only its last occurrence writes.

import { memset } from "cuda-memory";
import { ENTER_INDICES, FIND_LAST_POSITIONS } from "../codegen/fixed-kernels.js";
import { commonPlace, type Node, type Place } from "../formula/node.js";
import { reshape } from "../formula/reshape.js";
import { indicesAlong } from "../formula/sources.js";
import { astype, BINARY, convert, type Operand, where } from "../operations/elementwise.js";
import { checkedIndices, scatter, takenShape, takeUnchecked } from "../operations/indexing.js";
import { TYPES } from "../types/data-type.js";
import { checkAxis } from "../types/shape.js";
import { arrayIn, refresh, type StoredArray } from "./evaluate.js";
import { kernelsOf } from "./kernel-cache.js";
import { allocateAt } from "./site.js";
import { fitted, Writing } from "./write.js";

function writeAt(
  writing: Writing,
  target: StoredArray,
  axis: number,
  indices: Node,
  values: Node,
  adds: boolean,
): void {
  writing.write(target, [indices, values], ([at, what]) => scatter(writing.doing, target.shape, axis, at, what, adds));
}

/** For each of `indices` into an axis of `length`, the last position with the same index. */
function lastPositions(writing: Writing, indices: StoredArray, length: number): Node {
  const { place } = writing;
  const [{ size }, { stream }] = [indices, place];
  const bits = Math.ceil(Math.log2(Math.min(2 * size, length)));
  const kernels = kernelsOf(place.context).get([ENTER_INDICES, FIND_LAST_POSITIONS]);
  const lasts = writing.allocate(8 * size);
  using table = allocateAt(place, 8 * 2 ** bits);
  memset(table, 0, { stream });
  for (const { kernel } of kernels)
    kernel.launch({ threads: size, stream }, indices.detail.memory, size, table, bits, 2 ** bits < length, lasts);
  return arrayIn(lasts, "i64", indices.shape, place);
}

export function put(
  doing: "put" | "putAdd",
  target: StoredArray,
  given: Operand,
  operand: Operand,
  givenAxis: unknown,
  named: Place | undefined,
): void {
  const axis = checkAxis(doing, givenAxis, target.shape);
  const length = target.shape[axis];
  const checked = checkedIndices(doing, given, length, -1);
  const adds = doing === "putAdd";
  const values = fitted(doing, operand, target.type);
  const root = scatter(doing, target.shape, axis, checked, values, adds);
  commonPlace(doing, target.place, root.place);
  using writing = new Writing(doing, target, named);
  const { bytes, kind } = TYPES[target.type];
  if (root.size === 0 || (adds ? bytes >= 4 : checked.size === 1)) {
    writeAt(writing, target, axis, checked, values, adds);
    return;
  }

  const indices = writing.stage(checked);
  const lasts = lastPositions(writing, indices, length);
  const isLast = BINARY.eq(lasts, reshape(indicesAlong(1, 0, indices.size), indices.shape));
  let results = values;
  if (adds) {
    // The GPU has no atomic addition for small integers, and 16-bit floats accumulate in f32.
    const wide = kind === "float" ? "f32" : "i32";
    const old = takeUnchecked(target, axis, reshape(BINARY.maximum(indices, 0), [indices.size]));
    const sums = writing.stage(convert(old, wide));
    writeAt(writing, sums, axis, lasts, convert(values, wide), true);
    results = astype(reshape(refresh(sums), takenShape(doing, target.shape, axis, indices.shape)), target.type);
  }
  writeAt(writing, target, axis, where(isLast, indices, -1), results, false);
}
