// Writing into a tensor. The right side always counts as computed first.

import { type Memory, memset } from "cuda-memory";
import { finishDeferredReads } from "cuda-safe/extension";
import { ENTER_INDICES, FIND_LAST_POSITIONS } from "../codegen/fixed-kernels.js";
import { commonPlace, type Node, type Place } from "../formula/node.js";
import { reshape } from "../formula/reshape.js";
import { indicesAlong } from "../formula/sources.js";
import { broadcastTo } from "../formula/views.js";
import { asNode, astype, BINARY, convert, type Operand, where } from "../operations/elementwise.js";
import { checkedIndices, scatter, takenShape, takeUnchecked } from "../operations/indexing.js";
import { type DataType, type Kind, TYPES } from "../types/data-type.js";
import { checkAxis, type Shape } from "../types/shape.js";
import { arrayIn, evaluate, refresh, type StoredArray } from "./evaluate.js";
import { Job } from "./job.js";
import { kernelsOf } from "./kernel-cache.js";
import { allocateAt, chooseSite } from "./site.js";

const KIND_RANKS: Record<Kind, number> = { bool: 0, unsigned: 1, signed: 1, float: 2, complex: 3 };

function fitted(doing: string, operand: Operand, type: DataType): Node {
  const value = asNode(doing, operand, type);
  if (KIND_RANKS[TYPES[value.type].kind] <= KIND_RANKS[TYPES[type].kind])
    return value.type === type ? value : astype(value, type);
  throw new TypeError(
    `${doing}: a tensor of ${type} cannot hold ${value.type} values. Convert them first, as by astype("${type}").`,
  );
}

/** One call's work, and the temporaries that it needs. */
class Writing implements Disposable {
  readonly #temporaries: Memory[] = [];
  readonly #named: Place | undefined;

  constructor(
    private readonly doing: string,
    target: StoredArray,
    named: Place | undefined,
  ) {
    finishDeferredReads(target.detail.memory);
    const { place, stream } = chooseSite(doing, target.place, named);
    // Every step runs on the target's stream, unless that is the one being captured.
    this.#named = stream === place.stream ? place : { ...place, stream };
  }

  /** `node`, computed now into a temporary. */
  stage(node: Node): StoredArray {
    const array = evaluate(this.doing, node, this.#named);
    this.#temporaries.push(array.detail.memory);
    return array;
  }

  /** Writes the root that `build` makes of `operands`, which are staged if they overlap the target. */
  write(target: StoredArray, operands: Node[], build: (operands: Node[]) => Node): void {
    const attempt = (from: Node[]) => new Job(this.doing, [build(from)], target, this.#named);
    const job = attempt(operands);
    (job.program.overlaps ? attempt(operands.map((operand) => this.stage(operand))) : job).run();
  }

  scatter(target: StoredArray, axis: number, indices: Node, values: Node, adds: boolean): void {
    this.write(target, [indices, values], ([at, what]) => scatter(this.doing, target.shape, axis, at, what, adds));
  }

  /** For each of `indices` into an axis of `length`, the last position with the same index. */
  lastPositions(indices: StoredArray, length: number): Node {
    const place = this.#named as Place;
    const { size } = indices;
    const bits = Math.ceil(Math.log2(Math.min(2 * size, length)));
    const kernels = kernelsOf(place.context).get([ENTER_INDICES, FIND_LAST_POSITIONS]);
    const lasts = allocateAt(place, 8 * size);
    this.#temporaries.push(lasts);
    using table = allocateAt(place, 8 * 2 ** bits);
    memset(table, 0, { stream: place.stream });
    for (const { kernel } of kernels)
      kernel.launch(
        { threads: size, stream: place.stream },
        indices.detail.memory,
        size,
        table,
        bits,
        2 ** bits < length,
        lasts,
      );
    return arrayIn(lasts, "i64", indices.shape, place);
  }

  [Symbol.dispose](): void {
    for (const memory of this.#temporaries) memory.dispose();
  }
}

/** NumPy lets the right side have more axes than the left, if those have length 1. */
function withinRank(value: Node, shape: Shape): Node {
  const extra = value.shape.length - shape.length;
  return extra > 0 && value.shape.slice(0, extra).every((length) => length === 1)
    ? reshape(value, value.shape.slice(extra))
    : value;
}

export function assign(doing: string, target: StoredArray, operand: Operand, named: Place | undefined): void {
  const value = withinRank(fitted(doing, operand, target.type), target.shape);
  using writing = new Writing(doing, target, named);
  writing.write(target, [value], ([from]) => broadcastTo(doing, from, target.shape));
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
    writing.scatter(target, axis, checked, values, adds);
    return;
  }

  const indices = writing.stage(checked);
  const lasts = writing.lastPositions(indices, length);
  const isLast = BINARY.eq(lasts, reshape(indicesAlong(1, 0, indices.size), indices.shape));
  let results = values;
  if (adds) {
    // The GPU has no atomic addition for small integers, and 16-bit floats accumulate in f32.
    const wide = kind === "float" ? "f32" : "i32";
    const old = takeUnchecked(target, axis, reshape(BINARY.maximum(indices, 0), [indices.size]));
    const sums = writing.stage(convert(old, wide));
    writing.scatter(sums, axis, lasts, convert(values, wide), true);
    results = astype(reshape(refresh(sums), takenShape(doing, target.shape, axis, indices.shape)), target.type);
  }
  writing.scatter(target, axis, where(isLast, indices, -1), results, false);
}
