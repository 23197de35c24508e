// These hold on any device and in any setting of the simulator; managed-settings.test.ts runs them in each.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import {
  Context,
  compile,
  copy,
  copy2D,
  copy2DSync,
  Device,
  DeviceBuffer,
  DisposedError,
  ManagedBuffer,
  memoryStats,
  PinnedBuffer,
  trim,
} from "cuda-memory";
import { pauseReleases, resumeReleases } from "cuda-sys/host";
import { needsManagedMemory, needsSimulator, onSimulator } from "cuda-testing";
import { createLatch } from "cuda-testing/latch";
import { beforeEach, describe, expect, test } from "vitest";
import { expectBytes, noise, temporaryPath } from "./fixtures.js";

const gpu = Device.get(0);
const concurrent = Boolean(gpu.attribute("concurrentManagedAccess"));
const NO_ADVICE = { readMostly: false, preferredLocation: null, accessedBy: [], lastPrefetchLocation: null };
const TWICE = "__global__ void twice(float* values) { values[threadIdx.x] *= 2; }";

function pageSize(): number {
  if (onSimulator) return Number(process.env.CUDA_SIM?.match(/pageSize=(\d+)/)?.[1] ?? 4096);
  return Number(execFileSync("getconf", ["PAGESIZE"]));
}

beforeEach(needsManagedMemory);

test("the host and a kernel take turns with no copy", async () => {
  using module = await compile(TWICE);
  using buffer = ManagedBuffer.alloc("f32", 3);
  (await buffer.view()).set([1, 2, 3]);
  module.kernel("twice").launch({ grid: 1, block: 3 }, buffer);
  (await buffer.view())[0] += 0.5;
  module.kernel("twice").launch({ grid: 1, block: 3 }, buffer);
  expect([...buffer.viewSync()]).toEqual([5, 8, 12]);
});

test("hints never change the contents, and say whether they were taken", async () => {
  const values = noise("u32", 50_000);
  using buffer = await ManagedBuffer.from(values);
  const taken = [
    buffer.advise("setReadMostly"),
    buffer.advise("setPreferredLocation", gpu),
    buffer.advise("setAccessedBy", "host"),
    buffer.prefetch(gpu),
    buffer.prefetch("host"),
    buffer.prefetch("host", { context: Context.default() }),
    buffer.subarray(0, 0).advise("setReadMostly"),
    buffer.subarray(0, 0).prefetch(gpu),
  ];
  expect(taken).toEqual(taken.map(() => concurrent));
  expectBytes(await buffer.view(), values);
  expect(buffer.subarray(0, 0).advice()).toEqual(NO_ADVICE);
});

test("a bad hint is refused, whether or not the device takes hints", () => {
  const buffer = ManagedBuffer.alloc("u8", 16);
  const advise = buffer.advise.bind(buffer) as (...args: unknown[]) => boolean;
  expect(() => advise("readMostly")).toThrow(/"setReadMostly".*"unsetAccessedBy"/);
  expect(() => advise("setReadMostly", gpu)).toThrow(/takes no location/);
  for (const location of [undefined, 0, "gpu"]) {
    expect(() => advise("setAccessedBy", location)).toThrow(/must be a Device or "host"/);
    expect(() => buffer.prefetch(location as never)).toThrow(/must be a Device or "host"/);
  }
  buffer.dispose();
  for (const use of [() => advise("setReadMostly"), () => buffer.prefetch(gpu), () => buffer.advice()])
    expect(use).toThrow(DisposedError);
});

describe("with concurrent access", () => {
  beforeEach((context) => context.skip(!concurrent, "the device has no concurrent managed access"));

  test("each of the six advices is read back, and leaves the others alone", () => {
    using buffer = ManagedBuffer.allocUnsafe("u8", 4096);
    const expected: object = { ...NO_ADVICE };
    const after = (taken: boolean, change: object) => {
      expect(taken).toBe(true);
      expect(buffer.advice()).toEqual(Object.assign(expected, change));
    };
    expect(buffer.advice()).toEqual(NO_ADVICE);
    after(buffer.advise("setReadMostly"), { readMostly: true });
    after(buffer.advise("setPreferredLocation", "host"), { preferredLocation: "host" });
    after(buffer.advise("setAccessedBy", "host"), { accessedBy: ["host"] });
    after(buffer.advise("setAccessedBy", gpu), { accessedBy: [gpu, "host"] });
    after(buffer.advise("setPreferredLocation", gpu), { preferredLocation: gpu });
    after(buffer.advise("unsetAccessedBy", "host"), { accessedBy: [gpu] });
    after(buffer.advise("unsetAccessedBy", gpu), { accessedBy: [] });
    after(buffer.advise("unsetPreferredLocation"), { preferredLocation: null });
    after(buffer.advise("unsetReadMostly"), { readMostly: false });
  });

  test("prefetch goes to each device and back to the host", async () => {
    using stream = Context.default().createStream();
    using buffer = ManagedBuffer.alloc("f32", 2 ** 18);
    for (const location of [...Device.all(), "host"] as const) {
      expect(buffer.prefetch(location, { stream })).toBe(true);
      await stream.finished();
      expect(buffer.advice().lastPrefetchLocation).toBe(location);
    }
  });

  test("advice on one byte marks exactly its page, and a mixed range reads as unset", async () => {
    const page = pageSize();
    using whole = ManagedBuffer.allocUnsafe("u8", 5 * page);
    const start = page - Number(whole.address % BigInt(page));
    const range = (from: number, to: number) => whole.subarray(start + from, start + to);
    const byte = range(page + 5, page + 6);
    byte.advise("setReadMostly");
    byte.advise("setPreferredLocation", gpu);
    byte.advise("setAccessedBy", gpu);
    byte.prefetch(gpu);
    await whole.stream.finished();
    const marked = { readMostly: true, preferredLocation: gpu, accessedBy: [gpu], lastPrefetchLocation: gpu };
    expect(range(page, 2 * page).advice()).toEqual(marked);
    for (const other of [range(page - 1, page), range(2 * page, 2 * page + 1), range(page, 2 * page + 1), whole])
      expect(other.advice()).toEqual(NO_ADVICE);
  });

  test("a view outlasts other GPU work", async () => {
    using buffer = await ManagedBuffer.from("f32", [1, 2]);
    const view = await buffer.view();
    DeviceBuffer.alloc("u8", 16).dispose();
    expect([...view]).toEqual([1, 2]);
  });
});

describe("without concurrent access", () => {
  beforeEach((context) => context.skip(concurrent, "the device has concurrent managed access"));

  test("tasks that view at the same time each get a view that is whole", async () => {
    using module = await compile(TWICE);
    const tasks = [1, 2, 3].map(async (value) => {
      using managed = ManagedBuffer.allocUnsafe("f32", 2);
      (await managed.view()).fill(value);
      module.kernel("twice").launch({ threads: 2 }, managed);
      return [...(await managed.view())].join();
    });
    expect(await Promise.all(tasks)).toEqual(["2,2", "4,4", "6,6"]);
  });

  const works = (module, stream, pinned) => [
    (buffer) => module.kernel("twice").launch({ grid: 1, block: 2, stream }, buffer),
    (buffer) => buffer.fill(1),
    (buffer) => buffer.write(new Float32Array(2)),
    (buffer) => buffer.toArraySync(),
    (buffer) => copy(buffer, pinned),
    (buffer) => copy2D(buffer, new Float32Array(2), { width: 1, height: 2 }),
    (buffer) => copy2DSync(buffer, new Float32Array(2), { width: 1, height: 2 }),
    (buffer) => stream.enqueue({ reads: [buffer] }, () => {}),
    (buffer) => {
      using graph = stream.capture(() => void buffer.fill(1));
      graph.launch();
    },
  ];

  test("work on a buffer leaves a view empty instead of dangerous", async () => {
    using module = await compile(TWICE);
    using stream = Context.default().createStream();
    using managed = ManagedBuffer.alloc("f32", 2);
    using pinned = await PinnedBuffer.from("f32", [3, 4]);
    for (const work of works(module, stream, pinned)) {
      const view = await managed.view();
      expect(view.length).toBe(2);
      await work(managed);
      expect([view.length, view[0]], String(work)).toEqual([0, undefined]);
    }
    await Context.default().finished();
  });

  test("work on other buffers loses no write through a view", async () => {
    using module = await compile(TWICE);
    using stream = Context.default().createStream();
    using managed = ManagedBuffer.alloc("f32", 1);
    using pinned = await PinnedBuffer.from("f32", [3, 4]);
    using device = DeviceBuffer.alloc("f32", 2);
    using second = ManagedBuffer.alloc("f32", 2);
    const view = await managed.view();
    const all = works(module, stream, pinned);
    for (const work of all) {
      for (const other of [device, second]) {
        const done = work(other);
        view[0]++;
        await done;
      }
    }
    expect([...(await managed.toArray())]).toEqual([2 * all.length]);
  });

  test("a view waits for no other buffer's work, and outlasts its owner", async () => {
    using latch = await createLatch(Context.default());
    const managed = await ManagedBuffer.from("f32", [1, 2]);
    latch.hold(managed.stream);
    const view = await managed.view();
    managed.dispose();
    expect([[...view], latch.timedOut]).toEqual([[1, 2], false]);
  });

  test("a view leaves a Worker's capture intact", async () => {
    const flags = new Int32Array(new SharedArrayBuffer(8));
    const source = `
      const { DeviceBuffer } = require("cuda-memory");
      const { parentPort, workerData: flags } = require("node:worker_threads");
      const buffer = DeviceBuffer.alloc("i32", 1);
      buffer.stream.capture(() => {
        parentPort.postMessage("capturing");
        Atomics.wait(flags, 0, 0, 60_000);
        buffer.fill(7);
      }).launch();
      parentPort.postMessage(buffer.toArraySync()[0]);`;
    using managed = await ManagedBuffer.from("f32", [1, 2]);
    const worker = new Worker(source, { eval: true, workerData: flags });
    await once(worker, "message");
    expect([...managed.viewSync()]).toEqual([1, 2]);
    Atomics.store(flags, 0, 1);
    Atomics.notify(flags, 0);
    expect(await once(worker, "message")).toEqual([7]);
  });

  test("a view is safe to touch while a file is loading", async (context) => {
    const [path, values] = [temporaryPath(context, "noise"), noise("u8", 40 << 20)];
    writeFileSync(path, values);
    using managed = await ManagedBuffer.from("f32", [1, 2]);
    let loaded: DeviceBuffer<"u8"> | undefined;
    const loading = DeviceBuffer.fromFile("u8", path).then((buffer) => {
      loaded = buffer;
    });
    while (!loaded) {
      const view = managed.viewSync();
      for (let i = 0; i < 20_000; i++) Reflect.set(view, 1, i);
      expect(view[0]).toBe(1);
      await Promise.race([loading, nextTurn()]);
    }
    expectBytes(await loaded.toArray(), values);
    loaded.dispose();
  });
});

test("more than the device has free is refused unless asked for", (context) => {
  needsSimulator(context, "oversubscribing can stall a real GPU");
  const { free } = Context.default().memoryInfo();
  context.skip(free > 2 ** 28, "needs a small simulated device, as managed-settings.test.ts makes");
  const most = Math.floor(free * 0.6);
  using first = ManagedBuffer.allocUnsafe("u8", most);
  expect(() => ManagedBuffer.alloc("u8", most)).toThrow(/bytes free on device 0. Pass \{ oversubscribe: true \}/);
  expect(memoryStats().managed.live).toBe(most);
  if (concurrent) {
    using _paged = ManagedBuffer.allocUnsafe("u8", most, { oversubscribe: true });
    expect(memoryStats().managed.live).toBe(2 * most);
  }
  first.dispose();
  ManagedBuffer.allocUnsafe("u8", most).dispose();
});

test("pages that are on the device count once against its memory", async (context) => {
  needsSimulator(context, "oversubscribing can stall a real GPU");
  trim();
  const { free } = Context.default().memoryInfo();
  context.skip(free > 2 ** 28, "needs a small simulated device, as managed-settings.test.ts makes");
  const tenths = (count: number) => Math.floor((free * count) / 10);
  const refused = (count: number) => expect(() => ManagedBuffer.alloc("u8", tenths(count))).toThrow(RangeError);
  using first = ManagedBuffer.alloc("u8", tenths(6));
  await first.stream.finished();
  expect(Context.default().memoryInfo().free).toBeLessThan(tenths(5));
  ManagedBuffer.alloc("u8", tenths(3)).dispose();
  refused(5);
  // Device memory that is allocated while the pages are away is not taken for them.
  first.prefetch("host");
  using _device = DeviceBuffer.alloc("u8", tenths(2));
  refused(3);
  ManagedBuffer.alloc("u8", tenths(1)).dispose();
});

test.for([ManagedBuffer, DeviceBuffer])(
  "memory that awaits its release is not taken for someone else's: %#",
  async (Class, context) => {
    needsSimulator(context, "oversubscribing can stall a real GPU");
    trim();
    const { free } = Context.default().memoryInfo();
    context.skip(free > 2 ** 28, "needs a small simulated device, as managed-settings.test.ts makes");
    const share = (part: number) => Math.floor(free * part);
    const gone = Class.alloc("u8", share(0.2), Class === DeviceBuffer ? { pooled: false } : {});
    await gone.stream.finished();
    pauseReleases(true);
    gone.dispose();
    using first = ManagedBuffer.alloc("u8", share(0.45));
    resumeReleases();
    await first.stream.finished();
    using second = ManagedBuffer.alloc("u8", share(0.45));
    expect(second.length).toBe(first.length);
  },
);
