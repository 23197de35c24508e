// Bounds the compiles that run at once, since each has a thread and NVRTC's memory.

/** At least four, so that a long compile does not hold up all others on a small machine. */
const mostAtOnce = () => Math.min(16, Math.max(4, process.getBuiltinModule("node:os").availableParallelism()));

let running = 0;
let waiting: (() => void)[] = [];
/** The oldest of those waiting, last first. `shift` would make a long queue quadratic. */
let oldest: (() => void)[] = [];

/** Runs `work` now, or in order of arrival once there is room. */
export async function inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
  if (running < mostAtOnce()) running++;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await work();
  } finally {
    if (oldest.length === 0) [oldest, waiting] = [waiting.reverse(), []];
    const next = oldest.pop();
    if (next) next();
    else running--;
  }
}
