// Waiting for all of a context's streams. Waits that overlap build on each other, so that each costs only as much as
// the streams that have had new work since the one before.
import { abortable } from "./aborting.js";
import { refuseInCapture } from "./capture.js";
import type { DriverContext } from "./driver-context.js";
import { type Timeline, timelines } from "./timeline.js";
import { awaitStream } from "./waiting.js";

/** The waits of one context that overlap in time. */
class Chain {
  /** Ends the waits for streams once every caller has given up. */
  readonly controller = new AbortController();
  callers = 0;
  /** Resolves when all that the chain covers has finished. */
  over: Promise<unknown> = Promise.resolve();

  extend(driver: DriverContext): void {
    const waits = [this.over];
    for (const timeline of timelines) {
      if (timeline.driver !== driver || this.#covers(timeline)) continue;
      // Async, so that a failure on one stream does not leave the waits on the others unheard.
      waits.push((async () => awaitStream(timeline, this.controller.signal))());
      timeline.awaited = { chain: this, position: timeline.position, transfers: timeline.transfers.latest };
    }
    this.over = Promise.all(waits);
  }

  #covers({ awaited, exposed, position, transfers }: Timeline): boolean {
    return (
      awaited?.chain === this && !exposed && awaited.position === position && awaited.transfers === transfers.latest
    );
  }
}

/** A reason that nobody sees. The default one would cost a stack trace at every wait. */
const ABANDONED = Symbol("no caller is waiting");
const chains = new WeakMap<DriverContext, Chain>();

export function timelinesOf(driver: DriverContext): Timeline[] {
  return [...timelines].filter((timeline) => timeline.driver === driver);
}

/** Resolves once everything that this thread has on the context's streams now has finished. */
export function awaitContext(driver: DriverContext, signal?: AbortSignal): Promise<void> {
  refuseInCapture("Waiting");
  signal?.throwIfAborted();
  const chain = chains.get(driver) ?? new Chain();
  const close = () => chains.get(driver) === chain && chains.delete(driver);
  chains.set(driver, chain);
  chain.callers++;
  chain.extend(driver);
  // A later wait must not inherit a failure that may not come again.
  chain.over.catch(close);
  return abortable(chain.over, signal).finally(() => {
    if (--chain.callers > 0) return;
    close();
    chain.controller.abort(ABANDONED);
  });
}
