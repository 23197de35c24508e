// Promise 4.
import { downloadAsync, memcpy, memcpyAsync, memset } from "cuda-safe";
import { traceCalls } from "cuda-sim";
import { cuMemsetD32Async } from "cuda-sys/driver";
import { needsConcurrentKernels, needsSimulator } from "cuda-testing";
import { expect } from "vitest";
import { integers, isPending, pause, read, test } from "./fixture.js";

test("a read on another stream follows the write", async ({ context, kernels, latch }) => {
  using other = context.createStream();
  using data = integers(context, [0]);
  using output = integers(context, [0], { stream: other });
  latch.hold(context.stream);
  kernels.set.launch({ threads: 1 }, data, 10, 1);
  kernels.add.launch({ threads: 1, stream: other }, output, data, 1, 1);
  expect(await isPending(other.finished())).toBe(true);
  latch.release();
  expect(read(output)).toEqual([11]);
});

test("a write follows the reads on every other stream", async ({ context, kernels, latch }) => {
  using slow = context.createStream();
  using fast = context.createStream();
  using data = integers(context, [1]);
  using first = integers(context, [0]);
  using second = integers(context, [0]);
  latch.hold(slow);
  kernels.add.launch({ threads: 1, stream: slow }, first, data, 0, 1);
  kernels.add.launch({ threads: 1, stream: fast }, second, data, 0, 1);
  memset(data.slice(0, 4), 0);
  expect(await isPending(context.stream.finished())).toBe(true);
  latch.release();
  expect([first, second, data].map((memory) => read(memory))).toEqual([[1], [1], [0]]);
});

test("reads overlap", async ({ context, kernels, latch, skip }) => {
  needsConcurrentKernels({ skip });
  using slow = context.createStream();
  using data = integers(context, [3]);
  using output = integers(context, [0]);
  latch.hold(slow, { reads: [data] });
  kernels.add.launch({ threads: 1 }, output, data, 1, 1);
  expect([read(output), read(data), slow.done]).toEqual([[4], [3], false]);
});

test("program order holds over many streams with no wait", ({ context, kernels }) => {
  const streams = Array.from({ length: 5 }, () => context.createStream());
  using data = integers(context, [0]);
  let expected = 0;
  for (let i = 0; i < 300; i++) {
    kernels.step.launch({ grid: 1, block: 1, stream: streams[(i * i) % 5] }, data, i);
    expected = (Math.imul(expected, 3) + i) | 0;
  }
  for (const stream of streams) stream.dispose();
  expect(read(data)).toEqual([expected]);
});

test("work that stays on one stream records no event", ({ context, kernels, skip }) => {
  needsSimulator({ skip }, "tracing driver calls");
  using data = integers(context, [0]);
  const trace = traceCalls();
  for (let i = 0; i < 10; i++) {
    using scratch = context.alloc(4);
    memset(scratch, 0);
    kernels.add.launch({ threads: 1 }, data, scratch, 1, 1);
  }
  const calls = trace.stop();
  expect(calls.filter((name) => name === "cuLaunchKernel")).toHaveLength(10);
  expect(calls.filter((name) => /Event/.test(name))).toEqual([]);
});

test("a launch and a blocking wait first finish a large upload that was not awaited", async ({ context, kernels }) => {
  const count = 16 << 20;
  using data = context.alloc(4 * count);
  using last = context.alloc(4);
  const uploaded = memcpyAsync(data, new Int32Array(count).fill(20));
  kernels.add.launch({ threads: 1 }, last, data.slice(4 * (count - 1)), 1, 1);
  context.stream.synchronize();
  expect(read(last)).toEqual([21]);
  await uploaded;
});

test("transfers that are not awaited keep their order, and block nothing", async ({ context, latch }) => {
  using data = integers(context, [1]);
  latch.hold(context.stream);
  const steps = [
    downloadAsync(data, "i32"),
    memcpyAsync(data, Int32Array.of(2)),
    downloadAsync(data, "i32"),
    memcpyAsync(data, Int32Array.of(3)),
  ];
  expect(await isPending(Promise.race(steps))).toBe(true);
  latch.release();
  const [first, , second] = await Promise.all(steps);
  expect([first[0], second[0], ...read(data)]).toEqual([1, 2, 3]);
});

test("a download that is not awaited sees the bytes from before a later launch", async ({ context, kernels }) => {
  const count = 8 << 20;
  using data = context.alloc(4 * count);
  memset(data, 1, { type: "i32" });
  const before = downloadAsync(data, "i32");
  kernels.set.launch({ threads: count }, data, 2, count);
  expect((await before).every((value) => value === 1)).toBe(true);
  expect(read(data.slice(0, 4))).toEqual([2]);
});

test("a stream's waits and events include its pending transfers", async ({ context, latch }) => {
  using data = integers(context, [6]);
  const [first, second] = [new Int32Array(1), new Int32Array(1)];
  latch.hold(context.stream);
  const copies = [memcpyAsync(first, data)];
  using event = context.stream.record();
  copies.push(memcpyAsync(second, data));
  latch.release();
  event.synchronize();
  expect([first[0], event.done]).toEqual([6, true]);
  await context.stream.finished();
  expect(second[0]).toBe(6);
  await Promise.all(copies);
});

test("an aborted transfer rejects at once, and those behind it keep their order", async ({ context, latch }) => {
  const length = 2 ** 18 + 1;
  using data = context.alloc(4 * length);
  const controller = new AbortController();
  latch.hold(context.stream);
  const first = memcpyAsync(data, new Int32Array(length).fill(2));
  const aborted = memcpyAsync(data, new Int32Array(length).fill(3), { signal: controller.signal });
  const last = downloadAsync(data.slice(0, 4), "i32");
  controller.abort();
  await expect(aborted).rejects.toMatchObject({ name: "AbortError" });
  latch.release();
  await first;
  expect([...(await last)]).toEqual([2]);
});

test("enqueue tracks raw calls like a launch", async ({ context, kernels, latch }) => {
  using other = context.createStream();
  using output = integers(context, [0]);
  const data = integers(context, [0]);
  latch.hold(other);
  const status = other.enqueue({ writes: [data] }, (stream) => cuMemsetD32Async(data.address, 30, 1, stream));
  kernels.add.launch({ threads: 1 }, output, data, 1, 1);
  data.dispose();
  await pause();
  latch.release();
  expect([status, ...read(output)]).toEqual([0, 31]);
  expect(() => other.enqueue({ reads: [new Uint8Array(1)] }, () => {})).toThrow(/reads takes buffers.*Uint8Array/);
  expect(() => other.enqueue({}, async () => {})).toThrow(/must be synchronous/);
  expect(() => other.enqueue({ reads: [data] }, () => {})).toThrow(/disposed/);
});

test("a module's variables are ordered with its launches", async ({ context, latch }) => {
  using module = await context.compile(`
    __constant__ int factor; __device__ int result;
    __global__ void apply(int x) { result = x * factor; }`);
  using other = context.createStream();
  memcpy(module.global("factor"), Int32Array.of(6));
  latch.hold(other);
  module.kernel("apply").launch({ threads: 1, block: 1, stream: other }, 7);
  const result = downloadAsync(module.global("result"), "i32");
  expect(await isPending(result)).toBe(true);
  latch.release();
  expect([...(await result)]).toEqual([42]);
});

test("an overlapping copy on one stream does not wait for the default stream", async ({ context, latch, skip }) => {
  needsConcurrentKernels({ skip });
  using other = context.createStream();
  using data = integers(context, [...Array(100).keys()], { stream: other });
  latch.hold(context.stream);
  await memcpyAsync(data.slice(4), data.slice(0, 396));
  expect(read(data)).toEqual([0, ...Array(99).keys()]);
});

test("inside enqueue, only what can be ordered with the raw work is allowed", ({ context, kernels }) => {
  using other = context.createStream();
  using data = integers(context, [0]);
  const scratch = context.alloc(4, { pooled: false });
  context.stream.enqueue({ writes: [data, scratch] }, (stream) => {
    const { address } = scratch;
    scratch.dispose();
    expect([cuMemsetD32Async(address, 1, 1, stream), cuMemsetD32Async(data.address, 1, 1, stream)]).toEqual([0, 0]);
    kernels.step.launch({ grid: 1, block: 1 }, data, 1);
    expect(() => memset(data, 0, { stream: other })).toThrow(/another stream cannot be done inside enqueue/);
    expect(() => memcpy(data, Int32Array.of(0))).toThrow(/cannot be done inside enqueue/);
  });
  expect(read(data, { stream: other })).toEqual([4]);
});

test("waitFor and timing include the transfers before their event", async ({ context }) => {
  using other = context.createStream();
  using data = context.alloc(32 << 20);
  memset(data, 1);
  for (const after of [(event) => other.waitFor(event), () => context.stream.record({ timing: true }).dispose()]) {
    const target = new Uint8Array(data.byteLength);
    const copied = memcpyAsync(target, data);
    using event = context.stream.record();
    after(event);
    expect(target.at(-1)).toBe(1);
    await copied;
  }
});

test("a view is copied as its memory, so it may be disposed meanwhile", async ({ context, latch }) => {
  using data = context.alloc(8);
  const pinned = context.allocPinned(12);
  const view = pinned.viewSync("i32");
  view.set([1, 2, 3]);
  latch.hold(context.stream);
  const copied = memcpyAsync(data, view.subarray(1), { kind: "hostToDevice" });
  pinned.dispose();
  latch.release();
  await copied;
  expect(read(data, { context })).toEqual([2, 3]);
});
