// Waiting for all of a context's streams. Waits that overlap build on each other, so that each costs only as much as
// the streams that have had new work since the one before.

import { refuseInCapture } from "../ordering/capture.js";
import { type Dependencies, merge } from "../ordering/dependencies.js";
import { type StreamHandle, streamsOf } from "../ordering/stream-handle.js";
import type { DriverContext } from "../ownership/driver-context.js";
import { abortable } from "../values/abort.js";
import { awaitStream } from "./waiting.js";

/** The waits of one context that overlap in time. */
class SharedWait {
  /** Ends the waits for streams once every caller has given up. */
  readonly controller = new AbortController();
  callers = 0;
  /** Resolves when all that it covers has finished. */
  over: Promise<unknown> = Promise.resolve();

  /** How far it has waited for each stream. */
  readonly #reach = new WeakMap<StreamHandle, { position: number; transfers: number }>();

  extend(driver: DriverContext): void {
    const waits = [this.over];
    for (const stream of streamsOf(driver)) {
      if (this.#covers(stream)) continue;
      // Async, so that a failure on one stream does not leave the other waits' rejections unhandled.
      waits.push((async () => awaitStream(stream, this.controller.signal))());
      this.#reach.set(stream, { position: stream.position, transfers: stream.transfers.latest });
    }
    this.over = Promise.all(waits);
  }

  #covers(stream: StreamHandle): boolean {
    const reach = this.#reach.get(stream);
    return !stream.exposed && reach?.position === stream.position && reach.transfers === stream.transfers.latest;
  }
}

/** A reason that nobody sees. The default one would cost a stack trace at every wait. */
const ABANDONED = Symbol("no caller is waiting");
const sharedWaits = new WeakMap<DriverContext, SharedWait>();

/** Resolves once everything that this thread has on the context's streams now has finished. */
export function awaitContext(driver: DriverContext, signal?: AbortSignal): Promise<void> {
  refuseInCapture("Waiting");
  signal?.throwIfAborted();
  const shared = sharedWaits.get(driver) ?? new SharedWait();
  const close = () => sharedWaits.get(driver) === shared && sharedWaits.delete(driver);
  sharedWaits.set(driver, shared);
  shared.callers++;
  shared.extend(driver);
  // A later wait must not inherit a failure that may not come again.
  shared.over.catch(close);
  return abortable(shared.over, signal).finally(() => {
    if (--shared.callers > 0) return;
    close();
    shared.controller.abort(ABANDONED);
  });
}

/** What a wait for the context that begins now has to check when it is over. */
export function dependenciesOfContext(driver: DriverContext): Dependencies {
  let found: Dependencies;
  for (const stream of streamsOf(driver)) found = merge(found, stream.dependenciesOfWait());
  return found;
}
