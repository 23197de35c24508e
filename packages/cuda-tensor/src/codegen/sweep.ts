// One turn of a thread over its chunks: it loads them, and then computes.

import { isRead, type Read, type Term } from "../plan/kernel.js";
import { type Chunks, eachLane, rolled } from "./chunks.js";
import { declareChunks, isUniform, laneScope, loadIfVector, loadUnlessVector, varyingTerms } from "./loads.js";
import { reachable, type Scope } from "./scope.js";
import { writeChunk, writtenTerms } from "./stores.js";
import type { Writer } from "./writer.js";

export interface Sweep {
  readonly chunks: Chunks;
  /** The terms that it reads or computes. */
  readonly terms: readonly Term[];
  /** The arrays of chunks that it shares with other sweeps, apart from those that it reads. */
  readonly shared: readonly string[];
}

const MOST_UNROLLED_OPERATIONS = 3;

/** Whether a term takes only an instruction or two, rather than a call or a division. */
function isLight(term: Term): boolean {
  if (term.kind === "apply") return !/\w\(|[/%]/.test(term.instruction.code);
  return !isRead(term) || term.array?.kind !== "random";
}

function chunkReads(writer: Writer, { terms }: Sweep): Read[] {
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
  const reads = chunkReads(writer, sweep);
  const late = reads.filter((read) => !early.includes(read));
  const arrays = [...sweep.shared, ...(neededLater ? reads : early).map((read) => writer.name("read", read))];
  const body = (one: Chunks) =>
    `${loadIfVector(writer, late, one)}\n${loadUnlessVector(writer, reads, one)}\n${compute(one)}`;
  return `${declareChunks(writer, reads, sweep.chunks)}
${loadIfVector(writer, early, sweep.chunks)}
${rolled(writer, sweep.chunks, arrays, neededLater, body)}`;
}

/** Runs `lane` for each lane. */
export function reduceChunks(writer: Writer, sweep: Sweep, lane: string): string {
  const { chunks } = sweep;
  const varying = varyingTerms(writer);
  const terms = sweep.terms.filter((term) => varying.has(term));
  const reads = chunkReads(writer, sweep);
  const operations = terms.filter(({ kind }) => kind === "apply").length;
  if (!terms.every(isLight) || operations > MOST_UNROLLED_OPERATIONS)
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
  const early = writer.kernel.resident ? [] : chunkReads(writer, sweep).filter(isFromMemory);
  return loopOver(writer, sweep, early, false, (one) => writeChunk(writer, one, scope));
}

/** `writeChunks`, for a sweep that shares nothing but the terms that are `given`. */
export function mapChunks(writer: Writer, chunks: Chunks, given?: (term: Term) => string | undefined): string {
  return writeChunks(writer, { chunks, terms: reachable(writtenTerms(writer)), shared: [] }, laneScope(writer, given));
}
