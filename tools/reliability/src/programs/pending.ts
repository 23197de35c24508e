import assert from "node:assert/strict";
import type { Waiting } from "./operations.js";

/** The promises that a program did not await. They must all have resolved by its end. */
export class Pending {
  readonly #promises: Promise<unknown>[] = [];

  add(promise: Promise<unknown>): void {
    promise.catch(() => {});
    this.#promises.push(promise);
  }

  /** Gives the promise back if the program is to await it. */
  wait(waiting: Waiting, promise: Promise<unknown>): Promise<unknown> | undefined {
    return waiting === "awaited" ? promise : void this.add(promise);
  }

  /** With a `refusal`, makes the attempt, which must throw or reject with that message. */
  isRefused(refusal: RegExp | undefined, attempt: () => unknown): boolean {
    if (!refusal) return false;
    let outcome: unknown;
    try {
      outcome = attempt();
    } catch (error) {
      outcome = Promise.reject(error);
    }
    assert(outcome instanceof Promise, `This should have been refused with ${refusal}.`);
    this.add(assert.rejects(outcome, refusal));
    return true;
  }

  async finished(): Promise<void> {
    await Promise.all(this.#promises);
  }
}
