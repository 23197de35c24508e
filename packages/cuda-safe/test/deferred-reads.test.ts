import { DisposedError, memcpy, memcpy3D, memcpy3DAsync, memcpyAsync, memset, struct } from "cuda-safe";
import {
  checkDriver,
  deferRead,
  enqueue,
  enqueueAll,
  finishDeferredReads,
  isCapturing,
  retainMemory,
} from "cuda-safe/extension";
import { cuMemsetD32Async } from "cuda-sys/driver";
import { describe, expect, vi } from "vitest";
import { integers, read, test } from "./fixture.js";

const one = { grid: 1, block: 1 };
const nine = Int32Array.of(9);
const rawFill = (memory, stream) =>
  checkDriver(cuMemsetD32Async(memory.address, 9, 1, stream), cuMemsetD32Async, "fill");

/** Defers a read of `memory`, which adds 100 to its first value on a stream of its own. */
function deferredSum(context, kernels, memory) {
  const stream = context.createStream();
  const out = integers(context, [0]);
  const finish = vi.fn(() => {
    memset(out, 0);
    kernels.add.launch({ ...one, stream }, out, memory, 100, 1);
  });
  const cancel = deferRead([memory], finish);
  return {
    finish,
    cancel,
    result: () => read(out)[0],
    [Symbol.dispose]() {
      cancel();
      out.dispose();
      stream.dispose();
    },
  };
}

/** Each writes 9 to the first value of `memory`. */
const WRITES = {
  "a launch": ({ kernels, memory }) => kernels.set.launch(one, memory, 9, 1),
  "a launch of the kernel that the read uses": ({ kernels, memory, other }) =>
    kernels.add.launch(one, memory, other, 0, 1),
  "a fill": ({ memory }) => memset(memory, 9, { type: "i32" }),
  "a fill of a slice": ({ memory }) => memset(memory.slice(0, 4), 9, { type: "i32" }),
  "a blocking upload": ({ memory }) => memcpy(memory, nine),
  "a small upload": ({ memory }) => memcpyAsync(memory, nine),
  "a large upload": ({ memory }) => memcpyAsync(memory, new Int32Array(memory.byteLength / 4).fill(9)),
  "a copy between buffers": ({ memory, other }) => memcpyAsync(memory, other),
  "a blocking pitched copy": ({ memory }) => memcpy3D(memory, nine, { widthBytes: 4 }),
  "a pitched copy": ({ memory, other }) => memcpy3DAsync(memory, other, { widthBytes: 4 }),
  enqueue: ({ memory }) => enqueue({ writes: [memory] }, ({ stream }) => rawFill(memory, stream)),
  "stream.enqueue": ({ context, memory }) => context.stream.enqueue({ writes: [memory] }, (on) => rawFill(memory, on)),
  enqueueAll({ context, memory }) {
    using stream = context.createStream();
    enqueueAll([{ writes: [memory] }, { stream }], ([first]) => rawFill(memory, first.stream));
  },
  "a launch inside enqueue": ({ context, kernels, memory }) =>
    enqueue({ context }, () => kernels.set.launch(one, memory, 9, 1)),
  "a replay"({ context, kernels, memory }) {
    using graph = context.stream.capture(() => kernels.set.launch(one, memory, 9, 1));
    graph.launch();
  },
};

describe.each(["alloc", "allocPinned"])("memory from %s", (method) => {
  test.for(Object.keys(WRITES))("%s comes after a deferred read", async (name, { context, kernels }) => {
    using memory = context[method](2 << 20);
    using other = integers(context, [9]);
    memset(memory, 1, { type: "i32" });
    using sum = deferredSum(context, kernels, memory);
    context.synchronize();
    const written = WRITES[name]({ context, kernels, memory, other });
    expect(sum.finish).toHaveBeenCalledOnce();
    await written;
    expect([sum.result(), read(memory.slice(0, 4))[0]]).toEqual([101, 9]);
    memset(memory, 0);
    expect(sum.finish).toHaveBeenCalledOnce();
  });
});

test.for(["view", "viewSync"])("%s comes after a deferred read", async (method, { context, kernels }) => {
  using memory = context.allocPinned(4);
  memset(memory, 1, { type: "i32" });
  using sum = deferredSum(context, kernels, memory);
  (await memory[method]("i32"))[0] = 9;
  expect(sum.result()).toBe(101);
  memory.detachViews();
});

test("a read that is deferred while a view is awaited comes before that view", async ({ context, kernels }) => {
  using memory = context.allocPinned(4);
  memset(memory, 1, { type: "i32" });
  const view = memory.view("i32");
  using sum = deferredSum(context, kernels, memory);
  (await view)[0] = 9;
  expect(sum.result()).toBe(101);
  memory.detachViews();
});

test("a write through a struct's pointer comes after a deferred read", async ({ context, kernels }) => {
  using module = await context.compile("struct P { int* p; }; __global__ void put(P s) { *s.p = 9; }");
  using memory = integers(context, [1]);
  using sum = deferredSum(context, kernels, memory);
  module.kernel("put").launch(one, struct({ p: "i32*" }).pack({ p: memory }));
  expect([sum.result(), ...read(memory)]).toEqual([101, 9]);
});

test("any launch from a module comes after the deferred reads of its variables", async ({ context, kernels }) => {
  using module = await context.compile("__device__ int value = 1; __global__ void change() { value = 9; }");
  const variable = module.global("value");
  using first = deferredSum(context, kernels, variable);
  using second = deferredSum(context, kernels, variable);
  module.kernel("change").launch(one);
  expect([first.result(), second.result(), ...read(variable)]).toEqual([101, 101, 9]);
});

test("reads, and writes to other memory, leave it deferred", async ({ context, kernels }) => {
  using memory = integers(context, [1]);
  using other = integers(context, [0]);
  using sum = deferredSum(context, kernels, memory);
  kernels.add.launch(one, other, memory, 1, 1);
  await memcpyAsync(other, memory);
  enqueue({ reads: [memory], writes: [other] }, () => {});
  expect(read(memory)).toEqual([1]);
  expect(sum.finish).not.toHaveBeenCalled();
});

test("a cancelled read is never finished, and others stay", ({ context, kernels }) => {
  using memory = integers(context, [1]);
  using cancelled = deferredSum(context, kernels, memory);
  using kept = deferredSum(context, kernels, memory);
  cancelled.cancel();
  cancelled.cancel();
  memset(memory, 0);
  expect([cancelled.result(), kept.result()]).toEqual([0, 101]);
});

test("a read of several allocations is finished once, by a write to any", ({ context }) => {
  using first = integers(context, [1]);
  using second = integers(context, [2]);
  const finish = vi.fn();
  deferRead([first, second, second.slice()], finish);
  memset(second, 0);
  memset(first, 0);
  expect(finish).toHaveBeenCalledOnce();
});

test("a hundred thousand reads are finished in order, without those that one of them cancels", ({ context }) => {
  using memory = integers(context, [1]);
  const order: number[] = [];
  const cancels = Array.from({ length: 100_000 }, (_, i) =>
    deferRead([memory], () => {
      order.push(i);
      finishDeferredReads(memory);
      cancels[i + 1]();
    }),
  );
  finishDeferredReads(memory);
  expect(order.length).toBe(50_000);
  expect(order.every((value, i) => value === 2 * i)).toBe(true);
});

test("captured work leaves it deferred, and the replay finishes it outside the capture", ({ context }) => {
  using memory = integers(context, [1]);
  const finish = vi.fn(isCapturing);
  deferRead([memory], finish);
  using graph = context.stream.capture(() => {
    memset(memory, 0);
    finishDeferredReads(memory);
  });
  expect(finish).not.toHaveBeenCalled();
  graph.launch();
  expect(finish).toHaveReturnedWith(false);
});

test("a write goes on if the read disposes its memory's last owner and its stream", ({ context }) => {
  const memory = integers(context, [1]);
  const stream = context.createStream();
  using source = integers(context, [5]);
  const owner = retainMemory(memory);
  memory.dispose();
  deferRead([owner], () => {
    owner.dispose();
    stream.dispose();
  });
  memcpy(owner, source, { stream });
  expect([owner.disposed, stream.disposed]).toEqual([true, true]);
});

test("wrong arguments are refused, and register nothing", ({ context }) => {
  using memory = integers(context, [1]);
  const gone = integers(context, [1]);
  gone.dispose();
  const finish = vi.fn();
  expect(() => deferRead(memory, finish)).toThrow(/expected an array/);
  expect(() => deferRead([memory], 1)).toThrow(TypeError);
  expect(() => deferRead([memory, nine], finish)).toThrow(/must be device, pinned or managed memory/);
  expect(() => deferRead([memory, gone], finish)).toThrow(DisposedError);
  expect(() => finishDeferredReads(nine)).toThrow(TypeError);
  memset(memory, 0);
  expect(finish).not.toHaveBeenCalled();
});
