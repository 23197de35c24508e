import { Context, download, memcpy } from "cuda-safe";
import { staleHandleUses, unsafePoolDestroys } from "cuda-sim";
import { drainReleasesSync } from "cuda-sys/host";
import { onSimulator } from "cuda-testing";
import { createLatch } from "cuda-testing/latch";
import { test as base, expect } from "vitest";

const KERNELS = `
  __global__ void set(int* out, int value, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = value;
  }
  __global__ void add(int* out, const int* in, int value, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) out[i] = in[i] + value;
  }
  __global__ void step(int* data, int value) { data[0] = data[0] * 3 + value; }`;

/** Each test gets a context of its own, and fails if it leaves anything in it undisposed. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern
  context: async ({}, use) => {
    // Keeps the primary context, which is slow to create, from one test to the next.
    Context.default();
    using context = Context.open(0);
    await use(context);
    expect(context.liveResources()).toEqual([]);
    if (!onSimulator) return;
    context.dispose();
    drainReleasesSync();
    expect(unsafePoolDestroys(), "pools destroyed too early, so far in this file").toBe(0);
    expect(staleHandleUses(), "calls on destroyed handles, so far in this file").toBe(0);
  },
  kernels: async ({ context }, use) => {
    using module = await context.compile(KERNELS);
    await use({ module, set: module.kernel("set"), add: module.kernel("add"), step: module.kernel("step") });
  },
  // After the kernels, since loading a module waits for a held stream.
  latch: async ({ context, kernels: _ }, use) => {
    using latch = await createLatch(context);
    await use(latch);
    expect(latch.timedOut, "the host was blocked while a stream was held").toBe(false);
  },
});

export function integers(context, values, options) {
  const memory = context.alloc(4 * values.length, options);
  memcpy(memory, Int32Array.from(values));
  return memory;
}

export const read = (memory, options) => [...download(memory, "i32", options)];

export const pause = (milliseconds = 20) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Collects garbage until `done`, giving finalizers their turn. */
export async function collectUntil(done) {
  for (let i = 0; i < 200 && !done(); i++) {
    gc();
    await pause(10);
  }
  expect(done()).toBe(true);
}

export async function isPending(promise) {
  const pending = Symbol();
  return (await Promise.race([promise, pause().then(() => pending)])) === pending;
}
