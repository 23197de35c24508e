// A pool may be destroyed only after a synchronizing call has covered its frees. See queued-frees.ts for why.
// The fixture checks that with `unsafePoolDestroys` after every test.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Context, memset, trim } from "cuda-safe";
import { failCall, holdStream, liveObjects } from "cuda-sim";
import {
  cuGraphDestroy,
  cuMemAllocFromPoolAsync,
  cuMemFreeAsync,
  cuStreamBeginCapture,
  cuStreamEndCapture,
} from "cuda-sys/driver";
import { drainReleasesSync } from "cuda-sys/host";
import { needsConcurrentKernels, needsSimulator } from "cuda-testing";
import { beforeEach, describe, expect, vi } from "vitest";
import { integers, pause, read, test } from "./fixture.js";
import { BLOCK, KINDS, streamOfKind } from "./stream-kinds.js";

describe("a disposed pool", () => {
  let others = 0;
  const livePools = () => {
    drainReleasesSync();
    return liveObjects().pools - others;
  };
  const untilGone = () => vi.waitFor(() => expect(livePools()).toBe(0), 60_000);

  beforeEach(({ skip }) => {
    needsSimulator({ skip }, "counting native objects");
    Context.default();
    trim();
    others = liveObjects().pools;
  });

  test.for([...KINDS, "a disposed"])("outlasts its free on %s stream", async (kind, { context, latch }) => {
    using made = streamOfKind(context, kind === "a disposed" ? "a borrowed" : kind);
    const { stream } = made;
    const pool = context.createPool();
    const memory = pool.alloc(BLOCK, { stream });
    latch.hold(stream);
    memory.dispose();
    if (kind === "a disposed") stream.dispose();
    pool.dispose();
    await pause();
    expect(livePools()).toBe(1);
    latch.release();
    await untilGone();
  });

  test.for(KINDS)("goes after a free on %s stream that only a query saw finish", async (kind, { context }) => {
    using made = streamOfKind(context, kind);
    const pool = context.createPool();
    pool.alloc(BLOCK, { stream: made.stream }).dispose();
    while (!made.stream.done) await pause(1);
    pool.dispose();
    await untilGone();
  });

  test.for(KINDS)("goes at once if %s stream was synchronized after the free", (kind, { context, latch }) => {
    using made = streamOfKind(context, kind);
    const pool = context.createPool();
    pool.alloc(BLOCK, { stream: made.stream }).dispose();
    made.stream.synchronize();
    latch.hold(made.stream);
    pool.dispose();
    const left = livePools();
    latch.release();
    expect(left).toBe(0);
  });

  test("waits for no stream it freed nothing on, nor for work queued once it is disposed", async ({
    context,
    latch,
  }) => {
    using unrelated = context.createStream();
    using stream = context.createStream();
    const pool = context.createPool();
    const memory = pool.alloc(BLOCK, { stream });
    latch.hold(unrelated);
    memory.dispose();
    pool.dispose();
    latch.hold(stream);
    await untilGone();
  });

  test("does not pile up in a synchronous loop", ({ context }) => {
    using stream = context.createStream();
    for (let i = 0; i < 100; i++) {
      {
        using pool = context.createPool();
        const memory = pool.alloc(BLOCK, { stream });
        using _hold = holdStream(stream.handle);
        memory.dispose();
        pool.dispose();
      }
      stream.synchronize();
      expect(livePools()).toBeLessThanOrEqual(16);
    }
  });

  test("leaves a capture on its stream intact", async ({ context }) => {
    using stream = context.createStream();
    const pool = context.createPool();
    pool.alloc(BLOCK, { stream }).dispose();
    while (!stream.done) await pause(1);
    const graph = new BigUint64Array(1);
    expect(cuStreamBeginCapture(stream.handle, 1)).toBe(0);
    pool.dispose();
    await pause();
    expect([cuStreamEndCapture(stream.handle, graph), cuGraphDestroy(graph[0])]).toEqual([0, 0]);
    await untilGone();
  });

  test.for(KINDS)("outlasts a raw free in enqueue on %s stream", async (kind, { context, latch }) => {
    using made = streamOfKind(context, kind);
    const [pool, address] = [context.createPool(), new BigUint64Array(1)];
    latch.hold(made.stream);
    made.stream.enqueue({}, (raw) => {
      expect([cuMemAllocFromPoolAsync(address, 64, pool.handle, raw), cuMemFreeAsync(address[0], raw)]).toEqual([0, 0]);
      pool.dispose();
    });
    await pause();
    expect(livePools()).toBe(1);
    latch.release();
    await untilGone();
  });

  test("needs few events for many frees on a borrowed stream that is busy", async ({ context }) => {
    using made = streamOfKind(context, "a borrowed");
    const [pool, before] = [context.createPool(), liveObjects().events];
    {
      using _hold = holdStream(made.stream.handle);
      for (let i = 0; i < 500; i++) pool.alloc(64, { stream: made.stream }).dispose();
      pool.dispose();
      expect(livePools()).toBe(1);
      expect(liveObjects().events - before).toBeLessThanOrEqual(20);
    }
    await untilGone();
  });

  test.for([
    ["cuThreadExchangeStreamCaptureMode", 1],
    ["cuThreadExchangeStreamCaptureMode", 2],
    ["cuEventCreate", 1],
    ["cuEventRecord", 1],
    ["cuEventRecord", 2],
    ["cuEventSynchronize", 1],
  ])("is safe on a borrowed stream when %s fails at call %i", async ([name, nth], { context }) => {
    using made = streamOfKind(context, "a borrowed");
    const pool = context.createPool();
    const memory = pool.alloc(BLOCK, { stream: made.stream });
    trim();
    using failure = failCall(name, { nth });
    for (const owner of [memory, made.stream, pool]) owner.dispose();
    await untilGone();
    expect(failure.fired).toBe(true);
  });

  /** `body` has `stream` and `pool`, and calls `ready` when it may be terminated. */
  async function startWorker(lent, body) {
    const source = `
      const { Context, Stream } = require("cuda-safe");
      const { parentPort, workerData: lent } = require("node:worker_threads");
      const stream = lent ? Stream.borrow(lent) : Context.default().createStream();
      const pool = Context.default().createPool();
      const ready = () => parentPort.postMessage(stream.handle);
      ${body}`;
    const worker = new Worker(source, { eval: true, workerData: lent });
    const [handle] = await once(worker, "message");
    return { worker, handle };
  }

  test.for(["its own", "a borrowed"])(
    "of a terminated Worker outlasts its free on %s stream",
    async (kind, { context }) => {
      using lender = context.createStream();
      const { worker, handle } = await startWorker(
        kind === "a borrowed" && lender.handle,
        `const memory = pool.alloc(${BLOCK}, { stream });
       stream.synchronize();
       parentPort.once("message", () => { memory.dispose(); ready(); for (;;); });
       ready();`,
      );
      using hold = holdStream(handle);
      worker.postMessage("free");
      await once(worker, "message");
      await worker.terminate();
      await pause();
      expect(liveObjects().pools - others).toBe(1);
      hold.release();
      await untilGone();
    },
  );

  test("is safe wherever a Worker that frees on a borrowed stream is terminated", async ({ context }) => {
    using lender = context.createStream();
    for (let i = 0; i < 30; i++) {
      const { worker } = await startWorker(lender.handle, "ready(); for (;;) pool.alloc(64, { stream }).dispose();");
      await pause(5);
      await worker.terminate();
      await untilGone();
    }
  });
});

test("giving a pool's memory back does not wait for another stream's kernel", async ({ context, latch, skip }) => {
  needsConcurrentKernels({ skip });
  using held = context.createStream();
  using output = integers(context, [0]);
  const pool = context.createPool({ releaseThreshold: 0 });
  const memory = pool.alloc(BLOCK);
  latch.hold(held);
  memory.dispose();
  while (!context.stream.done) await pause(1);
  // With its stream idle, this makes the synchronizing call itself, and that gives the memory back.
  pool.dispose();
  memset(output, 4, { type: "i32" });
  expect([read(output), held.done]).toEqual([[4], false]);
});
