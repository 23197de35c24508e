// Workers move a view of pinned memory to a new object, post it here and end. This thread loads no addon.
import assert from "node:assert/strict";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";
import { collectGarbage } from "../collect-garbage.js";
import { compare, pattern } from "../kernels.js";

const LENGTH = 1 << 20;
const ENDINGS = ["disposes", "forgets", "exits", "is terminated"];

/** A byte stream moves any buffer, also where `ArrayBuffer.prototype.transfer` does not exist. */
async function moveAway(bytes: Uint8Array<ArrayBuffer>): Promise<ArrayBuffer> {
  const stream = new ReadableStream({ type: "bytes", start: (controller) => controller.enqueue(bytes) });
  return ((await stream.getReader().read()).value as Uint8Array<ArrayBuffer>).buffer;
}

async function postMovedView(ending: string): Promise<void> {
  const { Context, trim } = await import("cuda-memory");
  const context = Context.open(0);
  const memory = context.allocPinned(4 * LENGTH);
  Object.assign(globalThis, { memory });
  const view = (await memory.view()) as Uint8Array<ArrayBuffer>;
  view.set(new Uint8Array(pattern(LENGTH, 5).buffer));
  const alias = await moveAway(view);
  assert.equal(view.length, 0);
  parentPort?.postMessage(alias, [alias]);
  assert.equal(alias.byteLength, 0);
  if (ending === "disposes") {
    memory.dispose();
    context.dispose();
    await collectGarbage();
    trim();
  }
  if (ending === "exits") process.exit();
  if (ending === "is terminated") await setTimeout(60_000);
}

async function readAfter(ending: string): Promise<void> {
  const worker = new Worker(new URL(import.meta.url), { workerData: ending });
  const ended = once(worker, "exit");
  const [alias] = await once(worker, "message");
  if (ending === "is terminated") void worker.terminate();
  await ended;
  // The Worker's resources are released on another thread, after it has ended.
  for (let round = 0; round < 5; round++) {
    await setTimeout(60);
    compare(`after a Worker that ${ending}`, new Uint32Array(alias), pattern(LENGTH, 5));
  }
}

if (isMainThread) {
  await Promise.all(ENDINGS.map(readAfter));
  await collectGarbage();
  console.log("The moved views are intact.");
} else {
  await postMovedView(workerData);
}
