// The main thread and a Worker each run 64 copies at once on two contexts, while a third party keeps changing the
// thread's current context.
import assert from "node:assert/strict";
import { once } from "node:events";
import { isMainThread, Worker, workerData } from "node:worker_threads";
import { Context, Device, DeviceBuffer } from "cuda-memory";
import { CUpointer_attribute, cuCtxCreate, cuCtxSetCurrent, cuPointerGetAttribute } from "cuda-sys/driver";
import { compare, pattern } from "../kernels.js";

function createRawContext(): bigint {
  const raw = new BigUint64Array(1);
  assert.equal(cuCtxCreate(raw, null, 0, 0), 0);
  return raw[0];
}

function contextOf(address: bigint): bigint {
  const raw = new BigUint64Array(1);
  assert.equal(cuPointerGetAttribute(raw, CUpointer_attribute.CU_POINTER_ATTRIBUTE_CONTEXT, address), 0);
  return raw[0];
}

async function roundTrip(context: Context, salt: number): Promise<void> {
  const values = pattern(salt % 4 === 0 ? 700_001 : 5000 + salt, salt);
  cuCtxSetCurrent(null);
  using buffer = await DeviceBuffer.from(values, { context, pooled: false });
  assert.equal(contextOf(buffer.address), context.handle);
  cuCtxSetCurrent(null);
  compare(`copy ${salt}`, await buffer.toArray(), values);
}

const { second, arrived } = isMainThread
  ? { second: Device.count() > 1 ? undefined : createRawContext(), arrived: new Int32Array(new SharedArrayBuffer(4)) }
  : workerData;
const worker = isMainThread ? new Worker(new URL(import.meta.url), { workerData: { second, arrived } }) : undefined;
const ended = worker && once(worker, "exit");
const contexts = [Context.open(0), second ? Context.borrow(second) : Context.open(1)];

Atomics.add(arrived, 0, 1);
Atomics.notify(arrived, 0);
Atomics.wait(arrived, 0, 1, 60_000);
await Promise.all(Array.from({ length: 64 }, (_, i) => roundTrip(contexts[(i >> 2) % 2], i + (isMainThread ? 0 : 64))));
for (const context of contexts) context.dispose();
if (ended) {
  assert.deepEqual(await ended, [0]);
  console.log("128 round trips are intact.");
}
