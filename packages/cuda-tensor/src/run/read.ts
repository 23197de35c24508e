// From a formula to an array on the host.

import { download, downloadAsync, type ElementType, type Memory, type NewArrayOf } from "cuda-memory";
import { checkOptions, checkSignal, deferRead, refuseInCapture, retainMemory } from "cuda-safe/extension";
import { isContiguous } from "../formula/layout.js";
import type { Node, Place } from "../formula/node.js";
import { astype, convert } from "../operations/elementwise.js";
import { TYPES } from "../types/data-type.js";
import { checkInputs, Job } from "./job.js";
import { chooseSite, namedPlace, type PlaceOptions } from "./site.js";

export interface ReadOptions extends PlaceOptions {
  /** Rejects the promise. Work that is already queued still runs. */
  signal?: AbortSignal | undefined;
}

type Values = NewArrayOf<ElementType>;

interface Reading {
  /** It has the type in which the host gets the values. */
  readonly root: Node;
  readonly named: Place | undefined;
  readonly signal: AbortSignal | undefined;
}

function checkReading(doing: string, node: Node, given: ReadOptions | undefined): Reading {
  const options = checkOptions(doing, given, ["stream", "context", "signal"]);
  const named = namedPlace(doing, options);
  const signal = checkSignal(doing, options.signal);
  refuseInCapture(`Reading a tensor by ${doing}`);
  signal?.throwIfAborted();
  return { root: convert(astype(node, node.type), TYPES[node.type].computed), named, signal };
}

/** The memory that already holds the values, if there is one. A stored `bool` may be any byte, which a kernel makes 0 or 1. */
function storedValues(doing: string, { root, named }: Reading): Memory | undefined {
  if (root.kind !== "load" || root.type === "bool" || !isContiguous(root.shape, root.detail)) return undefined;
  chooseSite(doing, root.place, named);
  checkInputs(doing, [root]);
  const { bytes } = TYPES[root.type];
  return root.detail.memory.slice(root.detail.offset * bytes, (root.detail.offset + root.size) * bytes);
}

/** Runs the job when its kernels are compiled, or before one of its tensors is written, whichever comes first. */
function runWhenCompiled(job: Job, { root, signal }: Reading): Promise<Memory> {
  const { memories, program } = job;
  const retained = program.inputs.map(({ slot }) => (memories[slot] = retainMemory(memories[slot] as Memory)));
  return new Promise((resolve, reject) => {
    let over = false;
    const end = (outcome: () => void) => {
      if (over) return;
      over = true;
      cancel();
      signal?.removeEventListener("abort", abort);
      try {
        outcome();
      } catch (error) {
        reject(error);
      }
      for (const memory of retained) memory.dispose();
    };
    const finish = () =>
      end(() => {
        job.relocate([root]);
        resolve(job.run()[0]);
      });
    const abort = () => end(() => reject(signal?.reason));
    const cancel = deferRead(retained, finish);
    signal?.addEventListener("abort", abort);
    const compile = async () => {
      do await job.program.compile();
      while (!over && job.relocate([root]));
    };
    compile().then(finish, (error) => end(() => reject(error)));
  });
}

async function downloadAndFree(result: Memory, { root, signal }: Reading): Promise<Values> {
  using memory = result;
  return await downloadAsync(memory, TYPES[root.type].buffer, { signal });
}

export function read(doing: string, node: Node, options: ReadOptions | undefined): Promise<Values> {
  const reading = checkReading(doing, node, options);
  const { root, named, signal } = reading;
  const stored = storedValues(doing, reading);
  if (stored) return downloadAsync(stored, TYPES[root.type].buffer, { stream: named?.stream, signal });
  const job = new Job(doing, [root], undefined, named);
  // Writes through a view of host memory are not tracked, so a read of it cannot be put off.
  const readsHost = job.memories.some((memory) => memory !== undefined && memory.kind !== "device");
  if (readsHost || job.program.isCompiled()) return downloadAndFree(job.run()[0], reading);
  return runWhenCompiled(job, reading).then((result) => downloadAndFree(result, reading));
}

export function readSync(doing: string, node: Node, options: PlaceOptions | undefined): Values {
  const reading = checkReading(doing, node, options);
  const { root, named } = reading;
  const stored = storedValues(doing, reading);
  if (stored) return download(stored, TYPES[root.type].buffer, { stream: named?.stream });
  using result = new Job(doing, [root], undefined, named).run()[0];
  return download(result, TYPES[root.type].buffer);
}
