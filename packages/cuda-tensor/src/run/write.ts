// Writing into a tensor. The right side always counts as computed first.

import type { Memory } from "cuda-memory";
import { finishDeferredReads } from "cuda-safe/extension";
import type { Node, Place } from "../formula/node.js";
import { reshape } from "../formula/reshape.js";
import { broadcastTo } from "../formula/views.js";
import { asNode, astype, type Operand } from "../operations/elementwise.js";
import type { DataType } from "../types/data-type.js";
import { kindRank } from "../types/promotion.js";
import type { Shape } from "../types/shape.js";
import { evaluate, type StoredArray } from "./evaluate.js";
import { Job } from "./job.js";
import { allocateAt, chooseSite } from "./site.js";

/** `operand` as values for a tensor of `type`. */
export function fitted(doing: string, operand: Operand, type: DataType): Node {
  const value = asNode(doing, operand, type);
  if (kindRank(value.type) <= kindRank(type)) return value.type === type ? value : astype(value, type);
  throw new TypeError(
    `${doing}: a tensor of ${type} cannot hold ${value.type} values. Convert them first, as by astype("${type}").`,
  );
}

/** One call's work, and the temporaries that it needs. */
export class Writing implements Disposable {
  readonly #temporaries: Memory[] = [];
  /** Where every step runs. Its stream is undefined for the one being captured. */
  readonly place: Place;

  constructor(
    readonly doing: string,
    target: StoredArray,
    named: Place | undefined,
  ) {
    finishDeferredReads(target.detail.memory);
    const { place, stream } = chooseSite(doing, target.place, named);
    this.place = stream === place.stream ? place : { ...place, stream };
  }

  /** Memory that is freed when this is disposed. */
  allocate(bytes: number): Memory {
    const memory = allocateAt(this.place, bytes);
    this.#temporaries.push(memory);
    return memory;
  }

  /** `node`, computed now into a temporary. */
  stage(node: Node): StoredArray {
    const array = evaluate(this.doing, node, this.place);
    this.#temporaries.push(array.detail.memory);
    return array;
  }

  /** Writes the root that `build` makes of `operands`, which are staged if they overlap the target. */
  write(target: StoredArray, operands: Node[], build: (operands: Node[]) => Node): void {
    const attempt = (from: Node[]) => new Job(this.doing, [build(from)], target, this.place);
    const job = attempt(operands);
    (job.program.overlaps ? attempt(operands.map((operand) => this.stage(operand))) : job).run();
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
