// A buffer has a `length`, so JavaScript would take it for an array of `undefined`s. These traps throw instead.
import { inspect } from "node:util";
import { describe } from "cuda-safe/extension";

function refusal(doing: string, buffer: unknown): TypeError {
  return new TypeError(
    `Cannot ${doing} a ${describe(buffer)}, which is not an array. Read it with \`await buffer.toArray()\`, ` +
      "and change it with write() or fill().",
  );
}

interface Iteration {
  compared: boolean;
}

/** The latest iteration, until any takes a step or the current task ends. */
let unstarted: Iteration | undefined;

/**
 * Throws at the first step, except in a comparison. The matchers of Vitest and Jest, even `not.toBe`, compare two
 * iterables by opening both and stepping the later one first. They get a description of each buffer.
 */
function* steps(buffer: object, own: Iteration, earlier: Iteration | undefined): Iterator<string> {
  unstarted = undefined;
  if (earlier) earlier.compared = true;
  else if (!own.compared) throw refusal("iterate over", buffer);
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
  throw refusal("index", this);
}

/** Loops and `typedArray.set` start at 0. Only a proxy could trap every index, and it slows each `await` of a buffer. */
const TRAPPED_INDICES = 256;

/** Done at run time, so that the types do not say that a buffer is iterable. */
export function refuseElementAccess(prototype: object): void {
  Object.defineProperty(prototype, Symbol.iterator, { value: iterate, writable: true, configurable: true });
  for (let i = 0; i < TRAPPED_INDICES; i++) Object.defineProperty(prototype, i, { get: refuseIndex, set: refuseIndex });
}
