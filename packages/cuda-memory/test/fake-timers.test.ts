import { Context, compile, DeviceBuffer } from "cuda-memory";
import { afterEach, expect, test, vi } from "vitest";
import { expectBytes, noise } from "./fixtures.js";

afterEach(() => void vi.useRealTimers());

test("compiles, copies and waits finish under a test's fake timers", async () => {
  vi.useFakeTimers();
  using module = await compile("__global__ void bump(unsigned* cells) { cells[0]++; }");
  const values = noise("u32", 2 ** 22);
  using buffer = await DeviceBuffer.from(values);
  module.kernel("bump").launch({ grid: 1, block: 1 }, buffer);
  values[0]++;
  expectBytes(await buffer.toArray(), values);
  await Context.default().finished();
  DeviceBuffer.alloc("u8", 16).dispose();
  expect(vi.getTimerCount()).toBe(0);
});
