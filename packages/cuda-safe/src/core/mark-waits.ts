// Waiting for events: poll between turns of the event loop, then sleep on a thread.
import { type EventWait, waitForEvent } from "cuda-sys/host";
import { listenForAbort, stopListening } from "./aborting.js";
import { besideCaptures } from "./capture-mode.js";
import { now, setImmediate, setTimeout } from "./clock.js";
import { type Mark, WAITING } from "./mark.js";
import { PositionQueue } from "./position-queue.js";

interface Wait {
  readonly position: number;
  readonly mark: Mark;
  readonly pollUntil: number;
  readonly signal: AbortSignal | undefined;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
  readonly abort: () => void;
  /** Whether a query is scheduled or the thread has its event. That query lets go of the mark if it has settled. */
  watched: boolean;
  sleeping: EventWait | undefined;
  settled: boolean;
}

/** The waits for one stream's events. Those pass in order, so only the first is asked about, however many there are. */
export class MarkWaits {
  readonly #waits = new PositionQueue<Wait>();

  /** Resolves once `mark` is passed. An aborted wait rejects, and no longer keeps the process alive. */
  add(mark: Mark, signal: AbortSignal | undefined, pollMilliseconds: number): Promise<void> {
    if (signal?.aborted) return Promise.reject(signal.reason);
    return new Promise((resolve, reject) => {
      const wait: Wait = {
        position: mark.position,
        mark: mark.retain(),
        pollUntil: now() + pollMilliseconds,
        signal,
        resolve,
        reject,
        abort: () => this.#abort(wait),
        watched: false,
        sleeping: undefined,
        settled: false,
      };
      listenForAbort(signal, wait.abort);
      this.#waits.add(wait);
      this.#watchFirst();
    });
  }

  #abort(wait: Wait): void {
    wait.settled = true;
    wait.reject(wait.signal?.reason);
    if (wait.watched) wait.sleeping?.keepAlive(false);
    else wait.mark.release();
    this.#watchFirst();
  }

  #first(): Wait | undefined {
    while (this.#waits.first?.settled) this.#waits.shift();
    return this.#waits.first;
  }

  #watchFirst(): void {
    const wait = this.#first();
    if (!wait || wait.watched) return;
    wait.watched = true;
    setImmediate(() => this.#step(wait));
  }

  /** `status` is what the thread found. */
  #step(first: Wait, status?: number): void {
    if (!this.#settle(first, status)) return;
    for (let wait = this.#first(); wait && !wait.watched; wait = this.#first()) {
      wait.watched = true;
      this.#settle(wait, undefined);
    }
  }

  /** Returns whether the wait is over. If not, its next step is scheduled. */
  #settle(wait: Wait, status: number | undefined): boolean {
    const { mark } = wait;
    try {
      if (!wait.settled) {
        if (!(status === undefined ? mark.query() : besideCaptures(WAITING, () => mark.observe(status)))) {
          const step = (found?: number) => this.#step(wait, found);
          if (now() < wait.pollUntil) setImmediate(step);
          // The waiting thread cannot be called off, and a borrowed event may be destroyed after an abort.
          else if (mark.borrowed) setTimeout(step, 1);
          else wait.sleeping = waitForEvent(mark.driver.raw, mark.raw, step);
          return false;
        }
        wait.resolve();
      }
    } catch (error) {
      wait.reject(error);
    }
    wait.settled = true;
    stopListening(wait.signal, wait.abort);
    mark.release();
    return true;
  }
}
