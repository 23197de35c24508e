// The real timers and clock, taken at load. A test's fake ones would lose a transfer's next step, and with it all
// later transfers.
import timers from "node:timers";

export const setImmediate: typeof timers.setImmediate = timers.setImmediate;
export const setTimeout: typeof timers.setTimeout = timers.setTimeout;
export const queueMicrotask: (task: () => void) => void = globalThis.queueMicrotask;
const { hrtime } = process;

/** In milliseconds. Not `performance.now`, whose first use loads modules that take a millisecond or two. */
export function now(): number {
  const time = hrtime();
  return time[0] * 1e3 + time[1] / 1e6;
}
