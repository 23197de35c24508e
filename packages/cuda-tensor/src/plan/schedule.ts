// Shares a kernel's loops among threads. Sizes change only the launches, apart from the length of a row that is kept in
// registers. Nothing depends on timing, so a sum is added up in the same order on every run.

import { TYPES } from "../types/data-type.js";
import { sizeOf } from "../types/shape.js";
import { costOf } from "./cost.js";
import { isRead, type Launch, type LoopNest, type Read, type Schedule, type Tiling } from "./kernel.js";
import { chooseVectors } from "./vectors.js";

const WARP = 32;
const THREADS = 256;
const MAP_THREADS = 128;
const MOST_THREADS = 1024;
/** The elements that a thread of a reduction has in flight, unless it has more arrays to read than registers for them. */
const ITEMS = 16;
const MOST_CHUNKS = 4;
const MOST_LOADS_IN_CHUNKS = 4;
/** A reduction is compiled to fit this many blocks on a multiprocessor. A split one is quickest in exactly one such wave. */
const RESIDENT_BLOCKS = 4;
/** About how many instructions the GPU runs in the time that its memory takes for one byte. */
const COST_OF_BYTE = 3;
const MOST_MAP_TURNS = 6;
/** A map's threads take several turns only while each multiprocessor still gets this many blocks. */
const LEAST_MAP_BLOCKS = 32;
/** A thread's own running sum loses precision, so it takes at most this many turns. */
const MOST_TURNS = 256;
const MOST_SPLITS = 65535;
const SHORTEST_TILED_LOOP = 16;

const powerOfTwoFrom = (count: number): number => 2 ** Math.ceil(Math.log2(Math.max(1, count)));
const clamp = (value: number, least: number, most: number): number => Math.max(least, Math.min(most, value));
const unsplit = (grid: number, block: number, width: number): Launch => {
  return { grid, block, splits: 1, parts: 0, width, shift: Math.log2(width) };
};

const loadsOf = ({ terms }: LoopNest): Read[] => terms.filter(isRead).filter(({ array }) => array?.kind === "memory");
const bytesOf = (accesses: readonly Pick<Read, "array">[]): number =>
  accesses.reduce((sum, { array }) => sum + (array ? TYPES[array.type].bytes : 0), 0);

function chooseTiling(nest: LoopNest): Tiling | undefined {
  const last = nest.outer.length - 1;
  const across = loadsOf(nest).filter(
    ({ position }) => Math.abs(position.outer[last]) > 1 && position.outer.includes(1),
  );
  if (across.length === 0 || nest.writes[0].scatter) return undefined;
  const axis = across[0].position.outer.indexOf(1);
  const reads = across.filter(({ position }) => position.outer[axis] === 1).slice(0, 2);
  const used = Math.min(nest.outer[axis], nest.outer[last]) >= SHORTEST_TILED_LOOP;
  const side = bytesOf(reads) <= 4 ? 64 : 32;
  const counts = nest.outer.map((extent, loop) => (loop === axis || loop === last ? Math.ceil(extent / side) : extent));
  return { reads, axis, side, counts, used };
}

function scheduleMap(nest: LoopNest, multiprocessors: number): Schedule {
  const { outer, terms, writes } = nest;
  const tiling = chooseTiling(nest);
  const threads = tiling ? THREADS : MAP_THREADS;
  const { lanes, vectorEnd } = chooseVectors(nest);
  const blocks = Math.ceil(sizeOf(outer) / (threads * lanes));
  // While memory is the limit, one turn is quickest.
  const isLong = costOf(terms) > COST_OF_BYTE * bytesOf([...loadsOf(nest), ...writes]);
  const turns = isLong
    ? clamp(Math.floor(blocks / (multiprocessors * LEAST_MAP_BLOCKS)), 1, MOST_MAP_TURNS)
    : undefined;
  const grid = tiling?.used ? sizeOf(tiling.counts) : Math.ceil(blocks / (turns ?? 1));
  const launches = [unsplit(grid, threads, threads)];
  return { lanes, vectorEnd, chunks: 1, threads, turns, tiling, resident: false, splittable: false, launches };
}

/** How many blocks share inner loops that would take one block `turns` turns. `room` is how many would fill the GPU. */
function chooseSplits(turns: number, leastTurns: number, room: number): number {
  const toFill = Math.floor(Math.min(room, turns / leastTurns));
  const splits = clamp(Math.max(toFill, Math.ceil(turns / MOST_TURNS)), 1, MOST_SPLITS);
  return Math.ceil(turns / Math.ceil(turns / splits));
}

function rowLaunch(rows: number, threadsWanted: number, mostThreads: number): Launch {
  const width = Math.min(mostThreads, powerOfTwoFrom(threadsWanted));
  const block = Math.max(width, clamp(powerOfTwoFrom(rows * width), WARP, THREADS));
  return unsplit(Math.ceil((rows * width) / block), block, width);
}

/** `wave` is the number of blocks that the GPU runs at once. */
function rowLaunches({ outer, inner }: LoopNest, items: number, wave: number): Launch[] {
  const [rows, length] = [sizeOf(outer), sizeOf(inner)];
  const first = rowLaunch(rows, length / items, THREADS);
  const splits = chooseSplits(Math.ceil(length / (items * THREADS)), 2, wave / first.grid);
  if (splits === 1) return [first];
  return [
    { ...first, splits },
    { ...rowLaunch(rows, splits, THREADS), parts: splits },
  ];
}

function columnLaunches({ outer, inner }: LoopNest, lanes: number, chunks: number, wave: number): Launch[] {
  const [columns, length] = [sizeOf(outer), sizeOf(inner)];
  const launch = (height: number): Launch => {
    const width = Math.min(powerOfTwoFrom(columns / lanes), THREADS / height);
    return unsplit(Math.ceil(columns / (width * lanes)), THREADS, width);
  };
  const first = launch(Math.min(THREADS / WARP, powerOfTwoFrom(length / (4 * chunks))));
  const splits = chooseSplits(Math.ceil(length / (chunks * (THREADS / first.width))), 8, wave / first.grid);
  if (splits === 1) return [first];
  return [
    { ...first, splits },
    { ...launch(Math.min(WARP, powerOfTwoFrom(splits))), parts: splits },
  ];
}

export function schedule(nest: LoopNest, multiprocessors: number): Schedule {
  if (nest.form === "map") return scheduleMap(nest, multiprocessors);
  const { lanes, vectorEnd } = chooseVectors(nest);
  const loads = loadsOf(nest).length;
  const onePass = nest.passes.length === 1 && !nest.writesRows;
  // Several arrays keep enough loads in flight with fewer chunks, unless the chunks are to hold a row.
  const chunks =
    loads > MOST_LOADS_IN_CHUNKS ? 1 : Math.min(ITEMS / lanes, onePass && loads > 1 ? MOST_CHUNKS / 2 : MOST_CHUNKS);
  const plain = { lanes, vectorEnd, chunks, threads: THREADS, resident: false, splittable: false };
  const items = lanes * chunks;
  if (onePass) {
    const wave = RESIDENT_BLOCKS * multiprocessors;
    const launches = nest.form === "rows" ? rowLaunches(nest, items, wave) : columnLaunches(nest, lanes, chunks, wave);
    return { ...plain, blocks: RESIDENT_BLOCKS, splittable: true, launches };
  }
  const length = sizeOf(nest.inner);
  const threads = length <= THREADS * items ? THREADS : MOST_THREADS;
  const blocks = threads === THREADS ? RESIDENT_BLOCKS : 1;
  const launches = [rowLaunch(sizeOf(nest.outer), length / items, threads)];
  return { ...plain, threads, blocks, resident: length <= threads * items, launches };
}
