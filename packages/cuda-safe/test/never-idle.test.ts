// The latch keeps the GPU from ever being idle. It also fails a test in which the host blocks.
import { Context, download, downloadAsync, memcpy3D, memset, trim } from "cuda-safe";
import { liveObjects } from "cuda-sim";
import { needsConcurrentKernels, needsManagedMemory, needsSimulator, onSimulator, runScript } from "cuda-testing";
import { isAllocated } from "cuda-testing/is-allocated";
import { describe, expect, vi } from "vitest";
import { test as base, pause } from "./fixture.js";

const MIB = 2 ** 20;

const test = base.extend({
  busy: async ({ context, latch, skip }, use) => {
    needsConcurrentKernels({ skip });
    using stream = context.createStream();
    trim();
    latch.hold(stream);
    await use(latch);
  },
});

/** Other processes share a GPU, so only the simulator's free memory is a measure. */
function watchDevice(context) {
  const before = context.memoryInfo().free;
  return (most) => onSimulator && expect(before - context.memoryInfo().free).toBeLessThan(most);
}

const SIZES = {
  equal: () => 8 * MIB,
  growing: (i) => Math.round(8 * MIB * (0.01 + i / 101)),
  scattered: (i) => 1 + ((i * 2654435761) % (8 * MIB)),
};

describe.each([
  ["pinned", (context, bytes) => context.allocPinned(bytes)],
  ["unpooled", (context, bytes) => context.alloc(bytes, { pooled: false })],
  ["managed", (context, bytes) => context.allocManaged(bytes)],
])("%s memory", (kind, allocate) => {
  test.for(Object.keys(SIZES))("stays flat with %s sizes", async (sizes, { context, busy: _, skip }) => {
    if (kind === "managed") needsManagedMemory({ skip });
    const largestAt = new Map();
    for (let i = 0; i < 100; i++) {
      using memory = allocate(context, SIZES[sizes](i));
      memset(memory, i);
      expect(download(memory.slice(memory.byteLength - 1), "u8")[0]).toBe(i);
      largestAt.set(memory.address, Math.max(memory.byteLength, largestAt.get(memory.address) ?? 0));
    }
    expect([...largestAt.values()].reduce((sum, bytes) => sum + bytes)).toBeLessThan(8 * 8 * MIB);
  });
});

test("kinds of memory that grow together do not block each other", ({ context, busy: latch }) => {
  for (let i = 0; i < 100; i++) {
    context.allocPinned(SIZES.growing(i)).dispose();
    context.alloc(SIZES.growing(i), { pooled: false }).dispose();
  }
  expect(latch.timedOut).toBe(false);
});

test("disposed device memory does not count against a container's limit", async () => {
  const source = `
    process.constrainedMemory = () => 512 << 20;
    const { Context } = await import("cuda-safe");
    const { hasQueuedReleases, pauseReleases } = await import("cuda-sys/host");
    pauseReleases(true);
    Context.default().alloc(256 << 20, { pooled: false }).dispose();
    Context.default().alloc(1024).dispose();
    console.log(hasQueuedReleases());`;
  expect(await runScript(source)).toMatchObject({ code: 0, stdout: "true\n" });
});

test("memory that queued work uses is not reused", ({ context, latch }) => {
  latch.hold(context.stream);
  const addresses = Array.from({ length: 8 }, () => {
    using memory = context.allocPinned(64);
    memset(memory, 1);
    return memory.address;
  });
  expect(new Set(addresses).size).toBe(8);
});

test("a managed buffer never inherits hints", ({ context, busy: _, skip }) => {
  needsManagedMemory({ skip });
  for (let i = 0; i < 3; i++) {
    using memory = context.allocManaged(4096);
    expect(memory.advice().readMostly).toBe(false);
    memory.advise("setReadMostly");
  }
});

test("what cannot be reused is released once it has piled up", ({ skip }) => {
  needsSimulator({ skip }, "hints on managed memory, and counting native objects");
  const source = `
    import { Context } from "cuda-safe";
    import { liveObjects } from "cuda-sim";
    import { pauseReleases } from "cuda-sys/host";
    pauseReleases(true);
    let most = 0;
    for (let i = 0; i < 50; i++) {
      const memory = Context.default().allocManaged(8 << 20);
      memory.advise("setReadMostly");
      most = Math.max(most, liveObjects().managedMemory);
      memory.dispose();
    }
    console.log(most < 16);`;
  return expect(runScript(source)).resolves.toMatchObject({ code: 0, stdout: "true\n" });
});

describe.each(["createArray", "createMipmappedArray"])("%s", (create) => {
  test.for([
    ["one shape", () => 1024],
    ["shapes that differ", (i) => 1024 - i],
  ])("stays flat with %s, and each array works", async ([, width], { context, busy: _ }) => {
    const expectHeldUnder = watchDevice(context);
    const [box, result] = [{ widthBytes: 16 }, new Float32Array(4)];
    for (let i = 0; i < 60; i++) {
      using array = context[create]({ width: width(i), height: 1024, format: "f32", channels: 4 });
      using _texture = context.createTexture(array);
      const data = array.level?.(0) ?? array;
      using _surface = context.createSurface(data);
      memcpy3D({ data, y: 1023 }, Float32Array.of(i, 1, 2, 3), box);
      memcpy3D(result, { data, y: 1023 }, box);
      expect([...result]).toEqual([i, 1, 2, 3]);
      expectHeldUnder(8 * 16 * MIB);
    }
  });
});

test("physical memory, mappings and mapped arrays are freed without an idle moment", async ({ context, busy: _ }) => {
  const expectHeldUnder = watchDevice(context);
  for (let i = 0; i < 20; i++) {
    let address: bigint;
    {
      using physical = context.allocPhysical(16 * MIB);
      using range = context.reserveAddresses(16 * MIB);
      using mapped = range.map(physical);
      using tiles = context.allocPhysical(16 * MIB, { tilePool: true });
      using array = context.createArray({ width: 64, height: 64, format: "u8", deferredMapping: true });
      array.map(tiles);
      context.stream.synchronize();
      address = mapped.address;
    }
    expect(isAllocated(address)).toBe(false);
    await vi.waitFor(() => expectHeldUnder(MIB), { interval: 5, timeout: 5000 });
  }
});

test("a context for each request leaves no pool behind", async ({ busy: _ }) => {
  const pools = () => (onSimulator ? liveObjects().pools : 0);
  const before = pools();
  for (let i = 0; i < 40; i++) {
    using context = Context.open(0);
    using memory = context.pool.alloc(4096);
    memset(memory, i);
    expect((await downloadAsync(memory, "u8"))[0]).toBe(i);
    expect(pools() - before).toBeLessThan(8);
  }
});

test("each load has the disposed modules unloaded, with no idle moment", async ({ skip }) => {
  needsSimulator({ skip }, "counting native objects");
  const source = `
    import { setTimeout } from "node:timers/promises";
    import { Context } from "cuda-safe";
    import { liveObjects } from "cuda-sim";
    const context = Context.default(), stream = context.createStream();
    const spin = (await context.compile("__global__ void spin() { __nanosleep(1000000); }")).kernel("spin");
    const { image } = spin.module;
    let most = 0;
    for (let i = 0; i < 40; i++) {
      const module = context.loadModule(image);
      for (let j = 0; j < 30; j++) spin.launch({ threads: 1, stream });
      module.dispose();
      await setTimeout(3);
      most = Math.max(most, liveObjects().modules);
    }
    console.log(most < 16);
    process.exit();`;
  expect(await runScript(source)).toMatchObject({ code: 0, stdout: "true\n" });
});

test("pinned memory is refused past a container's limit, and disposed memory makes room", async () => {
  const source = `
    process.constrainedMemory = () => 256 << 20;
    const { Context } = await import("cuda-safe");
    const allocate = () => Context.default().allocPinned(100 << 20);
    const held = [allocate(), allocate()];
    try { allocate(); } catch (error) { console.log(error.code, /host has 268435456 bytes/.test(error.message)); }
    held.pop().dispose();
    console.log(Context.default().allocPinned(120 << 20).byteLength >> 20);`;
  expect(await runScript(source)).toMatchObject({ code: 0, stdout: "CUDA_ERROR_OUT_OF_MEMORY true\n120\n" });
});

describe("a context's pool", () => {
  /** Allocates and disposes three times what the pool may keep. */
  async function overfill(context, stream) {
    const cap = context.pool.releaseThreshold;
    const blocks = Array.from({ length: 6 }, () => context.alloc(cap / 2, { stream }));
    await stream.finished();
    for (const block of blocks) block.dispose();
    return cap;
  }

  test("keeps no more than its cap after an awaited wait", async ({ context, busy: _ }) => {
    const cap = await overfill(context, context.stream);
    await context.stream.finished();
    expect(context.pool.reservedBytes).toBeLessThanOrEqual(cap);
  });

  test.for([false, true])("comes down to its cap with no wait at all (raw handle: %s)", async (raw, { context }) => {
    using stream = context.createStream();
    if (raw) expect(stream.handle).not.toBe(0n);
    const cap = await overfill(context, stream);
    // Not through `context.pool`, whose getters would tidy up.
    for (let i = 0; i < 500 && context.pool.held.reservedBytes > cap; i++) await pause(10);
    expect(context.pool.held.reservedBytes).toBeLessThanOrEqual(cap);
  });

  test("still keeps unused memory beside more than its cap in use", async ({ context }) => {
    const cap = context.pool.releaseThreshold;
    using _weights = context.alloc(2 * cap);
    context.alloc(cap / 4).dispose();
    await context.stream.finished();
    expect([context.pool.reservedBytes - 2 * cap, context.pool.releaseThreshold]).toEqual([cap / 4, cap]);
  });

  test("keeps to a threshold that the caller sets", async ({ context }) => {
    const cap = context.pool.releaseThreshold;
    context.pool.releaseThreshold = Infinity;
    context.alloc(2 * cap).dispose();
    await context.stream.finished();
    expect([context.pool.reservedBytes, context.pool.releaseThreshold]).toEqual([2 * cap, Infinity]);
  });
});
