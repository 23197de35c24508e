// The real timers and clock, taken at load. A test's fake ones would lose a transfer's next step, and with it all
// later transfers.
import timers from "node:timers";

export const setImmediate: typeof timers.setImmediate = timers.setImmediate;
export const setTimeout: typeof timers.setTimeout = timers.setTimeout;
export const queueMicrotask: (task: () => void) => void = globalThis.queueMicrotask;
export const now: () => number = performance.now.bind(performance);
