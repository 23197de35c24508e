// Promises 1, 2, 3 and 7.
import { inspect } from "node:util";
import {
  Context,
  DeviceMemory,
  DisposedError,
  memcpy,
  memcpyAsync,
  memoryStats,
  memset,
  Stream,
  scope,
  trim,
} from "cuda-safe";
import { liveObjects } from "cuda-sim";
import { cuMemAlloc, cuMemFree, cuStreamCreate, cuStreamDestroy } from "cuda-sys/driver";
import { pauseReleases, resumeReleases } from "cuda-sys/host";
import { needsConcurrentKernels, needsSimulator, runScript } from "cuda-testing";
import { isAllocated } from "cuda-testing/is-allocated";
import fc from "fast-check";
import { describe, expect } from "vitest";
import { collectUntil, integers, pause, read, test } from "./fixture.js";

/** One of each owner, with something to do that must fail once it is disposed. */
function everyOwner(context) {
  const stream = context.createStream();
  const pool = context.createPool();
  const memory = pool.alloc(64, { stream });
  const array = context.createArray({ width: 4, height: 4, format: "f32" });
  const physical = context.allocPhysical(1);
  const range = context.reserveAddresses(1);
  return [
    [stream, (it) => it.synchronize()],
    [pool, (it) => it.alloc(1)],
    [memory, (it) => memset(it, 0)],
    [context.alloc(64, { pooled: false }), (it) => it.slice(1)],
    [context.allocPinned(64), (it) => it.viewSync() && it.detachViews()],
    [stream.record(), (it) => it.done],
    [stream.capture(() => memset(memory, 1)), (it) => it.launch()],
    [context.compileSync("__global__ void nothing() {}"), (it) => it.kernel("nothing")],
    [array, (it) => it.handle],
    [context.createMipmappedArray({ width: 4, format: "u8" }), (it) => it.level(0)],
    [context.createTexture(array), (it) => it.handle],
    [context.createSurface(array), (it) => it.handle],
    [physical, (it) => it.handle],
    [range, (it) => it.address],
    [range.map(physical), (it) => it.address],
    [context, (it) => it.alloc(1)],
  ];
}

describe("disposing", () => {
  test("works twice, and use afterwards throws DisposedError", () => {
    const owners = everyOwner(Context.open(0));
    for (const [owner, use] of owners) {
      expect(owner.disposed).toBe(false);
      owner[Symbol.dispose]();
      owner.dispose();
      expect(owner.disposed).toBe(true);
      expect(() => use(owner)).toThrow(DisposedError);
      expect(inspect(owner)).toMatch(/^\w+ <disposed>$/);
    }
  });

  test("works in any order, and leaves no native object", ({ skip }) => {
    needsSimulator({ skip }, "counting native objects");
    Context.default();
    trim();
    const before = liveObjects();
    fc.assert(
      fc.property(fc.shuffledSubarray([...Array(16).keys()], { minLength: 16 }), fc.nat(15), (order, half) => {
        const owners = everyOwner(Context.open(0));
        for (const index of order.slice(0, half)) owners[index][0].dispose();
        trim();
        for (const index of order.slice(half)) owners[index][1](owners[index][0])?.dispose?.();
        for (const index of order.slice(half)) owners[index][0].dispose();
        trim();
        expect(liveObjects()).toEqual(before);
      }),
      { seed: 5, numRuns: 25 },
    );
  });

  test("children keep working after their context, stream and pool are gone", async () => {
    const context = Context.open(0);
    const [stream, pool] = [context.createStream(), context.createPool()];
    using memory = pool.alloc(8, { stream });
    using module = await context.compile("__global__ void one(int* out) { out[1] = 1; }");
    for (const parent of [context, stream, pool]) parent.dispose();
    trim();
    await memcpyAsync(memory, Int32Array.of(7, 7));
    module.kernel("one").launch({ threads: 1 }, memory);
    expect(read(memory)).toEqual([7, 1]);
  });

  test("liveResources lists what has not been disposed", ({ context }) => {
    using memory = context.alloc(1024);
    using _slice = memory.slice(8);
    using _stream = context.createStream();
    context.allocPinned(16).dispose();
    expect(context.liveResources()).toEqual([
      { kind: "deviceMemory", bytes: 1024 },
      { kind: "stream", bytes: 0 },
    ]);
  });
});

describe("work in flight", () => {
  for (const pooled of [true, false]) {
    test(`keeps ${pooled ? "pooled" : "plain"} memory that is disposed, allocated again and overwritten`, ({
      context,
      kernels,
      latch,
    }) => {
      using a = context.createStream();
      using b = context.createStream();
      using output = integers(context, [0, 0]);
      const input = integers(context, [5, 6], { stream: a, pooled });
      latch.hold(b);
      kernels.add.launch({ threads: 2, stream: b }, output, input, 1, 2);
      input.dispose();
      using again = context.alloc(8, { stream: a, pooled });
      memset(again, 0xff);
      latch.release();
      expect(read(output)).toEqual([6, 7]);
    });
  }

  test("on two streams is all followed by the free", async ({ context, kernels, latch, skip }) => {
    needsConcurrentKernels({ skip });
    using slow = context.createStream();
    using fast = context.createStream();
    using first = integers(context, [0]);
    using second = integers(context, [0]);
    const input = integers(context, [5]);
    latch.hold(slow);
    kernels.add.launch({ threads: 1, stream: slow }, first, input, 1, 1);
    kernels.add.launch({ threads: 1, stream: fast }, second, input, 2, 1);
    await fast.finished();
    input.dispose();
    using again = context.alloc(4, { stream: fast });
    memset(again, 0xff);
    await pause();
    latch.release();
    expect([read(first), read(second)]).toEqual([[6], [7]]);
  });

  test("keeps pinned memory until its copy is done", async ({ context, latch }) => {
    using target = context.alloc(4096);
    const source = context.allocPinned(4096);
    source.viewSync("i32").fill(3);
    latch.hold(context.stream);
    const copied = memcpyAsync(target, source);
    source.dispose();
    await pause();
    latch.release();
    await copied;
    expect(read(target)).toEqual(Array(1024).fill(3));
  });

  test("holds up neither disposing nor the launches and copies after it", async ({ context, kernels, latch, skip }) => {
    needsConcurrentKernels({ skip });
    using held = context.createStream();
    using output = integers(context, [0]);
    const owners = everyOwner(Context.open(0));
    latch.hold(held);
    for (const [owner] of owners) owner.dispose();
    for (let i = 0; i < 5; i++) {
      await pause(10);
      kernels.set.launch({ threads: 1 }, output, i, 1);
      expect(read(output)).toEqual([i]);
    }
    expect(held.done).toBe(false);
  });

  test("on a disposed stream, from a disposed module, still orders later work", async ({ context, latch }) => {
    using memory = integers(context, [0]);
    const module = await context.compile("__global__ void late(int* out) { *out = 8; }");
    const stream = context.createStream();
    latch.hold(stream);
    module.kernel("late").launch({ threads: 1, stream }, memory);
    stream.dispose();
    module.dispose();
    await pause();
    setTimeout(latch.release, 10);
    const result = new Int32Array(1);
    await memcpyAsync(result, memory);
    expect(result[0]).toBe(8);
  });
});

describe("what is borrowed", () => {
  test("a slice frees nothing, and is dead with its owner", ({ context }) => {
    const memory = integers(context, [1, 2, 3]);
    memory.slice(4, 8).dispose();
    const tail = memory.slice(4).slice(4);
    expect([read(memory), read(tail)]).toEqual([[1, 2, 3], [3]]);
    memory.dispose();
    expect(tail.disposed).toBe(true);
    expect(() => read(tail)).toThrow(/borrowed from was disposed/);
  });

  test("a module's variable frees nothing, and is dead with the module", async ({ context }) => {
    const module = await context.compile("__constant__ int table[2] = {4, 5};");
    module.global("table").dispose();
    const table = module.global("table");
    trim();
    expect(read(table)).toEqual([4, 5]);
    module.dispose();
    expect(() => read(table)).toThrow(DisposedError);
  });

  test("raw memory and streams stay their owner's", ({ context }) => {
    const [address, raw] = [new BigUint64Array(1), new BigUint64Array(1)];
    context.stream.enqueue({}, () => expect([cuMemAlloc(address, 4), cuStreamCreate(raw, 1)]).toEqual([0, 0]));
    {
      using stream = Stream.borrow(raw[0], { context });
      using memory = DeviceMemory.borrow(address[0], 4, { context });
      memset(memory, 6, { type: "i32", stream });
      expect(read(memory)).toEqual([6]);
    }
    trim();
    expect([cuMemFree(address[0]), cuStreamDestroy(raw[0])]).toEqual([0, 0]);
  });
});

describe("what is dropped", () => {
  const dropping = `
    import { Context, memoryStats } from "cuda-safe";
    function careless() { for (let i = 0; i < 3; i++) Context.default().alloc(1000); }
    careless();
    while (memoryStats().device.live > 0) { gc(); await new Promise((resolve) => setTimeout(resolve, 5)); }
    console.log(Context.default().liveResources().length);`;

  test("is freed after collection, with one warning", async () => {
    const [plain, traced] = await Promise.all([
      runScript(dropping),
      runScript(dropping, { env: { CUDA_SAFE_TRACE: "1" } }),
    ]);
    expect(plain.stdout).toBe("0\n");
    expect(plain.stderr.match(/CudaLeakWarning.*deviceMemory of 1000 bytes/g)).toHaveLength(1);
    expect(plain.stderr).not.toMatch(/careless/);
    expect(traced.stderr).toMatch(/at careless/);
  });

  test("stays intact for the work that uses it", async ({ context, kernels, latch }) => {
    using held = context.createStream();
    using output = integers(context, [0], { stream: held });
    const before = memoryStats().device.live;
    (() => {
      const input = integers(context, [41]);
      latch.hold(held);
      kernels.add.launch({ threads: 1, stream: held }, output, input, 1, 1);
    })();
    await collectUntil(() => memoryStats().device.live === before);
    using again = context.alloc(4);
    memset(again, 0);
    latch.release();
    expect(read(output)).toEqual([42]);
  });

  test("is collected after a launch refused it", async ({ context, kernels }) => {
    expect(() => kernels.set.launch({ threads: 1 }, context.alloc(4), 0.5, 1)).toThrow(RangeError);
    await collectUntil(() => context.liveResources().length === 1);
  });

  test("keeps its memory while a view of it is in use", async ({ context }) => {
    const view = context.allocPinned(1 << 20).viewSync();
    view.fill(9);
    await collectUntil(() => context.liveResources().length === 0);
    trim();
    expect(view.length).toBe(1 << 20);
    expect(view.every((byte) => byte === 9)).toBe(true);
  });
});

describe("views", () => {
  test("keep disposed memory until they are collected", async ({ context }) => {
    const memory = context.allocPinned(16);
    const { address } = memory;
    const views = [memory.viewSync().fill(3), memory.slice(8).viewSync("f32")];
    memory.dispose();
    trim();
    expect([views.map((view) => view.length), views[0][15], isAllocated(address)]).toEqual([[16, 2], 3, true]);
    views.length = 0;
    await collectUntil(() => !isAllocated(address));
  });

  test("are emptied by detachViews, after which the memory goes with its owner", ({ context }) => {
    const memory = context.allocPinned(16);
    const { address } = memory;
    const views = [memory.viewSync(), memory.slice(8).viewSync("f32")];
    memory.detachViews();
    expect([...views, memory.viewSync()].map((view) => view.length)).toEqual([0, 0, 16]);
    memory.detachViews();
    memory.dispose();
    trim();
    expect(isAllocated(address)).toBe(false);
    expect(() => memory.detachViews()).toThrow(DisposedError);
  });

  test("that were moved away keep the memory", async ({ context }) => {
    const memory = context.allocPinned(1 << 20);
    const view = memory.viewSync().fill(7);
    const bytes = new ReadableStream({ type: "bytes", start: (controller) => controller.enqueue(view) });
    const { value: alias } = await bytes.getReader().read();
    expect(view.length).toBe(0);
    expect(memory.viewSync()[5]).toBe(7);
    memory.dispose();
    trim();
    expect(alias.length).toBe(1 << 20);
    expect(alias.every((byte) => byte === 7)).toBe(true);
  });
});

describe("allocating and disposing in one synchronous loop", () => {
  for (const pooled of [true, false]) {
    test(`stays flat over ten times the device's memory, ${pooled ? "pooled" : "plain"}`, ({ context }) => {
      const { free, total } = context.memoryInfo();
      const bytes = Math.floor(free / 32);
      // Not the device's free memory, which other processes change too.
      let [addresses, most] = [[], 0];
      for (let taken = 0; taken < 10 * total; taken += bytes) {
        using memory = context.alloc(bytes, { pooled });
        memcpy(memory, new Uint8Array(16));
        // No address is asked about while it is being freed.
        pauseReleases(true);
        if (!pooled) addresses = [...new Set([...addresses, memory.address])].filter(isAllocated);
        resumeReleases();
        most = Math.max(most, pooled ? context.pool.reservedBytes : addresses.length * bytes);
      }
      trim();
      expect(most).toBeGreaterThanOrEqual(bytes);
      expect(most).toBeLessThan(total / 3);
    });
  }
});

describe("scope", () => {
  const noting = (log, name) => ({ [Symbol.dispose]: () => log.push(name) });

  test("disposes last first, after the body has settled", async () => {
    const log = [];
    const result = await scope(async (own) => {
      own(noting(log, "first"));
      await pause(1);
      own(noting(log, "second"));
      return 5;
    });
    expect([result, log]).toEqual([5, ["second", "first"]]);
    expect(scope((own) => own(noting(log, "sync")) && 6)).toBe(6);
    expect(scope((own) => own("raw", (value) => log.push(value)))).toBe("raw");
    expect(log.slice(2)).toEqual(["sync", "raw"]);
  });

  test("disposes everything, and throws the first error", async () => {
    const log = [];
    const failing = scope(async (own) => {
      own(noting(log, "kept"));
      own({ [Symbol.dispose]: () => expect.unreachable("second") });
      throw new Error("first");
    });
    await expect(failing).rejects.toThrow("first");
    expect(log).toEqual(["kept"]);
    expect(() => scope((own) => own(Promise.resolve()))).toThrow(/Await it first/);
    expect(() => scope((own) => own)(noting(log, "late"))).toThrow(/already ended/);
    expect(log).toEqual(["kept", "late"]);
  });
});
