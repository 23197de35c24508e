// A fault is sticky, so this file's one test has its process to itself. Promise 6.
import { Context, CudaError, downloadAsync, memcpyAsync } from "cuda-safe";
import { createLatch } from "cuda-testing/latch";
import { expect, test } from "vitest";
import { pause } from "./fixture.js";

test("a fault rejects every pending promise, passes through `using`, and says that the process must restart", async () => {
  const context = Context.open(0);
  const latch = await createLatch(context);
  const spare = Context.open(0);
  let outcomes = [];

  async function faulty() {
    using module = await context.compile("__global__ void crash(int* out, const int* in) { *out = *in; }");
    using other = context.createStream();
    using data = context.alloc(4);
    using plain = context.alloc(4, { pooled: false });
    using pinned = context.allocPinned(4);
    using _array = context.createArray({ width: 4, format: "f32" });
    latch.hold(context.stream);
    module.kernel("crash").launch({ threads: 1 }, data, null);
    using event = context.stream.record();
    using graph = other.capture(() => module.kernel("crash").launch({ threads: 1 }, plain, data));
    graph.launch();
    const disposed = context.createStream();
    disposed.waitFor(event);
    const pending = Promise.allSettled([
      disposed.finished(),
      context.stream.finished(),
      other.finished(),
      event.finished(),
      context.finished(),
      memcpyAsync(pinned, data),
      pinned.view(),
      downloadAsync(data, "i32"),
      memcpyAsync(data, Int32Array.of(1)),
    ]);
    disposed.dispose();
    await pause();
    latch.release();
    // The fault is first seen by the release of the disposed stream, which must not take it for success.
    expect(() => context.stream.synchronize()).toThrow(CudaError);
    spare.dispose();
    outcomes = await pending;
    context.stream.synchronize();
  }

  const fault = {
    code: "CUDA_ERROR_ILLEGAL_ADDRESS",
    sticky: true,
    message: expect.stringMatching(/the process must restart/),
  };
  const error = await faulty().catch((caught) => caught);
  expect(error).toBeInstanceOf(CudaError);
  expect(error).toMatchObject({ ...fault, call: "cuStreamSynchronize" });
  expect(outcomes).toMatchObject(Array(9).fill({ status: "rejected", reason: fault }));
  expect(() => context.alloc(1 << 20)).toThrow(expect.objectContaining(fault));
  await expect(context.stream.finished()).rejects.toMatchObject(fault);
  context.dispose();
  await pause();
  expect(() => Context.open(0).alloc(4)).toThrow(expect.objectContaining(fault));
});
