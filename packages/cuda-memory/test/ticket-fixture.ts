import { Context, compile, DeviceBuffer, memoryStats, trim } from "cuda-memory";
import { liveObjects, unsafePoolDestroys } from "cuda-sim";
import { needsConcurrentKernels, onSimulator } from "cuda-testing";
import { createLatch } from "cuda-testing/latch";
import { test as base, expect, vi } from "vitest";
import "./fixtures.js";

const KERNELS = `
  struct Pointers { int* out; const int* in; };
  __global__ void add(int* out, const int* in, int value) { out[threadIdx.x] = in[threadIdx.x] + value; }
  __global__ void through(Pointers p) { p.out[threadIdx.x] = p.in[threadIdx.x]; }`;

export const MIB = 2 ** 20;
export const VALUES = Int32Array.of(1, 2, 3, 4);
export const THREADS = { grid: 1, block: 4 };

/** Each class, and the options for each way of allocating. */
export const SOURCES = [
  { name: "pooled", kind: "device", options: {} },
  { name: "unpooled", kind: "device", options: { pooled: false } },
  { name: "pinned", kind: "pinned", options: {} },
  { name: "managed", kind: "managed", options: {} },
] as const;

function driverObjects() {
  trim();
  return onSimulator ? liveObjects() : undefined;
}

/** A test fails if it leaves anything behind: on this thread, or on the simulator in the whole process. */
export const test = base.extend({
  clean: [
    // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern
    async ({}, use) => {
      DeviceBuffer.alloc("u8", 1).dispose();
      const before = driverObjects();
      await use(undefined);
      expect(Context.default().liveResources()).toEqual([]);
      expect(Object.values(memoryStats()).map(({ live }) => live)).toEqual([0, 0, 0]);
      await eventually(() => expect(driverObjects()).toEqual(before));
      if (onSimulator) expect(unsafePoolDestroys()).toBe(0);
    },
    { auto: true },
  ],
  kernels: async ({ clean: _ }, use) => {
    using module = await compile(KERNELS);
    await use({ module, add: module.kernel("add"), through: module.kernel("through") });
  },
  // After the kernels, since loading a module waits for a held stream.
  latch: async ({ kernels: _, skip }, use) => {
    needsConcurrentKernels({ skip });
    using latch = await createLatch(Context.default());
    await use(latch);
    expect(latch.timedOut, "the host was blocked while a stream was held").toBe(false);
  },
  side: async ({ clean: _ }, use) => {
    using stream = Context.default().createStream();
    await use(stream);
  },
});

export const eventually = (check: () => unknown) => vi.waitFor(check, { timeout: 30_000, interval: 5 });

export async function isPending(promise: Promise<unknown>): Promise<boolean> {
  const pending = Symbol();
  return (await Promise.race([promise, new Promise((resolve) => setTimeout(resolve, 20, pending))])) === pending;
}
