import { Context } from "cuda-safe";
import { cuCtxSetCurrent } from "cuda-sys/driver";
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

export const pause = (milliseconds = 30) => new Promise((resolve) => setTimeout(resolve, milliseconds));
