// A pool may be destroyed only after a synchronizing call has covered its frees. See queued-frees.ts for why.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { memset, Stream, trim } from "cuda-safe";
import { holdStream, traceCalls } from "cuda-sim";
import { cuStreamCreate, cuStreamDestroy } from "cuda-sys/driver";
import { drainReleasesSync } from "cuda-sys/host";
import { needsConcurrentKernels, needsSimulator } from "cuda-testing";
import { expect, vi } from "vitest";
import { integers, pause, read, test } from "./fixture.js";

/** Too large to be kept as a spare, so that disposing queues its free at once. */
const BLOCK = 17 << 20;

/** Calls `body` with a stream of the given kind. */
async function withStream(context, kind, body) {
  const raw = new BigUint64Array(1);
  if (kind !== "its own") expect(context.stream.enqueue({}, () => cuStreamCreate(raw, 1))).toBe(0);
  const stream = raw[0] ? Stream.borrow(raw[0], { context }) : context.createStream();
  await body(stream);
  stream.dispose();
  trim();
  if (raw[0]) expect(cuStreamDestroy(raw[0])).toBe(0);
}

/** Collects the calls that free, synchronize and destroy a pool, without synchronizing anything itself. */
function tracePool() {
  const calls = [];
  let trace = traceCalls();
  const seen = () => {
    // Leaves the release thread at rest, so that no call falls between two traces.
    drainReleasesSync();
    calls.push(...trace.stop().filter((name) => /FreeAsync|Synchronize|PoolDestroy/.test(name)));
    trace = traceCalls();
    return calls;
  };
  return { seen, [Symbol.dispose]: () => trace.stop() };
}

const SETTLED = ["cuMemFreeAsync", "cuEventSynchronize", "cuMemPoolDestroy"];

test.for(["its own", "a borrowed", "a borrowed and disposed"])(
  "a pool outlasts its free on %s stream, and a synchronizing call comes between",
  async (kind, { context, latch, skip }) => {
    needsSimulator({ skip }, "a trace of calls");
    trim();
    await withStream(context, kind, async (stream) => {
      const pool = context.createPool();
      const memory = pool.alloc(BLOCK, { stream });
      latch.hold(stream);
      using trace = tracePool();
      memory.dispose();
      if (kind.endsWith("disposed")) stream.dispose();
      pool.dispose();
      await pause();
      expect(trace.seen()).toEqual(["cuMemFreeAsync"]);
      latch.release();
      await vi.waitFor(() => expect(trace.seen()).toEqual(SETTLED), 60_000);
    });
  },
);

test.for(["its own", "a borrowed"])(
  "a free on %s stream that only a query saw finish is still synchronized",
  async (kind, { context, skip }) => {
    needsSimulator({ skip }, "a trace of calls");
    trim();
    await withStream(context, kind, async (stream) => {
      const pool = context.createPool();
      using trace = tracePool();
      pool.alloc(BLOCK, { stream }).dispose();
      while (!stream.done) await pause(1);
      pool.dispose();
      await vi.waitFor(() => expect(trace.seen()).toEqual(SETTLED), 60_000);
    });
  },
);

test("a pool waits neither for streams it freed nothing on, nor for later work", async ({ context, latch, skip }) => {
  needsSimulator({ skip }, "a trace of calls");
  trim();
  using unrelated = context.createStream();
  using stream = context.createStream();
  const pool = context.createPool();
  const memory = pool.alloc(BLOCK, { stream });
  latch.hold(unrelated);
  using trace = tracePool();
  memory.dispose();
  pool.dispose();
  latch.hold(stream);
  await vi.waitFor(() => expect(trace.seen()).toEqual(SETTLED), 60_000);
});

test.for([
  ["its own", "cuStreamSynchronize"],
  ["a borrowed", "cuEventSynchronize"],
])("a terminated Worker's pool outlasts its free on %s stream", async ([kind, call], { context, skip }) => {
  needsSimulator({ skip }, "a trace of calls");
  trim();
  using lent = context.createStream();
  const source = `
    const { Context, Stream } = require("cuda-safe");
    const { parentPort, workerData: lent } = require("node:worker_threads");
    const context = Context.default();
    const stream = lent ? Stream.borrow(lent) : context.createStream();
    const memory = context.createPool().alloc(${BLOCK}, { stream });
    parentPort.once("message", () => {
      memory.dispose();
      parentPort.postMessage("freed");
      for (;;);
    });
    stream.synchronize();
    parentPort.postMessage(stream.handle);`;
  const worker = new Worker(source, { eval: true, workerData: kind === "a borrowed" && lent.handle });
  const [handle] = await once(worker, "message");
  using hold = holdStream(handle);
  using trace = tracePool();
  worker.postMessage("free");
  await once(worker, "message");
  await worker.terminate();
  await pause();
  expect(trace.seen()).not.toContain("cuMemPoolDestroy");
  hold.release();
  await vi.waitFor(() => expect(trace.seen().slice(-2)).toEqual([call, "cuMemPoolDestroy"]), 60_000);
});

test("giving a pool's memory back does not wait for another stream's kernel", async ({ context, latch, skip }) => {
  needsConcurrentKernels({ skip });
  using held = context.createStream();
  using output = integers(context, [0]);
  const pool = context.createPool({ releaseThreshold: 0 });
  const memory = pool.alloc(BLOCK);
  latch.hold(held);
  memory.dispose();
  pool.dispose();
  await pause();
  memset(output, 4, { type: "i32" });
  expect([read(output), held.done]).toEqual([[4], false]);
});
