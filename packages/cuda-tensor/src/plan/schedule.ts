// Shares a kernel's loops among threads. Sizes change only the launches, apart from the length of a row that is kept in
// registers. Nothing depends on timing, so a sum is added up in the same order on every run.

import { VECTOR_BYTES } from "../formula/node.js";
import { TYPES } from "../types/data-type.js";
import { sizeOf } from "../types/shape.js";
import {
  isRead,
  type Launch,
  type LoopNest,
  laneSpace,
  type Position,
  type Read,
  type Schedule,
  type Tiling,
} from "./kernel.js";

const WARP = 32;
const THREADS = 256;
const MOST_THREADS = 1024;
/** A reduction is split until each multiprocessor has this many blocks. */
const BLOCKS_PER_MULTIPROCESSOR = 4;
/** A thread's own running sum loses precision, so it takes at most this many turns. */
const MOST_TURNS = 256;
const MOST_SPLITS = 65535;
/** Rows up to this length share one kernel with several passes, and longer ones another. */
const SHORT_ROW = 4096;
const SHORTEST_TILED_LOOP = 16;

type Access = Pick<Read, "array" | "position">;

const powerOfTwoFrom = (count: number): number => 2 ** Math.ceil(Math.log2(Math.max(1, count)));
const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));
const bytesOf = ({ array }: Access): number => (array ? TYPES[array.type].bytes : 0);
const unsplit = (grid: number, block: number, threads: number): Launch => {
  return { grid, block, splits: 1, parts: 0, shift: Math.log2(threads) };
};

/** The reads and the write that a thread can make as one vector. */
function contiguousAccesses(nest: LoopNest): Access[] {
  const accesses: Access[] = [...nest.terms.filter(isRead), ...(nest.write.scatter ? [] : [nest.write])];
  return accesses.filter(({ array, position }) => array && position[laneSpace(nest)].at(-1) === 1);
}

function chooseLanes(accesses: readonly Access[]): number {
  const widest = Math.max(...accesses.map(bytesOf));
  const lanes = accesses.length > 0 ? Math.min(8, VECTOR_BYTES / widest) : 4;
  // The generator gives 16 bytes at a time.
  const drawn = accesses
    .filter(({ array }) => array?.kind === "random")
    .map((access) => VECTOR_BYTES / bytesOf(access));
  return Math.max(lanes, ...drawn);
}

function vectorEnd(nest: LoopNest, lanes: number, accesses: readonly Access[]): number {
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

function chooseTiling({ terms, outer, write }: LoopNest): Tiling | undefined {
  const last = outer.length - 1;
  const across = terms
    .filter(isRead)
    .filter(
      ({ array, position }) =>
        array?.kind === "memory" && Math.abs(position.outer[last]) > 1 && position.outer.includes(1),
    );
  if (across.length === 0 || write.scatter) return undefined;
  const axis = across[0].position.outer.indexOf(1);
  const reads = across.filter(({ position }) => position.outer[axis] === 1).slice(0, 2);
  const side = reads.reduce((bytes, read) => bytes + bytesOf(read), 0) <= 4 ? 64 : 32;
  return { reads, axis, side, used: Math.min(outer[axis], outer[last]) >= SHORTEST_TILED_LOOP };
}

function mapLaunch({ outer }: LoopNest, threads: number, items: number, tiling: Tiling | undefined): Launch {
  if (!tiling?.used) return unsplit(Math.ceil(sizeOf(outer) / (threads * items)), threads, threads);
  const isTiled = (axis: number) => axis === tiling.axis || axis === outer.length - 1;
  const tiles = outer.map((extent, axis) => (isTiled(axis) ? Math.ceil(extent / tiling.side) : extent));
  return unsplit(sizeOf(tiles), THREADS, THREADS);
}

/** How many blocks share inner loops that would take one block `turns` turns. */
function chooseSplits(turns: number, blocks: number, multiprocessors: number, leastTurns: number): number {
  const toFill = Math.min(
    Math.floor((multiprocessors * tune("BM", BLOCKS_PER_MULTIPROCESSOR)) / blocks),
    Math.floor(turns / leastTurns),
  );
  const splits = clamp(Math.max(toFill, Math.ceil(turns / MOST_TURNS)), 1, MOST_SPLITS);
  return Math.ceil(turns / Math.ceil(turns / splits));
}

function rowLaunch(rows: number, threadsWanted: number, mostThreads: number): Launch {
  const threads = Math.min(mostThreads, powerOfTwoFrom(threadsWanted));
  const block = Math.max(threads, clamp(powerOfTwoFrom(rows * threads), WARP, THREADS));
  return unsplit(Math.ceil((rows * threads) / block), block, threads);
}

function rowLaunches({ outer, inner }: LoopNest, items: number, multiprocessors: number): Launch[] {
  const [rows, length] = [sizeOf(outer), sizeOf(inner)];
  const first = rowLaunch(rows, length / items, THREADS);
  const splits = chooseSplits(Math.ceil(length / (items * THREADS)), first.grid, multiprocessors, 2);
  if (splits === 1) return [first];
  return [
    { ...first, splits },
    { ...rowLaunch(rows, splits, THREADS), parts: splits },
  ];
}

function columnLaunches({ outer, inner }: LoopNest, lanes: number, chunks: number, multiprocessors: number): Launch[] {
  const [columns, length] = [sizeOf(outer), sizeOf(inner)];
  const launch = (threadsDown: number): Launch => {
    const across = Math.min(powerOfTwoFrom(columns / lanes), THREADS / threadsDown);
    return unsplit(Math.ceil(columns / (across * lanes)), THREADS, across);
  };
  const first = launch(Math.min(tune("CD", THREADS / WARP), powerOfTwoFrom(length / (4 * chunks))));
  const turns = Math.ceil(length / (chunks * (THREADS >> first.shift)));
  const splits = chooseSplits(turns, first.grid, multiprocessors, tune("CT", 8));
  if (splits === 1) return [first];
  return [
    { ...first, splits },
    { ...launch(Math.min(WARP, powerOfTwoFrom(splits))), parts: splits },
  ];
}

/** More chunks keep more loads in flight, but take more registers. */
function chooseChunks({ form, terms }: LoopNest, lanes: number): number {
  const reads = terms.filter((term) => isRead(term) && term.array?.kind === "memory").length;
  if (form === "map") return reads <= 2 ? tune("MC", 2) : 1;
  return clamp((reads > 4 ? 4 : tune("RI", 16)) / lanes, 1, 4);
}

const tune = (name: string, otherwise: number): number => Number(process.env[`TUNE_${name}`] ?? otherwise);

export function schedule(nest: LoopNest, multiprocessors: number): Schedule {
  const accesses = contiguousAccesses(nest);
  const lanes = chooseLanes(accesses);
  const chunks = chooseChunks(nest, lanes);
  const items = lanes * chunks;
  const plain = {
    lanes,
    chunks,
    threads: THREADS,
    vectorEnd: vectorEnd(nest, lanes, accesses),
    resident: false,
    splittable: false,
    tiling: undefined,
  };
  if (nest.form === "map") {
    const tiling = chooseTiling(nest);
    const threads = tiling ? THREADS : tune("MT", 128);
    return { ...plain, threads, tiling, launches: [mapLaunch(nest, threads, items, tiling)] };
  }
  if (nest.form === "columns")
    return { ...plain, splittable: true, launches: columnLaunches(nest, lanes, chunks, multiprocessors) };
  if (nest.passes.length === 1 && !nest.writesRows)
    return { ...plain, splittable: true, launches: rowLaunches(nest, items, multiprocessors) };
  const threadsWanted = sizeOf(nest.inner) / items;
  const threads = sizeOf(nest.inner) <= SHORT_ROW ? Math.min(MOST_THREADS, SHORT_ROW / items) : MOST_THREADS;
  const launches = [rowLaunch(sizeOf(nest.outer), threadsWanted, threads)];
  return { ...plain, threads, resident: threadsWanted <= MOST_THREADS, launches };
}
