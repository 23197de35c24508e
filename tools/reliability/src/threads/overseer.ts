// Goes on with checked work of its own while Workers are terminated, and then sees that their resources go.
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import { isMainThread, workerData } from "node:worker_threads";
import { Context, DeviceBuffer, trim } from "cuda-memory";
import { blendOnHost, compare, type Kernels, loadKernels, pattern } from "../kernels.js";
import { bufferIdentity } from "./buffer-identity.js";
import { eventually, expectOnlyOwnObjects } from "./released.js";
import { type Allocated, terminateGroup } from "./terminate-group.js";
import type { State } from "./victim.js";

const GROUP = 20;

async function checkedWork(kernels: Kernels, salt: number): Promise<void> {
  const values = pattern(1000, salt);
  using buffer = await DeviceBuffer.from(values, { context: kernels.context });
  kernels.kernel("scramble").launch({ threads: 64 }, buffer, values.length, salt, 0);
  blendOnHost(values, undefined, salt);
  compare("the overseer's work", await buffer.toArray(), values);
}

export async function oversee(states: State[]): Promise<void> {
  using context = Context.open(0);
  const kernels = await loadKernels(context);
  await checkedWork(kernels, 0);
  const allocated: Allocated[] = [];
  for (let first = 0; first < states.length; first += GROUP) {
    let over = false;
    const group = terminateGroup(states.slice(first, first + GROUP)).finally(() => {
      over = true;
    });
    for (let salt = 0; !over; await setTimeout(10)) await checkedWork(kernels, ++salt);
    allocated.push(...(await group));
  }
  await checkedWork(kernels, 0);
  kernels.dispose();
  trim();
  assert(allocated.every(([, identity]) => identity !== undefined));
  await eventually(() => {
    const left = allocated.filter(([address, identity]) => bufferIdentity(address) === identity);
    assert.deepEqual(left, []);
  });
  await expectOnlyOwnObjects();
  console.log(`${states.length} Workers were terminated, and their memory was released.`);
}

if (!isMainThread) await oversee(workerData);
