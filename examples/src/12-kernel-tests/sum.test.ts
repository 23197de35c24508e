// A vitest suite for a kernel of your own, with or without a GPU.
import { Context, compileFile, DeviceBuffer } from "cuda-memory";
import { afterAll, afterEach, expect, test } from "vitest";

const module = await compileFile(new URL("sum.cu", import.meta.url));
afterAll(() => module.dispose());
afterEach(() => expect(Context.default().liveResources()).toEqual([{ kind: "module", bytes: 0 }]));

async function sum(numbers: number[], block = 256): Promise<bigint> {
  using values = await DeviceBuffer.from("i32", numbers);
  using total = DeviceBuffer.alloc("i64", 1);
  module.kernel("sum").launch({ threads: values.length, block }, values.length, values, total);
  return (await total.toArray())[0];
}

const oneTo = (n: number) => Array.from({ length: n }, (_, i) => i + 1);

// Kernels go wrong at the edges of warps and blocks.
test.for([0, 1, 31, 32, 33, 255, 256, 257, 10_000])("sums 1 to %i", async (n) => {
  expect(await sum(oneTo(n))).toBe(BigInt((n * (n + 1)) / 2));
});

test.for([32, 96, 1024])("gives the same sum in blocks of %i", async (block) => {
  expect(await sum(oneTo(2000), block)).toBe(2_001_000n);
});

test("does not overflow 32 bits, in either direction", async () => {
  expect(await sum(Array(100).fill(2 ** 31 - 1))).toBe(100n * (2n ** 31n - 1n));
  expect(await sum(Array(100).fill(-(2 ** 31)))).toBe(-100n * 2n ** 31n);
});

test("refuses a buffer of floats", () => {
  using floats = DeviceBuffer.alloc("f32", 4);
  using total = DeviceBuffer.alloc("i64", 1);
  expect(() => module.kernel("sum").launch({ threads: 4 }, 4, floats, total)).toThrow(/const int\*/);
});
