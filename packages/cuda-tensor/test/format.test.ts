import { Context, Kernel } from "cuda-memory";
import { arange, type DataType, type FormatOptions, Tensor } from "cuda-tensor";
import { expect, test, vi } from "vitest";
import { askPython, needsNumpy } from "./numpy/judge.js";

async function format(data: Parameters<typeof Tensor.from>[0], type: DataType, options?: FormatOptions) {
  using tensor = await Tensor.from(data, { type });
  return await tensor.format(options);
}

const count = (length: number, scale = 1) => Array.from({ length }, (_, i) => i * scale);

test("the text is NumPy's", async (test) => {
  needsNumpy(test);
  const cases: [values: number[], shape: number[], type: "f32" | "f64" | "i32", options?: FormatOptions][] = [
    [[1, 2.5, -30, 0.1], [2, 2], "f32"],
    [[1 / 3, 2 / 3], [2], "f32"],
    [[1 / 3, 2 / 3], [2], "f64"],
    [[1 / 3, 0.9999, 25], [3], "f64", { precision: 2 }],
    [[1.4, 20], [2], "f64", { precision: 0 }],
    [[1e-5, 1.5, -2e100], [3], "f64"],
    [[1, 1001], [2], "f32"],
    [[1e8, 3e8], [2], "f64"],
    [[Number.NaN, -Infinity, 1.25], [3], "f32"],
    [[Number.NaN, Infinity], [2], "f64"],
    [[Infinity, 1e-9], [2], "f64"],
    [[7], [], "i32"],
    [[], [2, 0], "f32"],
    [count(24, -7), [2, 1, 3, 4], "i32"],
    [count(60, 1.25), [2, 30], "f64"],
    [count(24, 100), [2, 2, 6], "i32", { lineWidth: 20 }],
    [count(3, 100), [3], "i32", { lineWidth: 1 }],
    [count(1000), [1000], "i32"],
    [count(1001), [1001], "i32"],
    [count(70), [5, 2, 7], "i32", { threshold: 10, edgeItems: 2 }],
  ];
  const dtypes = { f32: "float32", f64: "float64", i32: "int32" };
  const answers = await askPython(
    cases.map(([values, shape, type, { precision = 8, threshold = 1000, edgeItems = 3, lineWidth = 75 } = {}]) => ({
      code:
        `x = np.array([float(v) for v in "${values.join(" ")}".split()], "${dtypes[type]}").reshape([${shape}])\n` +
        `[np.array2string(x, ${lineWidth}, ${precision}, threshold=${threshold}, edgeitems=${edgeItems})]`,
    })),
  );
  for (const [index, [values, shape, type, options]] of cases.entries()) {
    using tensor = await Tensor.from(values, { type, shape });
    expect.soft(await tensor.format(options)).toBe(answers[index].texts[0]);
  }
});

test("each type shows the fewest digits that tell its values apart", async () => {
  expect(await format([0.1, 1 / 3, -0], "f16")).toBe("[ 0.1     0.3333 -0.    ]");
  expect(await format([0.1, 1 / 3], "bf16")).toBe("[0.1   0.334]");
  expect(await format([0.1 + 0.2], "f64", { precision: 20 })).toBe("[0.30000000000000004]");
  expect(await format([2n ** 64n - 1n, 1n], "u64")).toBe("[18446744073709551615                    1]");
  expect(await format([true, false], "bool")).toBe("[ true false]");
  expect(await format([{ re: 1, im: -0.25 }, 10.5], "c64")).toBe("[ 1. -0.25j 10.5+0.j  ]");
});

test("a summary computes only what it shows", async () => {
  expect(await arange(0, 1e12, { type: "i64" }).format({ edgeItems: 1 })).toBe("[           0 ... 999999999999]");
});

test("it takes a stream and a signal, as the other reads do", async () => {
  using stream = Context.default().createStream();
  using launch = vi.spyOn(Kernel.prototype, "launch");
  const range = arange(0, 1e12, { type: "i64" });
  expect(await range.format({ edgeItems: 1, stream })).toBe(range.formatSync({ edgeItems: 1, stream }));
  expect(launch.mock.calls.map(([shape]) => shape.stream === stream)).toEqual([true, true]);
  await expect(range.format({ signal: AbortSignal.abort(new Error("enough")) })).rejects.toThrow("enough");
});

test("an infinite threshold and line width show everything on one line", async () => {
  const text = await format(count(2000, 0), "i8", { threshold: Infinity, lineWidth: Infinity });
  expect(text).toBe(`[${count(2000, 0).join(" ")}]`);
});

test.for<[unknown, RegExp]>([
  [{ digits: 3 }, /no option "digits"/],
  [{ precision: 101 }, /precision must be a whole number from 0 to 100/],
  [{ edgeItems: 0 }, /edgeItems must be a whole number from 1/],
  [{ threshold: "all" }, /threshold must be a number/],
  [{ lineWidth: Number.NaN }, /lineWidth must be a whole number/],
  [{ threshold: Infinity }, /would show 100000000 elements/],
])("the options %j are refused", async ([options, message]) => {
  await expect(arange(0, 1e8).format(options as FormatOptions)).rejects.toThrow(message);
});
