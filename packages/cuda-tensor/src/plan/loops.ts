// Orders a kernel's loops so that neighbouring threads touch neighbouring memory, and merges those that it can.

import { VECTOR_BYTES } from "../formula/node.js";
import type { Variable } from "./affine.js";
import type { Use } from "./group.js";
import type { LoopNest, Space } from "./kernel.js";

type Loop = Variable<Use>;

/** A position whose strides are still to be filled in. */
export interface OpenPosition {
  readonly position: Record<Space, number[]>;
  readonly factors: ReadonlyMap<Loop, number>;
  readonly inMemory: boolean;
}

const strideOf = ({ factors }: OpenPosition, loop: Loop): number => factors.get(loop) ?? 0;

/** The read that covers the most elements. */
function largestRead(reads: readonly OpenPosition[]): OpenPosition | undefined {
  const elements = ({ factors }: OpenPosition) =>
    [...factors.keys()].reduce((count, { kind, extent }) => count * (kind === "loop" ? extent : 1), 1);
  return reads.filter(({ inMemory }) => inMemory).sort((a, b) => elements(b) - elements(a))[0];
}

/** Slowest first. Loops that `leader` does not depend on count as slowest. */
function inMemoryOrder(loops: readonly Loop[], leader: OpenPosition | undefined): readonly Loop[] {
  if (!leader) return loops;
  const distance = (loop: Loop) => Math.abs(strideOf(leader, loop)) || Number.MAX_VALUE;
  return loops.toSorted((a, b) => distance(b) - distance(a));
}

function merge(space: Space, loops: readonly Loop[], positions: readonly OpenPosition[]): number[] {
  const extents: number[] = [];
  loops.forEach((loop, i) => {
    const continues =
      i > 0 && positions.every((open) => strideOf(open, loops[i - 1]) === strideOf(open, loop) * loop.extent);
    const axis = continues ? extents.length - 1 : extents.length;
    extents[axis] = (extents[axis] ?? 1) * loop.extent;
    for (const open of positions) open.position[space][axis] = strideOf(open, loop);
  });
  return extents;
}

/**
 * For a space with no loops, a loop of length 1. Any stride would do there, so each position gets one as in a longer loop.
 * One element then takes the same kernel as many, and so does one row.
 */
function loopOfOne(space: Space, positions: readonly OpenPosition[], stride: (open: OpenPosition) => number): number[] {
  for (const open of positions) open.position[space][0] = stride(open);
  return [1];
}

/** The first position is the one that is written. Only a kernel of rows can make several passes. */
export function arrangeLoops(
  outer: readonly Loop[],
  inner: readonly Loop[] | undefined,
  positions: readonly OpenPosition[],
  severalPasses: boolean,
): Pick<LoopNest, "form" | "inOrder" | Space> {
  const [written, ...reads] = positions;
  if (!inner) {
    // A scatter's own axis has no stride, and stays where it is.
    const loops = outer.every((loop) => written.factors.has(loop)) ? inMemoryOrder(outer, written) : outer;
    const extents = loops.length > 0 ? merge("outer", loops, positions) : loopOfOne("outer", positions, () => 1);
    return { form: "map", outer: extents, inner: [], inOrder: true };
  }
  const leader = largestRead(reads);
  const fastest = inMemoryOrder([...outer, ...inner], leader).at(-1) as Loop;
  const acrossColumns = outer.includes(fastest) && !severalPasses;
  const ordered = inMemoryOrder(inner, leader);
  const rowStride = (open: OpenPosition) =>
    open === written || (open.inMemory && open.factors.size > 0) ? VECTOR_BYTES : 0;
  return {
    form: acrossColumns ? "columns" : "rows",
    inOrder: ordered.every((loop, i) => loop === inner[i]),
    outer:
      outer.length > 0
        ? merge("outer", inMemoryOrder(outer, leader), positions)
        : loopOfOne("outer", positions, rowStride),
    inner: inner.length > 0 ? merge("inner", ordered, positions) : loopOfOne("inner", positions, () => 0),
  };
}
