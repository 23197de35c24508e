// node ticket-races.js [--generations 2] [--rounds 20]
// Workers race to open or revoke the same tickets, and to drop the last hold on memory. Each then leaves memory of its
// own to this thread, and ends or is terminated.
import assert from "node:assert/strict";
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Context, DeviceBuffer, PinnedBuffer, trim } from "cuda-memory";
import { countOptions } from "../count-options.js";
import { compare, pattern } from "../kernels.js";
import { makeParcel, openParcel, type Parcel } from "../programs/parcel.js";
import { expectOnlyOwnObjects } from "./released.js";
import type { Race, Result } from "./ticket-racer.js";

const RACERS = 3;
const { generations, rounds } = countOptions({ generations: 2, rounds: 20 });
using context = Context.open(0);

async function check(parcel: Parcel): Promise<void> {
  using buffer = openParcel(parcel, { context });
  compare("a racer's memory", await buffer.toArray(), parcel.model);
}

/** Gives the parcels that the racers made. */
async function race(workers: Worker[], salt: number): Promise<Parcel[]> {
  const model = pattern(1000, salt);
  const buffer = await (salt % 3 === 0
    ? PinnedBuffer.from(model, { context })
    : DeviceBuffer.from(model, { context, pooled: salt % 3 === 1 }));
  const share = () => makeParcel(buffer, model, true);
  const [contested, ...own] = await Promise.all([share(), ...workers.map(share)]);
  buffer.dispose();
  const missing = new Int32Array(new SharedArrayBuffer(4)).fill(workers.length);
  const results = await Promise.all(
    workers.map(async (worker, i): Promise<Result> => {
      worker.postMessage({ contested, own: own[i], revokes: i === salt % 4, missing } satisfies Race);
      return (await once(worker, "message"))[0];
    }),
  );
  assert.equal(results.filter(({ won }) => won).length, 1, "a ticket must go to exactly one thread");
  return results.map(({ made }) => made);
}

let left: Parcel[] = [];
for (let generation = 0; generation < generations; generation++) {
  const workers = Array.from({ length: RACERS }, () => new Worker(new URL("ticket-racer.js", import.meta.url)));
  for (let round = 0; round < rounds; round++) {
    // Those of the last generation are freed while the new Workers take over their pools.
    [left] = await Promise.all([race(workers, generation * rounds + round), ...left.map(check)]);
  }
  workers[0].postMessage("end");
  await Promise.all(workers.map((worker, i) => (i === 0 ? once(worker, "exit") : worker.terminate())));
}
await Promise.all(left.map(check));
trim();
await expectOnlyOwnObjects();
console.log(`${generations * rounds} contested tickets went to one thread each, and their memory was released.`);
