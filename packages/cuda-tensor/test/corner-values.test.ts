// Values that depend on how a kernel is put together, and that the comparisons with NumPy do not reach.
import { arange, complex, evalAll, Random, Tensor } from "cuda-tensor";
import { expect, test } from "vitest";
import { floats, integers, read } from "./fixture.js";
import { workOf } from "./work.js";

// A GPU would contract the product with the subtraction in one pass, and not in the pass that finds the greatest.
test.for([1000, 50_000])("a row of %i large products has a softmax", (length) => {
  using logits = Tensor.full([2, length], -1e10);
  logits.at(0, 7).assign(17.7);
  const scaled = logits.mul(1e9 / 0.7);
  using results = evalAll([scaled.softmax()]);
  using sums = logits
    .mul(1e9 / 0.7)
    .logSumExp({ axis: 1 })
    .eval();
  expect(read(results[0].at(null, 7))).toEqual([1, Math.fround(1 / length)]);
  expect(read(sums)).toEqual([17.7, -1e10].map((x) => Math.fround(Math.fround(x) * Math.fround(1e9 / 0.7))));
});

test.for([3e9, 2 ** 33])("a few elements of an axis of %i repeats", (count) => {
  using x = floats([1, 2, 3]);
  expect(read(x.repeat(count).at([0, 4]))).toEqual([1, 1, 1, 1]);
  expect(read(x.repeat(count).at([count - 2, count + 2]))).toEqual([1, 1, 2, 2]);
});

test("putAdd keeps subnormal numbers, and adds zeros with their signs", () => {
  const tiny = 2 ** -149;
  using target = floats([tiny, 3 * tiny, -0, -0, 1]);
  using indices = integers([0, 0, 0, 1, 2, 3, 4]);
  using values = floats([tiny, tiny, tiny, 0, 0, -0, tiny]);
  expect(read(target.putAdd(indices, values))).toEqual([4 * tiny, 3 * tiny, 0, -0, 1]);
});

test("complex numbers are ordered by real and then imaginary part, and the first NaN wins", () => {
  using re = floats([
    [1, 2, 2, 1],
    [5, 1, Number.NaN, 9],
  ]);
  using im = floats([
    [0, -1, 3, -4],
    [0, Number.NaN, 0, 0],
  ]);
  const z = complex(re, im);
  using results = evalAll([z.argmax({ axis: 1 }), z.argmin({ axis: 1 }), z.at(0).max(), z.at(0).min()]);
  expect(results.map(read)).toEqual([
    [2, 1],
    [3, 1],
    [2, 3],
    [1, -4],
  ]);
});

test("a range or a draw that two kernels need is made again, rather than stored", () => {
  const range = arange(1e12, { type: "i64" });
  expect(read(range.at([1, 4]).sub(range.at([0, 3])))).toEqual([1n, 1n, 1n]);
  const variance = new Random(1).uniform(200_000).var();
  expect(workOf(() => expect(variance.itemSync()).toBeCloseTo(1 / 12, 2)).peakBytes).toBeLessThan(10_000);
});
