// The main thread and several Workers run random programs, while Workers are terminated and replaced at random.
// The programs send each other tickets.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Context } from "cuda-memory";
import { isActive } from "cuda-sim";
import { fillDriverCaches } from "../driver-caches.js";
import { type Footprint, settledFootprint } from "../footprint.js";
import { loadKernels } from "../kernels.js";
import { seededRandom } from "../seeded-random.js";
import { Exchange } from "./exchange.js";
import { type Load, runLoad } from "./load.js";

export interface SoakOptions {
  operations: number;
  /** How often the footprint is measured. */
  phases: number;
  workers: number;
  /** The longest that a Worker lives, in milliseconds. */
  life: number;
  /** The MiB by which resident memory may grow. */
  slack: number;
  seed: number;
}

/**
 * How far a figure may end above its value after the first phase, which warms every cache. Resident memory
 * wanders with what malloc keeps. The simulator keeps a thread for each stream that was ever busy at once.
 */
const allowedGrowth = (residentMiB: number): Footprint => ({
  residentMiB,
  deviceMiB: 4,
  threads: isActive() ? 24 : 0,
  descriptors: 0,
  nativeObjects: 0,
});

export function startLoadWorker(load: Load, exchange: Exchange): Worker {
  const worker = new Worker(new URL("load-worker.js", import.meta.url), { workerData: load });
  exchange.connect(worker);
  return worker;
}

/** The thread that serves long waits starts with the first, which a random program may take minutes to make. */
async function startWaitingThread(context: Context): Promise<void> {
  using kernels = await loadKernels(context);
  kernels.kernel("linger").launch({ threads: 1 }, 100_000_000);
  await context.stream.finished();
}

/** Prints the figures, and returns those that are not flat. */
export async function soakWorkers(options: SoakOptions): Promise<string[]> {
  const { operations, phases, workers, life, slack, seed } = options;
  if (phases < 2) throw new RangeError("--phases must be at least 2, since the first is compared with the last.");
  using context = Context.open(0);
  await startWaitingThread(context);
  const { nativeObjects } = await settledFootprint(context);
  const random = seededRandom(seed);
  const counter = new Int32Array(new SharedArrayBuffer(4));
  const exchange = new Exchange(random);
  const start = performance.now();
  let terminated = 0;

  async function keepOneWorker(until: number): Promise<void> {
    while (Atomics.load(counter, 0) < until) {
      const worker = startLoadWorker({ seed: random(2 ** 17), counter, until }, exchange);
      let timer: NodeJS.Timeout | undefined;
      // Node itself leaks the descriptors of the modules that a terminated Worker was importing.
      worker.once("message", () => {
        timer = setTimeout(() => worker.terminate(), random(life));
      });
      const [code] = await once(worker, "exit");
      clearTimeout(timer);
      if (code !== 0) terminated++;
    }
  }

  const rows: Footprint[] = [];
  console.log(`${workers} Workers and the main thread on ${context.device.name}, seed ${seed}`);
  for (let phase = 1; phase <= phases; phase++) {
    const until = Math.ceil((operations * phase) / phases);
    const others = Array.from({ length: workers }, () => keepOneWorker(until));
    await Promise.all([runLoad({ seed: random(2 ** 17), counter, until }, exchange), ...others]);
    exchange.revokeUnreceived();
    if (!isActive()) {
      // Streams that are still waiting for their release would add to the peak.
      await settledFootprint(context);
      fillDriverCaches(context, workers + 1);
    }
    const row = await settledFootprint(context);
    rows.push(row);
    console.log(
      `${counter[0]} operations, ${terminated} Workers terminated, ${((performance.now() - start) / 1000).toFixed(1)} s: ` +
        `resident ${row.residentMiB} MiB, device ${row.deviceMiB} MiB, ${row.threads} threads, ${row.descriptors} descriptors` +
        (isActive() ? `, ${row.nativeObjects} native objects` : ""),
    );
  }
  console.log(
    `${exchange.passed} tickets were passed between threads, of which ${exchange.revoked} were revoked unopened.`,
  );
  // No cache keeps native objects, so a leak of one counts in the first phase too.
  const [first, last] = [{ ...rows[0], nativeObjects }, rows[phases - 1]];
  const allowed = allowedGrowth(slack);
  return (Object.keys(allowed) as (keyof Footprint)[])
    .filter((figure) => last[figure] > first[figure] + allowed[figure])
    .map((figure) => `${figure} grew from ${first[figure]} to ${last[figure]}`);
}
