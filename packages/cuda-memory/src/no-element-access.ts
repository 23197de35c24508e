// A buffer has a `length`, so JavaScript would take it for an array of `undefined`s. These traps throw instead.
import { inspect } from "node:util";
import { describe } from "cuda-safe/extension";

function notAnArrayError(doing: string, buffer: unknown): TypeError {
  return new TypeError(
    `Cannot ${doing} a ${describe(buffer)}, which is not an array. Read it with \`await buffer.toArray()\`, ` +
      "and change it with write() or fill().",
  );
}

interface Iteration {
  compared: boolean;
}

/** The iterator that was opened last. It is cleared when any iterator advances, or in the next microtask. */
let unstarted: Iteration | undefined;

/**
 * Throws at the first step, except in a test's comparison. Vitest's and Jest's matchers, even `not.toBe`, open two
 * iterators and advance the second one first. In that case each yields a description of its buffer.
 */
function* steps(buffer: object, own: Iteration, earlier: Iteration | undefined): Iterator<string> {
  unstarted = undefined;
  if (earlier) earlier.compared = true;
  else if (!own.compared) throw notAnArrayError("iterate over", buffer);
  yield inspect(buffer);
}

function iterate(this: object): Iterator<string> {
  const earlier = unstarted;
  unstarted = { compared: false };
  Promise.resolve().then(() => {
    unstarted = undefined;
  });
  return steps(this, unstarted, earlier);
}

function refuseIndex(this: object): never {
  throw notAnArrayError("index", this);
}

/** Enough, as loops and `typedArray.set` start at 0. A proxy could trap every index, but would slow each `await`. */
const TRAPPED_INDICES = 256;

/** Done at run time, so that the types do not say that a buffer is iterable. */
export function refuseElementAccess(prototype: object): void {
  Object.defineProperty(prototype, Symbol.iterator, { value: iterate, writable: true, configurable: true });
  for (let i = 0; i < TRAPPED_INDICES; i++) Object.defineProperty(prototype, i, { get: refuseIndex, set: refuseIndex });
}
