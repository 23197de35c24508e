// How work reaches a stream.

import { pauseReleases, resumeReleases } from "cuda-sys/host";
import { deferReleases } from "../ownership/ref-counted.js";
import type { AccessHistory, WorkQueue } from "./access-history.js";
import { capture } from "./capture.js";
import type { StreamHandle } from "./stream-handle.js";
import type { Access } from "./tracked-handle.js";

/** While raw calls run: the one stream that may be given other work, or null if there are several. */
let enqueuing: StreamHandle | null | undefined;

export const isEnqueuing = (): boolean => enqueuing !== undefined;

/** Nothing is known of the raw work until the callback has returned, so nothing can be ordered with it before. */
export function refuseInEnqueue(doing: string): void {
  if (isEnqueuing()) throw new TypeError(`${doing} cannot be done inside enqueue's callback. Do it before or after.`);
}

/** Orders `stream` after the work that conflicts with `accesses`, and runs `work` under its context. */
export function submit<T>(stream: StreamHandle, accesses: readonly Access[], work: (stream: bigint) => T): T {
  if (enqueuing !== stream) refuseInEnqueue("Work on another stream");
  const queue: WorkQueue = capture ? capture.branch(stream) : stream;
  const captured = capture?.track(accesses);
  const historyAt = (i: number): AccessHistory<WorkQueue> => (captured ? captured[i] : accesses[i].handle.history);
  for (let i = 0; i < accesses.length; i++) historyAt(i).order(queue, accesses[i].writes);
  stream.driver.enter();
  // A capture has its own pause, until it ends.
  const paused = !capture && pauseReleases(false, stream.driver.raw);
  try {
    return queue.run(work);
  } finally {
    if (paused) resumeReleases();
    // Also after a failure, since part of the work may have been queued.
    for (let i = 0; i < accesses.length; i++) historyAt(i).record(queue, accesses[i].writes);
  }
}

/** Whether `submit` does nothing special for work on `stream` now. Every fast path asks this first. */
export function allowsFastPath(stream: StreamHandle): boolean {
  return capture === undefined && enqueuing === undefined && stream.isOwned === true;
}

/** False if `submit` would have nothing to order or refuse for this access. */
export function requiresSlowPath(stream: StreamHandle, { handle, writes }: Access): boolean {
  return !allowsFastPath(stream) || handle.history.requiresSlowPath(stream, writes);
}

/** One stream's share of some raw calls. */
export interface RawWork {
  readonly stream: StreamHandle;
  readonly accesses: readonly Access[];
}

/**
 * As `submit` on each stream, around one callback of the caller's. It runs under the first stream's context. What it
 * disposes stays until it has returned.
 */
export function submitRaw<T>(works: readonly RawWork[], callback: () => T): T {
  const from = (index: number): T => {
    const { stream, accesses } = works[index];
    try {
      return submit(stream, accesses, () => (index > 0 ? from(index - 1) : runRaw(works, callback)));
    } finally {
      // The calls may have launched kernels that print, or freed memory of a pool.
      if (capture) {
        stream.driver.mayPrint = true;
      } else {
        stream.lastRawWork = stream.position;
        stream.requireSynchronize();
      }
    }
  };
  const result = deferReleases(true, () => from(works.length - 1));
  if (!(result instanceof Promise)) return result;
  result.catch(() => {});
  throw new TypeError("enqueue: the callback must be synchronous. What it queues after an await is not tracked.");
}

function runRaw<T>(works: readonly RawWork[], callback: () => T): T {
  const outer = enqueuing;
  enqueuing = works.length === 1 ? works[0].stream : null;
  try {
    return callback();
  } finally {
    enqueuing = outer;
  }
}
