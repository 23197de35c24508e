import type { Context } from "cuda-memory";

/** The simulator's clock is a GPU's, on which this is about a millisecond. */
const CYCLES = 2_000_000;
const DEPTH = 16;

/** Keeps kernels queued on a stream of their own. The result waits for the last of them. */
export async function keepGpuBusy(context: Context): Promise<() => Promise<void>> {
  const module = await context.compile(
    "__global__ void spin(long long cycles) { for (long long start = clock64(); clock64() - start < cycles;) __nanosleep(100000); }",
  );
  const stream = context.createStream();
  const topUp = () => {
    for (let i = 0; i < DEPTH; i++) module.kernel("spin").launch({ threads: 1, stream }, CYCLES);
    return stream.record();
  };
  const events = [topUp(), topUp()];
  const timer = setInterval(() => {
    if (!events[0].done) return;
    events.shift()?.dispose();
    events.push(topUp());
  }, 2);
  return async () => {
    clearInterval(timer);
    await stream.finished();
    for (const owner of [...events, stream, module]) owner.dispose();
  };
}
