import { Context } from "cuda-safe";
import { CUpointer_attribute, cuCtxSetCurrent, cuPointerGetAttribute } from "cuda-sys/driver";
import { drainReleasesSync } from "cuda-sys/host";
import { createLatch } from "cuda-testing/latch";
import { test as base, expect } from "vitest";

/** cuda-safe only sets the stage here: a current context, and a stream that can be held on either backend. */
export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern
  context: async ({}, use) => {
    const { handle } = Context.default();
    cuCtxSetCurrent(handle);
    await use(handle);
    drainReleasesSync();
  },
  held: async ({ context: _ }, use) => {
    using latch = await createLatch(Context.default());
    const { stream } = Context.default();
    await use({ stream: stream.handle, hold: () => latch.hold(stream), release: latch.release });
    expect(latch.timedOut).toBe(false);
  },
});

export function isAllocated(address: bigint): boolean {
  const attribute = CUpointer_attribute.CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
  return cuPointerGetAttribute(new Uint32Array(1), attribute, address) === 0;
}

export const pause = (milliseconds = 30) => new Promise((resolve) => setTimeout(resolve, milliseconds));
