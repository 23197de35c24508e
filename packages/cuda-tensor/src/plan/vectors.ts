// How many elements a thread moves at once, and where they are aligned for that.

import { VECTOR_BYTES } from "../formula/node.js";
import { TYPES } from "../types/data-type.js";
import { isRead, type LoopNest, laneSpace, type Position, type Read, type Schedule } from "./kernel.js";

const MOST_LANES = 8;
const USUAL_LANES = 4;
/** A block combines the states of all its columns' lanes in shared memory, of which it may have 48 KiB. */
const MOST_STATE_BYTES = 128;

type Access = Pick<Read, "array" | "position">;

const bytesOf = ({ array }: Access): number => (array ? TYPES[array.type].bytes : 0);

/** The reads and writes that a thread can make as one vector. */
function contiguousAccesses(nest: LoopNest): Access[] {
  const accesses: Access[] = [...nest.terms.filter(isRead), ...nest.writes.filter(({ scatter }) => !scatter)];
  return accesses.filter(({ array, position }) => array && position[laneSpace(nest)].at(-1) === 1);
}

function chooseLanes({ passes }: LoopNest, accesses: readonly Access[]): number {
  const perVector = (access: Access) => VECTOR_BYTES / bytesOf(access);
  const byState = passes.flat().map(({ reducer }) => MOST_STATE_BYTES / reducer.stateBytes);
  const lanes = Math.min(accesses.length > 0 ? MOST_LANES : USUAL_LANES, ...accesses.map(perVector), ...byState);
  // The generator always gives a whole vector.
  return Math.max(lanes, ...accesses.filter(({ array }) => array?.kind === "random").map(perVector));
}

function findVectorEnd(nest: LoopNest, lanes: number, accesses: readonly Access[]): number {
  const space = laneSpace(nest);
  const extents = nest[space];
  const otherStrides = (position: Position) => [
    ...position[space].slice(0, -1),
    ...position[space === "outer" ? "inner" : "outer"],
  ];
  const aligned = accesses.every((access) => {
    const { array, position } = access;
    const bytes = bytesOf(access);
    const start = array?.kind === "memory" ? array.misalignment / bytes + array.offset : position.offset;
    return [start, ...otherStrides(position)].every((step) => step % Math.min(lanes, VECTOR_BYTES / bytes) === 0);
  });
  if (!aligned) return 0;
  if (extents[extents.length - 1] % lanes === 0) return Infinity;
  return extents.length === 1 ? extents[0] : 0;
}

export function chooseVectors(nest: LoopNest): Pick<Schedule, "lanes" | "vectorEnd"> {
  const accesses = contiguousAccesses(nest);
  const lanes = chooseLanes(nest, accesses);
  return { lanes, vectorEnd: findVectorEnd(nest, lanes, accesses) };
}
