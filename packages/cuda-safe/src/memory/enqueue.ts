// Raw work for libraries that are built on this package. Unlike `stream.enqueue`, it trusts the callback not to use the
// raw stream later, so the stream keeps its fast paths.

import type { CUdeviceptr, CUstream } from "cuda-sys/driver";
import type { Context } from "../context/context.js";
import { contextOrDefault } from "../ordering/context-handle.js";
import { allowsFastRaw, submitRawFast } from "../ordering/fast-raw.js";
import { OperandList, type Operands } from "../ordering/operands.js";
import { chooseStream } from "../ordering/stream-choice.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { type RawWork, submitRaw } from "../ordering/submit.js";
import { writing } from "../ordering/tracked-handle.js";
import { Stream } from "../stream/stream.js";
import { checkFunction, checkInteger, checkOptions } from "../values/checks.js";
import { describe } from "../values/describe.js";
import { allocateScratch } from "./allocate.js";
import type { DeviceMemory } from "./device-memory.js";

export interface EnqueueOptions extends Operands {
  /** What errors about the operands and the stream call this work. The default is `"enqueue"`. */
  name?: string;
  /** The default is the stream being captured, or else the context's. */
  stream?: Stream | undefined;
  /** The default is that of the stream or the first operand, or else `defaultContext()`. */
  context?: Context | undefined;
  /** Device memory that only this work uses. It is freed in stream order. */
  scratchBytes?: number;
}

/** What raw calls get. Neither may be used after the callback has returned. */
export interface RawTarget {
  stream: CUstream;
  /** Zero without `scratchBytes`. */
  scratch: CUdeviceptr;
}

const OPTIONS = ["reads", "writes", "stream", "context", "scratchBytes", "name"];

/** Runs raw calls that queue work on one stream, with its context current. They are ordered as a launch would be. */
export function enqueue<T>(options: EnqueueOptions, queue: (target: RawTarget) => T): T {
  checkFunction("enqueue: the second argument", queue);
  return enqueueRequest(readOptions(options), queue);
}

/** Gives a function that does as `enqueue` each time. It reads the options only once, and refers to the operands. */
export function prepareEnqueue<T>(options: EnqueueOptions, queue: (target: RawTarget) => T): () => T {
  checkFunction("prepareEnqueue: the second argument", queue);
  const request = readOptions(options);
  return () => enqueueRequest(request, queue);
}

function enqueueRequest<T>(request: ReturnType<typeof readOptions>, queue: (target: RawTarget) => T): T {
  const { name, named, context, operands, scratchBytes } = request;
  const stream = chooseStream(name, named, context.held.stream);
  if (scratchBytes === 0 && allowsFastRaw(stream, operands)) return submitRawFast(stream, operands, queue);
  return enqueueRequests([request], ([target]) => queue(target));
}

/** As `enqueue`, for calls that queue work on several streams at once. The first stream's context is current. */
export function enqueueAll<T>(list: readonly EnqueueOptions[], queue: (targets: RawTarget[]) => T): T {
  checkFunction("enqueueAll: the second argument", queue);
  if (!Array.isArray(list) || list.length === 0)
    throw new TypeError(`enqueueAll: expected an array of options, one for each stream, but got ${describe(list)}.`);
  return enqueueRequests([...list].map(readOptions), queue);
}

function enqueueRequests<T>(requests: ReturnType<typeof readOptions>[], queue: (targets: RawTarget[]) => T): T {
  const works = requests.map(({ name, named, context, operands }) => {
    const stream = chooseStream(name, named, context.held.stream);
    return { stream, accesses: operands.accesses(stream.driver) };
  });
  refuseConflicts(requests[0].name, works);
  const scratches: DeviceMemory[] = [];
  try {
    const targets = works.map(({ stream, accesses }, i) => {
      const { context, scratchBytes } = requests[i];
      if (scratchBytes === 0) return { stream: stream.raw, scratch: 0n };
      const scratch = allocateScratch(context, stream, scratchBytes);
      scratches.push(scratch);
      accesses.push(writing(scratch.held));
      return { stream: stream.raw, scratch: scratch.start };
    });
    return submitRaw(works, () => queue(targets));
  } finally {
    for (const scratch of scratches) scratch.dispose();
  }
}

function readOptions(options: EnqueueOptions) {
  const checked = checkOptions("enqueue", options, OPTIONS);
  const { name = "enqueue", reads, writes, stream: named, context: given, scratchBytes = 0 } = checked;
  if (typeof name !== "string") throw new TypeError(`enqueue: name must be a string, but got ${describe(name)}.`);
  const operands = new OperandList(name, reads, writes);
  const first = named instanceof Stream ? named : (operands.writes[0] ?? operands.reads[0]);
  // What is made in a context keeps working after that is disposed, so only a context that is named has to be live.
  const context = given === undefined && first ? first.context : contextOrDefault(name, given);
  return { name, named, context, operands, scratchBytes: checkInteger("enqueue: scratchBytes", scratchBytes) };
}

/** The streams of one call cannot wait for each other, since their work is queued together. */
function refuseConflicts(name: string, works: readonly RawWork[]): void {
  if (works.length === 1) return;
  const seen = new Map<object, { stream: StreamHandle; shared: boolean; written: boolean }>();
  for (const { stream, accesses } of works) {
    for (const { handle, writes } of accesses) {
      const state = seen.get(handle.history) ?? { stream, shared: false, written: false };
      seen.set(handle.history, state);
      state.shared ||= state.stream !== stream;
      state.written ||= writes;
      if (state.shared && state.written)
        throw new TypeError(
          `${name}: one stream writes to an allocation that another uses. Use two calls, or two allocations.`,
        );
    }
  }
}
