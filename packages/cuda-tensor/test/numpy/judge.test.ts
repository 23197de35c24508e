// The comparison with NumPy must itself be able to fail.
import { expect, test } from "vitest";
import { difference } from "./compare.js";
import { ALL_TYPES, generate, hostArray } from "./host-array.js";
import { askNumpy, needsNumpy } from "./judge.js";

test("arrays of every type and rank come back from NumPy as they went", async (context) => {
  needsNumpy(context);
  const arrays = ALL_TYPES.flatMap((type) => [[], [0, 2], [2, 3]].map((shape) => generate(type, shape, (i) => i - 2)));
  const answers = await askNumpy(arrays.map((x) => ({ code: "typed(x, types['x'])", inputs: { x } })));
  expect(answers.flat()).toEqual(arrays);
});

test("bf16 rounds once, to even", async (context) => {
  needsNumpy(context);
  const tie = 1 + 2 ** -8;
  const x = hostArray("f64", [tie, tie + 2 ** -40, tie + 2 ** -7, 3.4e38, 2 ** -134, 2 ** -133, -0, NaN, -Infinity]);
  const [[{ values }]] = await askNumpy([{ code: "typed(x, 'bf16')", inputs: { x } }]);
  expect([...values]).toEqual([1, 1 + 2 ** -7, 1 + 2 ** -6, Infinity, 0, 2 ** -133, -0, NaN, -Infinity]);
});

test("an exception in Python rejects", async (context) => {
  needsNumpy(context);
  await expect(askNumpy([{ code: "np.zeros(0).max()" }])).rejects.toThrow(/NumPy raised ValueError/);
});

test("a comparison tells types, shapes, zeros, NaN and last places apart", () => {
  const half = (value: number) => hostArray("f16", [value]);
  expect(difference(half(1), hostArray("bf16", [1]))).toMatch(/got f16.*expected bf16/);
  expect(difference(half(1), hostArray("f16", [1], []))).toMatch(/\[1\].*\[\]/);
  expect(difference(half(0), half(-0), { ulps: 1 })).toMatch(/got 0, expected -0/);
  expect(difference(half(0), half(-0), { ignoreZeroSign: true })).toBeUndefined();
  expect(difference(half(NaN), half(NaN))).toBeUndefined();
  expect(difference(half(NaN), half(1), { absolute: Infinity })).toMatch(/got NaN/);
  expect(difference(half(1 + 2 ** -10), half(1), { ulps: 1 })).toBeUndefined();
  expect(difference(half(1 + 2 ** -9), half(1), { ulps: 1 })).toMatch(/1 wrong/);
  expect(difference(hostArray("i64", [2n ** 60n + 1n]), hostArray("i64", [2n ** 60n]), { ulps: 9 })).toMatch(/1 wrong/);
});
