// Captures that other code begins with cuda-sys. One forbidden call ruins them, and cuStreamEndCapture then says so.
import { memcpy, memset, Stream, trim } from "cuda-safe";
import {
  cuCtxSetCurrent,
  cuGraphDestroy,
  cuGraphGetNodes,
  cuMemsetD32Async,
  cuStreamBeginCapture,
  cuStreamCreate,
  cuStreamDestroy,
  cuStreamEndCapture,
  cuThreadExchangeStreamCaptureMode,
} from "cuda-sys/driver";
import { hasQueuedReleases, pauseReleases, resumeReleases } from "cuda-sys/host";
import { describe, expect } from "vitest";
import { integers, pause, read, test } from "./fixture.js";
import { BLOCK, KINDS, streamOfKind } from "./stream-kinds.js";

const [GLOBAL, THREAD_LOCAL] = [0, 1];

function rawStream(context) {
  const slot = new BigUint64Array(1);
  expect([cuCtxSetCurrent(context.handle), cuStreamCreate(slot, 1)]).toEqual([0, 0]);
  return { raw: slot[0], [Symbol.dispose]: () => expect(cuStreamDestroy(slot[0])).toBe(0) };
}

/** Runs `body` while `raw` is capturing, and returns the number of nodes in the graph. */
async function nodesCaptured(raw, body) {
  const [graph, count] = [new BigUint64Array(1), new BigUint64Array(1)];
  expect(cuStreamBeginCapture(raw, THREAD_LOCAL)).toBe(0);
  try {
    await body();
    // Long enough for what was put off to be tried again.
    await pause();
  } finally {
    expect(cuStreamEndCapture(raw, graph)).toBe(0);
  }
  expect([cuGraphGetNodes(graph[0], null, count), cuGraphDestroy(graph[0])]).toEqual([0, 0]);
  const threadMode = Int32Array.of(GLOBAL);
  expect([cuThreadExchangeStreamCaptureMode(threadMode), threadMode[0]]).toEqual([0, GLOBAL]);
  return Number(count[0]);
}

function fill(stream, memory, value) {
  stream.enqueue({ writes: [memory] }, (raw) => expect(cuMemsetD32Async(memory.address, value, 1, raw)).toBe(0));
}

describe("beside a capture on another stream", () => {
  async function besideCapture(context, body) {
    using other = rawStream(context);
    expect(await nodesCaptured(other.raw, body)).toBe(0);
  }

  test.for(KINDS)("a pool with a free on %s stream is disposed", async (kind, { context }) => {
    using made = streamOfKind(context, kind);
    const pool = context.createPool();
    pool.alloc(BLOCK, { stream: made.stream }).dispose();
    await besideCapture(context, () => pool.dispose());
  });

  test("spare and busy memory is disposed", async ({ context, latch }) => {
    using stream = context.createStream();
    const owners = [context.alloc(4, { stream }), context.alloc(BLOCK, { stream })];
    owners.push(context.alloc(4, { pooled: false }));
    latch.hold(stream, { writes: owners });
    await besideCapture(context, () => {
      for (const owner of owners) owner.dispose();
    });
  });

  test("a wait that covers a free ends", async ({ context, latch }) => {
    using made = streamOfKind(context, "a borrowed");
    const memory = context.alloc(BLOCK, { stream: made.stream });
    latch.hold(made.stream);
    memory.dispose();
    const finished = made.stream.finished();
    // By then the wait has stopped polling on this thread.
    await pause();
    await besideCapture(context, () => {
      latch.release();
      return finished;
    });
  });

  test.for(["graph", "stream", "event", "pinned memory"])("a used %s is disposed", async (kind, { context }) => {
    using memory = integers(context, [0]);
    using stream = context.createStream();
    using module = await context.compile("__global__ void bump(int* data) { data[0]++; }");
    using graph = context.stream.capture(() => memset(memory, 1, { type: "i32" }));
    using pinned = context.allocPinned(4);
    graph.launch();
    module.kernel("bump").launch({ grid: 1, block: 1, stream }, memory);
    memcpy(pinned, memory);
    using event = stream.record();
    await besideCapture(context, () => ({ graph, stream, event, "pinned memory": pinned })[kind].dispose());
    expect(read(memory)).toEqual([2]);
  });

  // Under compute-sanitizer, an unload on the release thread is enough to ruin the capture.
  test("a used module is disposed with releases paused, and stays loaded until they resume", async ({ context }) => {
    using memory = integers(context, [0]);
    const module = await context.compile("__global__ void bump(int* data) { data[0]++; }");
    module.kernel("bump").launch({ grid: 1, block: 1 }, memory);
    trim();
    pauseReleases(true);
    try {
      await besideCapture(context, () => module.dispose());
      expect(hasQueuedReleases()).toBe(true);
    } finally {
      resumeReleases();
    }
    await expect.poll(hasQueuedReleases, { timeout: 20_000 }).toBe(false);
    expect(read(memory)).toEqual([1]);
  });

  test("much raw work that may free a pool's memory is queued", async ({ context }) => {
    using made = streamOfKind(context, "a borrowed");
    using pool = context.createPool();
    using memory = integers(context, [0], { stream: made.stream });
    expect(pool.handle).not.toBe(0n);
    await besideCapture(context, () => {
      for (let i = 1; i <= 40; i++) fill(made.stream, memory, i);
    });
    expect(read(memory)).toEqual([40]);
  });
});

describe("in a capture by a borrowed stream's owner", () => {
  test.for([false, true])("pooled memory is disposed (waited for: %s)", async (waited, { context }) => {
    using owner = rawStream(context);
    using stream = Stream.borrow(owner.raw, { context });
    using pool = context.createPool();
    const memory = pool.alloc(BLOCK, { stream });
    fill(stream, memory, 1);
    if (waited) stream.synchronize();
    expect(await nodesCaptured(owner.raw, () => memory.dispose())).toBe(0);
    trim();
    expect(pool.usedBytes).toBe(0);
  });

  test.for([1, 20])("%i raw calls are captured and not run, and waits work afterwards", async (count, { context }) => {
    using owner = rawStream(context);
    using stream = Stream.borrow(owner.raw, { context });
    using pool = context.createPool();
    using memory = integers(context, [7], { stream });
    expect(pool.handle).not.toBe(0n);
    stream.synchronize();
    const nodes = await nodesCaptured(owner.raw, () => {
      for (let i = 0; i < count; i++) fill(stream, memory, i);
    });
    await stream.finished();
    expect([nodes, stream.done, read(memory)]).toEqual([count, true, [7]]);
  });

  test("work forks to other streams and joins again, and the stream can go afterwards", async ({ context }) => {
    {
      using owner = rawStream(context);
      using stream = Stream.borrow(owner.raw, { context });
      using second = context.createStream();
      using third = context.createStream();
      using memory = context.alloc(4, { stream });
      pauseReleases(true);
      const nodes = await nodesCaptured(owner.raw, () => {
        for (const each of [stream, second, third, stream]) memset(memory, 1, { stream: each });
      }).finally(resumeReleases);
      expect(nodes).toBe(4);
    }
    trim();
    using next = integers(context, [2]);
    expect(read(next)).toEqual([2]);
  });

  test.for([false, true])("memory that outlived the wrapper is filled (busy: %s)", async (busy, { context }) => {
    using pool = context.createPool();
    {
      using owner = rawStream(context);
      const stream = Stream.borrow(owner.raw, { context });
      using memory = pool.alloc(4, { stream });
      stream.synchronize();
      stream.dispose();
      if (busy) memset(memory, 1);
      expect(await nodesCaptured(owner.raw, () => memset(memory, 2))).toBe(1);
    }
    trim();
    expect(pool.usedBytes).toBe(0);
  });

  test("the wrapper is disposed with work not waited for, and trim lets the stream go", async ({ context }) => {
    using memory = integers(context, [0]);
    {
      using owner = rawStream(context);
      const stream = Stream.borrow(owner.raw, { context });
      fill(stream, memory, 3);
      expect(await nodesCaptured(owner.raw, () => stream.dispose())).toBe(0);
      trim();
    }
    expect(read(memory)).toEqual([3]);
  });
});

describe("in a capture on one of our streams, with releases paused", () => {
  const cases = [true, false].flatMap((pooled) => ["before", "during"].map((when) => [pooled, when]));

  test.for(cases)("memory (pooled: %s) is disposed %s it", async ([pooled, when], { context }) => {
    using stream = context.createStream();
    const memory = context.alloc(4, { stream, pooled });
    fill(stream, memory, 1);
    pauseReleases(true);
    try {
      if (when === "before") memory.dispose();
      expect(await nodesCaptured(stream.handle, () => memory.dispose())).toBe(0);
    } finally {
      resumeReleases();
    }
  });
});
