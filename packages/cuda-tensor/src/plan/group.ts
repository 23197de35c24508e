// The nodes that one kernel computes, and the loops in which it does so.

import type { Layout, Node, NodeOf } from "../formula/node.js";
import type { DataType } from "../types/data-type.js";
import { type Shape, sameShape, sizeOf } from "../types/shape.js";
import {
  type Affine,
  affineOf,
  keyOf,
  throughBroadcast,
  throughView,
  type Variable,
  Variables,
  ZERO,
} from "./affine.js";

/** An array in one of a plan's slots of memory. */
export interface Location extends Layout {
  readonly slot: number;
  readonly type: DataType;
  /** For a tensor of the caller's. Its own offset is added when the plan runs. */
  readonly tensor: NodeOf<"load"> | undefined;
}

export interface Destination extends Location {
  /** The number of the concat that it is a part of. */
  readonly concat?: number;
}

export type Index = readonly Affine<Use>[];

export const indexKey = (index: Index): string => index.map(keyOf).join(";");

/** The element of `node` at `index`, as one kernel needs it. */
export interface Use {
  readonly group: Group;
  readonly node: Node;
  readonly index: Index;
  /** Whether a reduction of the same kernel needs it. */
  inReduction: boolean;
  /** Set if the kernel computes it. */
  operands?: Use[];
  /** Set if the kernel reads it from memory. */
  location?: Location;
}

// These keep a kernel quick to compile and within its registers.
export const MOST_OPERATIONS = 96;
export const MOST_INPUTS = 16;
/** A reshape divides to find each index that it merged, and each division takes several arguments. */
const OPERATIONS_IN_DIVISION = 3;

/** One block runs through each row of a kernel with several passes, which is too slow for a few very long rows. */
const LONGEST_LONE_ROW = 2 ** 17;
const ENOUGH_ROWS = 256;

const extentsOf = (loops: readonly Variable<Use>[]): number[] => loops.map(({ extent }) => extent);

export class Group {
  /** The loops over the results of its reductions, or over all elements if it has none. */
  outer: Variable<Use>[];
  /** The loops that its reductions share. */
  inner: Variable<Use>[] | undefined = undefined;
  readonly root: Use;
  /** Its uses that are read from memory. */
  readonly reads: Use[] = [];
  readonly #variables = new Variables<Use>();
  readonly #uses = new Map<Node, Map<string, Use>>();
  /** Whether its reductions run along the last axes. */
  #alongRows = false;
  /** Whether its result has the inner loops' axes too. */
  #writesRows = false;
  #operations = 0;
  #inputs = 0;

  /** `found` is told of each new use. */
  constructor(
    node: Node,
    readonly destination: Destination,
    private readonly found: (use: Use) => void,
  ) {
    this.outer = this.#loops(node.shape);
    const loops = this.outer.values();
    const index = node.shape.map((length) => (length === 1 ? ZERO : affineOf(loops.next().value as Variable<Use>)));
    this.root = this.#use(node, index, false);
  }

  #loops(lengths: Shape): Variable<Use>[] {
    return lengths.filter((length) => length !== 1).map((length) => this.#variables.loop(length));
  }

  #use(node: Node, index: Index, inReduction: boolean): Use {
    const uses = this.#uses.get(node) ?? new Map<string, Use>();
    this.#uses.set(node, uses);
    const key = indexKey(index);
    let use = uses.get(key);
    if (!use) {
      use = { group: this, node, index, inReduction };
      uses.set(key, use);
      if (node.kind !== "constant") this.#inputs++;
      this.found(use);
    }
    use.inReduction ||= inReduction;
    return use;
  }

  /** Whether the kernel would compute the same element again in other turns of its loops. */
  repeats({ node, inReduction }: Use): boolean {
    const loops = inReduction || this.#writesRows ? [...this.outer, ...(this.inner ?? [])] : this.outer;
    return node.size < sizeOf(extentsOf(loops));
  }

  canCompute(use: Use): boolean {
    const { node } = use;
    const inputs = node.operands.filter(({ kind }) => kind !== "constant").length;
    if (this.#operations >= MOST_OPERATIONS || this.#inputs + inputs - 1 > MOST_INPUTS) return false;
    return node.kind !== "reduce" || this.#canReduce(use, node);
  }

  /** Undefined if the index is computed. */
  #loopsIn(index: Index): Set<Variable<Use>> | undefined {
    const variables = index.flatMap(({ terms }) => [...terms.keys()]);
    return variables.every(({ kind }) => kind === "loop") ? new Set(variables) : undefined;
  }

  /** A kernel takes a reduction only if it then computes each of its results once. */
  #canReduce(use: Use, node: NodeOf<"reduce">): boolean {
    const used = this.#loopsIn(use.index);
    if (!used || this.root.node.kind === "scatter") return false;
    const [kept, rest] = [this.outer.slice(0, used.size), this.outer.slice(used.size)];
    if (kept.length !== used.size || !kept.every((loop) => used.has(loop))) return false;
    const lengths = reducedLengths(node);
    const passesFit =
      isAlongRows(node) && (sizeOf(lengths) <= LONGEST_LONE_ROW || sizeOf(extentsOf(kept)) >= ENOUGH_ROWS);
    if (!this.inner) return rest.length === 0 || (passesFit && sameShape(extentsOf(rest), lengths));
    if (rest.length > 0 || !sameShape(extentsOf(this.inner), lengths) || isAlongRows(node) !== this.#alongRows)
      return false;
    return passesFit || !use.inReduction;
  }

  /** Has the kernel read `use` from memory. */
  read(use: Use, location: Location): void {
    use.location = location;
    this.reads.push(use);
  }

  /** Has the kernel compute `use` from its operands. */
  compute(use: Use): void {
    const { node, index, inReduction } = use;
    const operand = (i: number, at: Index, reduced = inReduction) =>
      this.#use(node.operands[i], throughBroadcast(at, node.operands[i].shape), reduced);
    this.#inputs--;
    if (node.kind !== "view") this.#operations++;
    if (node.kind === "view") {
      use.operands = [operand(0, throughView(index, node.detail))];
    } else if (node.kind === "reshape") {
      const divisions = this.#variables.divisions;
      use.operands = [operand(0, this.#variables.throughReshape(index, node.shape, node.operands[0].shape))];
      this.#operations += OPERATIONS_IN_DIVISION * (this.#variables.divisions - divisions);
    } else if (node.kind === "gather") {
      const indices = operand(1, index);
      const chosen = this.#variables.computed(node.operands[0].shape[node.detail], indices);
      use.operands = [operand(0, index.with(node.detail, affineOf(chosen))), indices];
    } else if (node.kind === "reduce") {
      const loops = this.#innerLoops(use, node).values();
      const { shape } = node.operands[0];
      const isReduced = (axis: number) => node.detail.axes.includes(axis) && shape[axis] !== 1;
      const at = index.map((own, axis) => (isReduced(axis) ? affineOf(loops.next().value as Variable<Use>) : own));
      use.operands = node.operands.map((_, i) => operand(i, at, true));
    } else {
      use.operands = node.operands.map((_, i) => operand(i, index));
    }
  }

  #innerLoops(use: Use, node: NodeOf<"reduce">): Variable<Use>[] {
    if (this.inner) return this.inner;
    const rest = this.outer.splice(this.#loopsIn(use.index)?.size ?? 0);
    this.#alongRows = isAlongRows(node);
    this.#writesRows = rest.length > 0;
    this.inner = this.#writesRows ? rest : this.#loops(reducedLengths(node));
    return this.inner;
  }

  /** The index in the destination that the root is written to. */
  destinationIndex(): Index {
    const { node, index, operands } = this.root;
    if (node.kind !== "scatter" || !operands) return index;
    const length = this.destination.tensor?.shape[node.detail.axis] ?? 0;
    return index.with(node.detail.axis, affineOf(this.#variables.computed(length, operands[1])));
  }

  get operations(): number {
    return this.#operations;
  }

  get writesRows(): boolean {
    return this.#writesRows;
  }
}

function reducedLengths({ detail, operands }: NodeOf<"reduce">): number[] {
  return operands[0].shape.filter((length, axis) => length !== 1 && detail.axes.includes(axis));
}

function isAlongRows({ detail, operands, shape }: NodeOf<"reduce">): boolean {
  const first = operands[0].shape.findIndex((length, axis) => length !== 1 && detail.axes.includes(axis));
  return first < 0 || sizeOf(shape.slice(first)) === 1;
}
