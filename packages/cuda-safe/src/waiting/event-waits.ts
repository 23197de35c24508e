// Waiting for events: poll between turns of the event loop, then sleep on a thread.

import { type EventWait, waitForEvent } from "cuda-sys/host";
import { WAITING } from "../device/errors.js";
import type { EventHandle } from "../ordering/event-handle.js";
import { PositionQueue } from "../ordering/position-queue.js";
import { withRelaxedCaptureMode } from "../ownership/capture-mode.js";
import { listenForAbort, stopListening } from "../values/abort.js";
import { now, setImmediate, setTimeout } from "../values/clock.js";

interface Wait {
  readonly position: number;
  readonly event: EventHandle;
  readonly pollUntil: number;
  readonly signal: AbortSignal | undefined;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
  readonly abort: () => void;
  /** Whether a query is scheduled, or the waiting thread has the event. If so, that step releases the event. */
  watched: boolean;
  sleeping: EventWait | undefined;
  settled: boolean;
}

/** The waits for one stream's events. Events pass in order, so only the first is polled, however many there are. */
export class EventWaits {
  readonly #waits = new PositionQueue<Wait>();

  /** Resolves once `event` is passed. An aborted wait rejects, and no longer keeps the process alive. */
  add(event: EventHandle, signal: AbortSignal | undefined, pollMilliseconds: number): Promise<void> {
    if (signal?.aborted) return Promise.reject(signal.reason);
    return new Promise((resolve, reject) => {
      const wait: Wait = {
        position: event.position,
        event: event.retain(),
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
    else wait.event.release();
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

  /** `status` is the waiting thread's answer, if it comes from there. */
  #step(first: Wait, status?: number): void {
    if (!this.#settle(first, status)) return;
    for (let wait = this.#first(); wait && !wait.watched; wait = this.#first()) {
      wait.watched = true;
      this.#settle(wait, undefined);
    }
  }

  /** Returns whether the wait is over. If not, its next step is scheduled. */
  #settle(wait: Wait, status: number | undefined): boolean {
    const { event } = wait;
    try {
      if (!wait.settled) {
        if (!(status === undefined ? event.query() : withRelaxedCaptureMode(WAITING, () => event.isPassed(status)))) {
          const step = (found?: number) => this.#step(wait, found);
          if (now() < wait.pollUntil) setImmediate(step);
          // The waiting thread cannot be cancelled, and a borrowed event may be destroyed after an abort.
          else if (event.borrowed) setTimeout(step, 1);
          else wait.sleeping = waitForEvent(event.driver.raw, event.raw, step);
          return false;
        }
        wait.resolve();
      }
    } catch (error) {
      wait.reject(error);
    }
    wait.settled = true;
    stopListening(wait.signal, wait.abort);
    event.release();
    return true;
  }
}
