import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import type { State } from "./victim.js";

export type Allocated = [address: bigint, identity: bigint | undefined];

/** Terminates one Worker in each of `states`, and returns what they had allocated. This loads no addon itself. */
export async function terminateGroup(states: State[]): Promise<Allocated[]> {
  const workers = states.map((workerData) => new Worker(new URL("victim.js", import.meta.url), { workerData }));
  // All get ready first, since loading a module would wait for the others' kernels.
  const allocated = await Promise.all(workers.map(async (worker) => (await once(worker, "message"))[0] as Allocated[]));
  await Promise.all(
    workers.map(async (worker, i) => {
      worker.postMessage("go");
      await once(worker, "message");
      await setTimeout(i);
      await worker.terminate();
    }),
  );
  return allocated.flat();
}
