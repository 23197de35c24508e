// One turn of a thread over its chunks: it loads them, and then computes.

import { costOf } from "../plan/cost.js";
import { isRead, type Read, type Term } from "../plan/kernel.js";
import { TYPES } from "../types/data-type.js";
import { type Chunks, eachLane, rolled } from "./chunks.js";
import {
  declareChunks,
  eachVector,
  isUniform,
  laneScope,
  loadIfVector,
  loadUnlessVector,
  varyingTerms,
} from "./loads.js";
import { reachable, readNow, type Scope } from "./scope.js";
import { writeChunk, writtenTerms } from "./stores.js";
import { lines, type Writer } from "./writer.js";

export interface Sweep {
  readonly chunks: Chunks;
  /** The terms that it reads or computes. */
  readonly terms: readonly Term[];
  /** The arrays of chunks that it shares with other sweeps, apart from those that it reads. */
  readonly shared: readonly string[];
}

/** A reduction of a formula up to this cost is unrolled, which is quicker to run. */
const MOST_UNROLLED_COST = 16;

function chunkReads(writer: Writer, terms: readonly Term[]): Read[] {
  return terms.filter(isRead).filter((read) => !isUniform(writer, read));
}

/** Only a load from memory gains from an early start. */
const isFromMemory = ({ array }: Read): boolean => array?.kind === "memory";

function loopOver(
  writer: Writer,
  sweep: Sweep,
  early: readonly Read[],
  neededLater: boolean,
  compute: (one: Chunks) => string,
): string {
  const reads = chunkReads(writer, sweep.terms);
  const late = reads.filter((read) => !early.includes(read));
  const arrays = [...sweep.shared, ...(neededLater ? reads : early).map((read) => writer.name("read", read))];
  const body = (one: Chunks) =>
    `${loadIfVector(writer, late, one)}\n${loadUnlessVector(writer, reads, one)}\n${compute(one)}`;
  return `${declareChunks(writer, reads, sweep.chunks)}
${loadIfVector(writer, early, sweep.chunks)}
${rolled(sweep.chunks, arrays, neededLater, body)}`;
}

/** Runs `lane` for each lane. */
export function reduceChunks(writer: Writer, sweep: Sweep, lane: string): string {
  const { chunks } = sweep;
  const varying = varyingTerms(writer);
  const terms = sweep.terms.filter((term) => varying.has(term));
  const reads = chunkReads(writer, sweep.terms);
  if (costOf(terms) > MOST_UNROLLED_COST)
    return loopOver(writer, sweep, reads.filter(isFromMemory), writer.kernel.resident, (one) =>
      eachLane(writer, one, lane),
    );
  return `${declareChunks(writer, reads, chunks)}
${loadIfVector(writer, reads, chunks)}
${loadUnlessVector(writer, reads, chunks)}
${eachLane(writer, chunks, lane)}`;
}

/** Computes the kernel's result in `scope`, and writes it. A resident row has no registers to spare for early loads. */
export function writeChunks(writer: Writer, sweep: Sweep, scope: Scope): string {
  const early = writer.kernel.resident ? [] : chunkReads(writer, sweep.terms).filter(isFromMemory);
  return loopOver(writer, sweep, early, false, (one) => writeChunk(writer, one, scope));
}

/** The 32-bit words of a read's vector. It has none if it is not one vector in memory, or is smaller than a word. */
function wordsOf(writer: Writer, { array, position }: Read): number {
  const isVector = array?.kind === "memory" && writer.laneStride(position) === "1";
  return isVector ? Math.floor((writer.kernel.lanes * TYPES[array.type].bytes) / 4) : 0;
}

/**
 * Computes and writes `count` chunks, one at a time. The next is loaded meanwhile, so that a long formula does not idle the
 * memory. It is held as whole words, since splitting it into lanes would wait for it.
 */
export function mapChunks(
  writer: Writer,
  chunks: Chunks,
  count: string,
  given?: (term: Term) => string | undefined,
): string {
  const one = { ...chunks, count: 1, inLoop: true };
  const reads = chunkReads(writer, reachable(writtenTerms(writer)));
  const early = reads.filter((read) => wordsOf(writer, read) > 0);
  const each = (code: (next: string, type: string, read: Read) => string) =>
    lines(early, (read) => code(writer.name("next", read), `Lanes<unsigned, ${wordsOf(writer, read)}>`, read));
  const loadNext = eachVector(
    writer,
    one,
    each((next, type, read) => `${next} = *(const ${type}*)&${readNow(writer, read)};`),
  );
  return `${each((next, type) => `${type} ${next};`)}
{
const int u = 0;
${loadNext}
}
#pragma unroll 1
for (int done = 0; done < ${count}; done++) {
${declareChunks(writer, reads, one)}
${each((next, _, read) => `memcpy(${writer.name("read", read)}, &${next}, sizeof(${next}));`)}
if (done + 1 < ${count}) {
const int u = done + 1;
${loadNext}
}
const int u = done;
${loadIfVector(
  writer,
  reads.filter((read) => !early.includes(read)),
  one,
)}
${loadUnlessVector(writer, reads, one)}
${writeChunk(writer, one, laneScope(writer, given))}
}`;
}
