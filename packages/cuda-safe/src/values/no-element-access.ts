// JavaScript would take an array on the GPU for an array of `undefined`s. These traps throw instead.
import { inspect } from "node:util";

type Refusal = (doing: "index" | "iterate over", value: object) => Error;

interface Iteration {
  compared: boolean;
}

/** The iterator that was opened last. It is cleared when any iterator advances, or in the next microtask. */
let unstarted: Iteration | undefined;

/**
 * Throws at the first step, except in a test's comparison. Vitest's and Jest's matchers, even `not.toBe`, open two
 * iterators and advance the second one first. In that case each yields a description of its object.
 */
function* steps(value: object, refusal: Refusal, own: Iteration, earlier: Iteration | undefined): Iterator<string> {
  unstarted = undefined;
  if (earlier) earlier.compared = true;
  else if (!own.compared) throw refusal("iterate over", value);
  yield inspect(value);
}

/** Enough, as loops and `typedArray.set` start at 0. A proxy could trap every index, but would slow each `await`. */
const TRAPPED_INDICES = 256;

/** Makes indexing and iterating throw what `refusal` gives. Done at run time, so that the types allow neither. */
export function refuseElementAccess(prototype: object, refusal: Refusal): void {
  function iterate(this: object): Iterator<string> {
    const earlier = unstarted;
    unstarted = { compared: false };
    Promise.resolve().then(() => {
      unstarted = undefined;
    });
    return steps(this, refusal, unstarted, earlier);
  }
  function refuseIndex(this: object): never {
    throw refusal("index", this);
  }
  Object.defineProperty(prototype, Symbol.iterator, { value: iterate, writable: true, configurable: true });
  for (let i = 0; i < TRAPPED_INDICES; i++) Object.defineProperty(prototype, i, { get: refuseIndex, set: refuseIndex });
}
