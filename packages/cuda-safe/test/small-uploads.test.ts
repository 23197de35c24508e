import { Worker } from "node:worker_threads";
import { download, downloadAsync, memcpy3D, memcpy3DAsync, memcpyAsync, memset, trim } from "cuda-safe";
import { holdStream, liveObjects } from "cuda-sim";
import { needsConcurrentKernels, needsManagedMemory, needsSimulator } from "cuda-testing";
import { createLatch } from "cuda-testing/latch";
import { describe, expect } from "vitest";
import { integers, isPending, pause, read, test } from "./fixture.js";

const MIB = 2 ** 20;
const ALLOCATORS = { device: "alloc", pinned: "allocPinned", managed: "allocManaged" };

describe.each(Object.keys(ALLOCATORS))("to %s memory", (kind) => {
  const allocate = (context, bytes, skip) => {
    if (kind === "managed") needsManagedMemory({ skip });
    return context[ALLOCATORS[kind]](bytes);
  };

  test.for([
    [4, false],
    [4, true],
    [70_000, true],
    [MIB, false],
    [MIB, true],
  ])("one array is reused between uploads of %i bytes (busy: %s)", async ([bytes, busy], { context, latch, skip }) => {
    using memory = allocate(context, 4 * bytes, skip);
    const array = new Uint8Array(bytes);
    context.synchronize();
    if (busy) latch.hold(context.stream);
    const uploads = [1, 2, 3, 4].map((value, i) => memcpyAsync(memory.slice(i * bytes), array.fill(value)));
    array.fill(9);
    if (busy) expect(await isPending(uploads[0])).toBe(true);
    latch.release();
    await Promise.all(uploads);
    const expected = Buffer.concat([1, 2, 3, 4].map((value) => Buffer.alloc(bytes, value)));
    expect(expected.equals(download(memory, "u8"))).toBe(true);
  });

  test("launches behind flat and pitched uploads do not block", async ({ context, kernels, latch, skip }) => {
    using memory = allocate(context, 4, skip);
    using other = context.createStream();
    const array = new Int32Array(1);
    latch.hold(context.stream);
    const uploads = [memcpyAsync(memory, array.fill(2))];
    kernels.step.launch({ threads: 1, stream: other }, memory, 1);
    using first = context.alloc(4);
    kernels.add.launch({ threads: 1 }, first, memory, 0, 1);
    uploads.push(memcpy3DAsync(memory, array.fill(5), { widthBytes: 4 }));
    array.fill(0);
    kernels.step.launch({ threads: 1 }, memory, 1);
    latch.release();
    await Promise.all(uploads);
    expect([read(first), read(memory)]).toEqual([[7], [16]]);
  });
});

test("a pitched upload to an array takes only its rows, in the call", async ({ context, latch }) => {
  using array = context.createArray({ width: 2, height: 2, format: "u8" });
  const source = Uint8Array.of(0, 1, 2, 0, 0, 3, 4, 0);
  const box = { widthBytes: 2, height: 2 };
  latch.hold(context.stream);
  const upload = memcpy3DAsync(array, { data: source, pitch: 4, x: 1 }, box);
  source.fill(9);
  latch.release();
  await upload;
  const result = new Uint8Array(4);
  memcpy3D(result, array, box);
  expect([...result]).toEqual([1, 2, 3, 4]);
});

test("a view is reused between uploads like any array", async ({ context, latch }) => {
  using pinned = context.allocPinned(4);
  using memory = context.alloc(16);
  const view = await pinned.view("i32");
  latch.hold(context.stream);
  const uploads = [1, 2, 3, 4].map((value, i) => memcpyAsync(memory.slice(4 * i), view.fill(value)));
  latch.release();
  await Promise.all(uploads);
  expect(read(memory)).toEqual([1, 2, 3, 4]);
  pinned.detachViews();
});

test("an upload behind a pending download takes its bytes, and does not block", async ({ context, latch }) => {
  using memory = integers(context, [1]);
  const array = Int32Array.of(2);
  latch.hold(context.stream);
  const [before, upload] = [downloadAsync(memory, "i32"), memcpyAsync(memory, array)];
  array.fill(3);
  latch.release();
  await upload;
  expect([[...(await before)], read(memory)]).toEqual([[1], [2]]);
});

test("more uploads than the driver's queue holds do not block", async ({ context, latch }) => {
  using memory = context.alloc(4 * 3000);
  const array = new Int32Array(1);
  latch.hold(context.stream);
  const uploads = Array.from({ length: 3000 }, (_, i) => memcpyAsync(memory.slice(4 * i), array.fill(i)));
  latch.release();
  await Promise.all(uploads);
  expect(read(memory)).toEqual(uploads.map((_, i) => i));
});

test("uploads are right while another thread keeps the engine busy", async ({ context, kernels }) => {
  const source = `
    const { Context, memcpy } = require("cuda-safe");
    const [memory, array] = [Context.default().alloc(16 << 20), new Uint8Array(16 << 20)];
    require("node:worker_threads").parentPort.postMessage("ready");
    for (;;) memcpy(memory, array);`;
  const worker = new Worker(source, { eval: true });
  await new Promise((resolve) => worker.once("message", resolve));
  using memory = context.alloc(MIB);
  const array = new Int32Array(MIB / 4);
  for (let round = 0; round < 20; round++) {
    context.synchronize();
    const upload = memcpyAsync(memory, array.fill(round));
    array.fill(-1);
    kernels.step.launch({ threads: 1 }, memory.slice(MIB - 4), 1);
    await upload;
    const result = download(memory, "i32");
    expect([result[0], result.at(-2), result.at(-1)]).toEqual([round, round, 3 * round + 1]);
  }
  await worker.terminate();
});

test("a launch follows an upload that the engine has left on the bus", async ({ context, kernels, skip }) => {
  needsSimulator({ skip }, "holding the engine's stream");
  using memory = integers(context, [0]);
  using hold = holdStream(context.held.driver.engine.stream);
  await pause();
  const upload = memcpyAsync(memory, Int32Array.of(2));
  kernels.step.launch({ threads: 1 }, memory, 1);
  expect(await isPending(upload)).toBe(true);
  hold.release();
  await upload;
  expect(read(memory)).toEqual([7]);
});

test("staging memory is reused beside a stream that is held, and goes with trim", async ({ context, latch, skip }) => {
  needsSimulator({ skip }, "counting native objects");
  using stream = context.createStream();
  using held = context.alloc(4);
  using memory = context.alloc(MIB, { stream });
  trim();
  const before = liveObjects().pinnedMemory;
  latch.hold(context.stream);
  const waiting = [];
  for (let i = 0; i < 50; i++) {
    waiting.push(memcpyAsync(held, Int32Array.of(i)));
    await memcpyAsync(memory, new Uint8Array(MIB), { stream });
  }
  expect(liveObjects().pinnedMemory - before).toBeLessThan(16);
  latch.release();
  await Promise.all(waiting);
  trim();
  expect(liveObjects().pinnedMemory).toBe(before);
});

test("a small read of a module's variable follows a launch on another stream", async ({ context, latch, skip }) => {
  needsConcurrentKernels({ skip });
  using module = await context.compile("__device__ int counter; __global__ void set(int v) { counter = v; }");
  using other = context.createStream();
  const [variable, seen] = [module.global("counter"), new Int32Array(1)];
  memset(variable, 0);
  context.synchronize();
  await pause();
  latch.hold(other);
  module.kernel("set").launch({ threads: 1, stream: other }, 7);
  const reading = memcpyAsync(seen, variable);
  latch.release();
  await reading;
  expect(seen[0]).toBe(7);
});

test("an upload from a view of its own target moves as memmove does", async ({ context }) => {
  using pinned = context.allocPinned(800_000);
  const view = await pinned.view("i32");
  const expected = view.map((_, i) => i);
  view.set(expected);
  await memcpyAsync(pinned.slice(4), view.subarray(0, -1));
  expect(Buffer.from(expected.copyWithin(1, 0).buffer).equals(download(pinned, "u8"))).toBe(true);
  pinned.detachViews();
});

test("uploads that have finished take no place in the queue", async ({ context, kernels, latch }) => {
  using memory = context.alloc(4);
  using second = await createLatch(context);
  latch.hold(context.stream);
  const uploads = Array.from({ length: 512 }, () => memcpyAsync(memory, Int32Array.of(1)));
  latch.release();
  context.synchronize();
  second.hold(context.stream);
  uploads.push(memcpyAsync(memory, Int32Array.of(2)));
  kernels.step.launch({ threads: 1 }, memory, 1);
  second.release();
  await Promise.all(uploads);
  expect([read(memory), second.timedOut]).toEqual([[7], false]);
});
