// Raw handles that belong to someone else.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { downloadAsync, memset, Stream, trim } from "cuda-safe";
import { traceCalls } from "cuda-sim";
import {
  cuGraphDestroy,
  cuStreamBeginCapture,
  cuStreamCreate,
  cuStreamDestroy,
  cuStreamEndCapture,
  cuStreamSynchronize,
} from "cuda-sys/driver";
import { drainReleasesSync } from "cuda-sys/host";
import { needsSimulator, runScript } from "cuda-testing";
import { isAllocated } from "cuda-testing/is-allocated";
import { expect, vi } from "vitest";
import { integers, pause, read, test } from "./fixture.js";

function rawStream(context) {
  const raw = new BigUint64Array(1);
  expect(context.stream.enqueue({}, () => cuStreamCreate(raw, 1))).toBe(0);
  return raw[0];
}

test("a release waits for the work on a borrowed stream without holding up other work", async ({ context, latch }) => {
  using output = integers(context, [0]);
  const raw = rawStream(context);
  const pinned = context.allocPinned(4);
  const stream = Stream.borrow(raw, { context });
  latch.hold(stream);
  pinned.dispose();
  await pause();
  memset(output, 3, { type: "i32" });
  expect([read(output), stream.done]).toEqual([[3], false]);
  latch.release();
  stream.dispose();
  trim();
  expect(cuStreamDestroy(raw)).toBe(0);
});

test("a borrowed stream is not touched once it and its buffers are disposed", async ({ context, skip }) => {
  needsSimulator({ skip }, "tracing driver calls");
  trim();
  const raw = rawStream(context);
  {
    using stream = Stream.borrow(raw, { context });
    using memory = context.alloc(4, { stream });
    memset(memory, 1);
  }
  expect(cuStreamDestroy(raw)).toBe(0);
  const trace = traceCalls();
  await pause(50);
  expect(trace.stop().filter((name) => /^cu(Stream|MemFreeAsync|EventRecord)/.test(name))).toEqual([]);
});

test("disposing a borrowed stream whose work is over leaves its owner's capture intact", ({ context }) => {
  const raw = rawStream(context);
  const stream = Stream.borrow(raw, { context });
  const memory = context.alloc(4, { stream });
  memset(memory, 1);
  stream.synchronize();
  const graph = new BigUint64Array(1);
  expect(cuStreamBeginCapture(raw, 1)).toBe(0);
  stream.dispose();
  expect(cuStreamEndCapture(raw, graph)).toBe(0);
  memory.dispose();
  trim();
  expect([cuGraphDestroy(graph[0]), cuStreamDestroy(raw)]).toEqual([0, 0]);
});

test.for(["pinned", "plain", "pooled"])(
  "a borrowed stream is not touched for %s memory that is released later",
  async (kind, { context, latch, skip }) => {
    needsSimulator({ skip }, "a destroyed stream that answers with an error");
    const raw = rawStream(context);
    const stream = Stream.borrow(raw, { context });
    const memory =
      kind === "pinned" ? context.allocPinned(4, { stream }) : context.alloc(4, { stream, pooled: kind === "pooled" });
    latch.hold(stream);
    stream.dispose();
    memset(memory, 1);
    const copy = downloadAsync(memory, "u8");
    memory.dispose();
    latch.release();
    expect([cuStreamSynchronize(raw), cuStreamDestroy(raw)]).toEqual([0, 0]);
    expect([...(await copy)]).toEqual([1, 1, 1, 1]);
    await context.finished();
    trim();
  },
);

test("a Worker that is terminated in a capture leaves a borrowed stream usable", async () => {
  const worker = `
    import { parentPort, workerData } from "node:worker_threads";
    import { Stream } from "cuda-safe";
    Stream.borrow(workerData).capture(() => { parentPort.postMessage(0); for (;;); });`;
  const { stdout, code } = await runScript(`
    import { once } from "node:events";
    import { Worker } from "node:worker_threads";
    import { Context, download, memset } from "cuda-safe";
    const stream = Context.default().createStream();
    const worker = new Worker(${JSON.stringify(worker)}, { eval: true, workerData: stream.handle });
    await once(worker, "message");
    await worker.terminate();
    const memory = Context.default().alloc(1, { stream });
    memset(memory, 7);
    console.log(download(memory, "u8")[0]);`);
  expect([code, stdout]).toEqual([0, "7\n"]);
});

test("a Worker's memory outlasts its work on a borrowed stream", async () => {
  const worker = `
    import { workerData } from "node:worker_threads";
    import { Context, PinnedMemory, Stream } from "cuda-safe";
    const context = Context.default();
    const module = context.compileSync(
      "__global__ void late(volatile int* flag, int* data) { while (!flag[0]) __nanosleep(10000); *data = 5; flag[1] = *(volatile int*)data; }");
    module.kernel("late").launch({ grid: 1, block: 1, stream: Stream.borrow(workerData.stream) }, PinnedMemory.borrow(workerData.flag, 8), context.alloc(4));`;
  const { stdout, code } = await runScript(`
    import { once } from "node:events";
    import { setTimeout } from "node:timers/promises";
    import { Worker } from "node:worker_threads";
    import { Context } from "cuda-safe";
    import { cuStreamCreate, cuStreamSynchronize } from "cuda-sys/driver";
    const flag = Context.default().allocPinned(8);
    const view = flag.viewSync("i32").fill(0);
    const raw = new BigUint64Array(1);
    cuStreamCreate(raw, 1);
    await once(new Worker(${JSON.stringify(worker)}, { eval: true, workerData: { stream: raw[0], flag: flag.address } }), "exit");
    await setTimeout(100);
    view[0] = 1;
    console.log(cuStreamSynchronize(raw[0]), view[1]);`);
  expect([code, stdout]).toEqual([0, "0 5\n"]);
});

test.for([
  ["is terminated", "", "for (;;);"],
  ["is terminated after a fill of its own", "memset(memory, 1, { stream });", "for (;;);"],
  ["throws", "", "throw new Error();"],
])("a Worker's memory outlasts raw work on a borrowed stream if it %s", async ([, first, last], { context, latch }) => {
  const source = `
    const { parentPort, workerData: { lent, held } } = require("node:worker_threads");
    const { Context, memset, Stream } = require("cuda-safe");
    const { cuMemsetD8Async } = require("cuda-sys/driver");
    const [stream, memory] = [Stream.borrow(lent), Context.default().alloc(64)];
    Context.default().synchronize();
    try {
      stream.enqueue({ writes: [memory] }, (raw) => {
        ${first}
        parentPort.postMessage(memory.address);
        Atomics.wait(held, 0, 0);
        parentPort.postMessage(cuMemsetD8Async(memory.address, 2, 64, raw));
        ${last}
      });
    } catch {}`;
  using lender = context.createStream();
  const held = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(source, { eval: true, workerData: { lent: lender.handle, held } });
  const exited = once(worker, "exit");
  const [address] = await once(worker, "message");
  lender.synchronize();
  latch.hold(lender);
  Atomics.store(held, 0, 1);
  Atomics.notify(held, 0);
  expect(await once(worker, "message")).toEqual([0]);
  await (last.startsWith("for") ? worker.terminate() : exited);
  drainReleasesSync();
  expect(isAllocated(address)).toBe(true);
  latch.release();
  lender.synchronize();
  await vi.waitFor(() => expect(isAllocated(address)).toBe(false), 60_000);
});

test("a primary context that was borrowed before it was opened is the same context", async () => {
  const { stdout } = await runScript(`
    import { Context, download } from "cuda-safe";
    import { cuDevicePrimaryCtxRetain, cuInit } from "cuda-sys/driver";
    const raw = new BigUint64Array(1);
    cuInit(0);
    cuDevicePrimaryCtxRetain(raw, 0);
    const memory = Context.borrow(raw[0]).alloc(4);
    Context.default().compileSync("__global__ void set(int* out) { *out = 9; }").kernel("set").launch({ threads: 1 }, memory);
    console.log(download(memory, "i32")[0]);`);
  expect(stdout).toBe("9\n");
});
