// A kernel reuses what it can of its last launch, and has a fast path. Neither may change a result or skip a check.
import { CudaError, DisposedError, memcpyAsync, memoryOf, memset, trim } from "cuda-safe";
import { failCall, traceCalls } from "cuda-sim";
import { cuCtxSetCurrent } from "cuda-sys/driver";
import { needsConcurrentKernels, needsSimulator } from "cuda-testing";
import { expect } from "vitest";
import { integers, isPending, read, test } from "./fixture.js";

const one = { grid: 1, block: 1 };

test("takes other numbers, shapes and streams", ({ context, kernels: { set } }) => {
  using out = integers(context, [0, 0, 0, 0]);
  using stream = context.createStream();
  set.launch({ threads: 4 }, out, 1, 4);
  set.launch({ threads: 3 }, out, 2, 4);
  set.launch({ grid: 2, block: 1, stream }, out, 3, 4);
  set.launch({ threads: 0 }, out, 9, 4);
  set.launch({ threads: 4, stream }, out, 4, 1);
  expect(read(out)).toEqual([4, 3, 2, 1]);
});

test("takes other amounts of shared memory", async ({ context }) => {
  using module = await context.compile(`
    __global__ void last(int* out, int words) {
      extern __shared__ volatile int shared[];
      if (words > 0) shared[words - 1] = words;
      *out += words > 0 ? shared[words - 1] : 0;
    }`);
  using out = integers(context, [0]);
  for (const words of [0, 8, 20_000, 0, 4096]) {
    module.kernel("last").launch({ ...one, sharedMemoryBytes: 4 * words }, out, words);
  }
  expect(read(out)).toEqual([24_104]);
});

test("refuses what a first launch refuses, and works afterwards", ({ context, kernels: { step } }) => {
  using data = integers(context, [0]);
  const gone = context.createStream();
  gone.dispose();
  class Hidden {
    threads = 1;
    get cooperative() {
      return "yes";
    }
  }
  for (const [options, values, message] of [
    [one, [data, 1.5], /argument 2/],
    [one, [data, "1"], /argument 2/],
    [one, [1, 1], /argument 1/],
    [one, [data], /takes 2 arguments/],
    [one, [data, 1, 1], /takes 2 arguments/],
    [{ ...one, steam: 1 }, [data, 1], /no option "steam"/],
    [{ grid: 1, block: 5000 }, [data, 1], /block x/],
    [{ ...one, sharedMemoryBytes: -1 }, [data, 1], /sharedMemoryBytes/],
    [{ ...one, stream: gone }, [data, 1], DisposedError],
    [new Hidden(), [data, 1], /cooperative/],
  ]) {
    memset(data, 0);
    step.launch(one, data, 1);
    expect(() => step.launch(options, ...values)).toThrow(message);
    step.launch(one, data, 1);
    expect(read(data)).toEqual([4]);
  }
});

test("refuses disposed memory and a disposed module", ({ context, kernels: { module, step } }) => {
  const [owner, other] = [integers(context, [0]), integers(context, [0])];
  const slice = owner.slice();
  step.launch(one, slice, 1);
  owner.dispose();
  expect(() => step.launch(one, slice, 1)).toThrow(DisposedError);
  step.launch(one, other, 1);
  module.dispose();
  expect(() => step.launch(one, other, 1)).toThrow(DisposedError);
  other.dispose();
});

test("notices a getter that disposes an earlier argument, or launches again", ({ context, kernels: { add } }) => {
  using input = integers(context, [1]);
  const out = integers(context, [0]);
  let meddle = () => {};
  const meddling = {
    get [memoryOf]() {
      meddle();
      return input;
    },
  };
  add.launch(one, out, meddling, 1, 1);
  meddle = () => add.launch(one, out, input, 2, 1);
  expect(() => add.launch(one, out, meddling, 1, 1)).toThrow("launched again");
  add.launch(one, out, input, 1, 1);
  meddle = () => out.dispose();
  expect(() => add.launch(one, out, meddling, 1, 1)).toThrow(DisposedError);
});

test("tracks memory that a refused launch had named first", async ({ context, kernels: { step }, latch }) => {
  using first = integers(context, [0]);
  using second = integers(context, [0]);
  using other = context.createStream();
  step.launch(one, first, 1);
  expect(() => step.launch(one, second, "1")).toThrow(TypeError);
  step.launch(one, first, 1);
  expect(() => step.launch(one, second, 0.5)).toThrow(RangeError);
  context.synchronize();
  latch.hold(context.stream);
  step.launch(one, second, 7);
  const seen = new Int32Array(1);
  const reading = memcpyAsync(seen, second, { stream: other });
  expect(await isPending(reading)).toBe(true);
  latch.release();
  await reading;
  expect(seen[0]).toBe(7);
});

test.for(["reads", "writes"])(
  "follows another stream that %s, and is followed",
  async (use, { context, kernels, latch, skip }) => {
    needsConcurrentKernels({ skip });
    using data = integers(context, [0]);
    using other = context.createStream();
    kernels.step.launch(one, data, 1);
    latch.hold(other, { [use]: [data] });
    kernels.step.launch(one, data, 1);
    expect(await isPending(context.stream.finished())).toBe(true);
    latch.release();
    await context.stream.finished();
    kernels.step.launch(one, data, 1);
    expect(read(data, { stream: other })).toEqual([13]);
  },
);

test("finishes a pending copy first", async ({ context, kernels: { step } }) => {
  using data = context.alloc(16 << 20);
  step.launch(one, data, 1);
  const writing = memcpyAsync(data, new Int32Array(4 << 20).fill(5), { stream: context.stream });
  step.launch(one, data, 1);
  await writing;
  expect(read(data.slice(0, 8))).toEqual([16, 5]);
});

test("is recorded in a capture, and refused on another stream in enqueue", ({ context, kernels: { step } }) => {
  using data = integers(context, [0]);
  using other = context.createStream();
  step.launch(one, data, 1);
  using graph = other.capture(() => step.launch(one, data, 1));
  expect(() => other.enqueue({}, () => step.launch(one, data, 1))).toThrow("inside enqueue");
  expect(read(data)).toEqual([1]);
  graph.launch();
  expect(read(data)).toEqual([4]);
});

test("reads each option once, on any path", ({ context, kernels: { step } }) => {
  using first = integers(context, [0]);
  using second = integers(context, [0]);
  const seen = [];
  const options = new Proxy({ threads: 1 }, { get: (target, key) => seen.push(key) && target[key] });
  for (const data of [first, first, second]) step.launch(options, data, 1);
  for (const key of ["threads", "stream"]) expect(seen.filter((each) => each === key)).toHaveLength(3);
});

test("is two driver calls, also once another stream has used the module", ({ context, kernels, skip }) => {
  needsSimulator({ skip }, "tracing driver calls");
  using data = integers(context, [0]);
  using apart = integers(context, [0]);
  using other = context.createStream();
  kernels.set.launch({ ...one, stream: other }, apart, 1, 1);
  kernels.step.launch(one, data, 1);
  trim();
  using trace = traceCalls();
  kernels.step.launch(one, data, 2);
  expect(trace.stop()).toEqual(["cuCtxGetCurrent", "cuLaunchKernel"]);
});

test("makes its context current", ({ context, kernels: { step } }) => {
  using data = integers(context, [0]);
  step.launch(one, data, 1);
  expect(cuCtxSetCurrent(null)).toBe(0);
  step.launch(one, data, 1);
  expect(read(data)).toEqual([4]);
});

test.for(["cuCtxSetCurrent", "cuLaunchKernel"])("names %s when that fails", (call, { context, kernels, skip }) => {
  needsSimulator({ skip }, "a failing call");
  using data = integers(context, [0]);
  kernels.step.launch(one, data, 1);
  expect(cuCtxSetCurrent(null)).toBe(0);
  using _ = failCall(call);
  const failure = expect.objectContaining({ name: CudaError.name, call, code: "CUDA_ERROR_UNKNOWN" });
  expect(() => kernels.step.launch(one, data, 1)).toThrow(failure);
  kernels.step.launch(one, data, 2);
  expect(read(data)).toEqual([5]);
});
