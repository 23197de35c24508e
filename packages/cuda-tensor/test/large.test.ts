// Tensors of more than 2^32 elements, checked against closed forms. About 13 GB are in use at once.
import { Context, trim } from "cuda-memory";
import { arange, concat, type Expr, Random, Tensor } from "cuda-tensor";
import { needsGpu } from "cuda-testing";
import { afterAll, beforeEach, expect, test } from "vitest";

const HALF = 2 ** 31;
const WRAP = 2 * HALF;
const [ROWS, COLUMNS] = [2 ** 16 + 5, 2 ** 16 + 8];
const SIZE = ROWS * COLUMNS;
/** A prime, so that a position that wraps at a power of two finds another value. */
const PERIOD = 251;
/** Positions on both sides of those at which 32 bits overflow. */
const PROBES = [0, 1, HALF - 1, HALF, HALF + 1, WRAP - 1, WRAP, WRAP + 1, WRAP + 777, SIZE - 1];

const valueAt = (position: number) => position % PERIOD;
const positions = (count = SIZE) => arange(0, count, { type: "i64" });
const indices = (list: number[]) => Tensor.from(BigInt64Array.from(list, BigInt), { type: "i64" });

/** The sum of `count` values, from `start` in steps of `step`. */
function sumOf(start: number, count: number, step = 1): number {
  let sum = 0;
  for (let i = 0; i < PERIOD; i++) sum += valueAt(start + i * step) * Math.ceil((count - i) / PERIOD);
  return sum;
}

/** Reads the result's buffer, so that no generated kernel takes part in the check. */
async function expectProbes(result: Tensor, expected: (position: number) => number): Promise<void> {
  const probes = [...PROBES.filter((position) => position < result.size), result.size - 1];
  const found = await Promise.all(probes.map((position) => result.buffer.subarray(position, position + 1).toArray()));
  expect(found.map(([value]) => Number(value))).toEqual(probes.map(expected));
}

async function expectStored(formula: Expr, expected: (position: number) => number): Promise<void> {
  using result = formula.eval();
  await expectProbes(result, expected);
}

async function expectAll(formula: Expr, expected: (position: number) => number): Promise<void> {
  const found = Array.from<number | bigint, number>(await formula.toArray(), Number);
  expect(found).toHaveLength(formula.size);
  expect(found.findIndex((value, position) => value !== expected(position))).toBe(-1);
}

let x: Tensor<"u8">;
let matrix: Tensor<"u8">;

beforeEach((context) => {
  needsGpu(context, "billions of elements");
  if (x) return;
  context.skip(Context.default().memoryInfo().free < 18e9, "needs 18 GB free on the device");
  x = positions().mod(PERIOD).astype("u8").eval();
  matrix = x.view([ROWS, COLUMNS]);
});

afterAll(() => {
  x?.dispose();
  trim();
});

test("element-wise formulas reach every element", async () => {
  await expectProbes(x, valueAt);
  await expectStored(x.gt(100), (i) => Number(valueAt(i) > 100));
  using halves = x.astype("f16").mul(0.5).eval();
  halves.assign(halves.add(x));
  expect(await halves.mul(2).astype("i32").sum().item()).toBe(BigInt(3 * sumOf(0, SIZE)));
});

test("a row and a column broadcast", () =>
  expectStored(
    matrix.xor(matrix.at(-1)).xor(matrix.at(null, [3, 4])),
    (i) => valueAt(i) ^ valueAt(SIZE - COLUMNS + (i % COLUMNS)) ^ valueAt(i - (i % COLUMNS) + 3),
  ));

test("views take large offsets, large strides and negative ones", async () => {
  expect(await x.at(WRAP + 5).item()).toBe(valueAt(WRAP + 5));
  await expectAll(x.at([WRAP - 3, WRAP + 1000]).add(1), (i) => valueAt(WRAP - 3 + i) + 1);
  await expectAll(x.at([1, null, HALF + 1]), (i) => valueAt(1 + i * (HALF + 1)));
  await expectAll(x.at([null, null, -WRAP - 1]), (i) => valueAt(SIZE - 1 - i * (WRAP + 1)));
  await expectAll(matrix.at([null, null, -1], 7), (i) => valueAt((ROWS - 1 - i) * COLUMNS + 7));
  await expectStored(x.flip(), (i) => valueAt(SIZE - 1 - i));
});

test("a transposed copy, and a reshape of one", async () => {
  const transposed = (i: number) => valueAt((i % ROWS) * COLUMNS + Math.floor(i / ROWS));
  await expectStored(matrix.T, transposed);
  await expectAll(matrix.T.reshape([-1]).at([WRAP - 9, WRAP + 9]), (i) => transposed(WRAP - 9 + i));
});

test("concat and an overlapping assignment shift every element", async () => {
  using shifted = concat([x.at([WRAP + 1, null]), x.at([0, WRAP + 1])]).eval();
  const rotated = (i: number) => valueAt((i + WRAP + 1) % SIZE);
  await expectProbes(shifted, rotated);
  shifted.at([1, null]).assign(shifted.at([0, -1]));
  await expectProbes(shifted, (i) => rotated(Math.max(i - 1, 0)));
});

test("reductions of everything count every element", async () => {
  expect(await x.sum().item()).toBe(BigInt(sumOf(0, SIZE)));
  expect(await x.countNonzero().item()).toBe(BigInt(SIZE - Math.ceil(SIZE / PERIOD)));
  expect(await x.mean().item()).toBeCloseTo(sumOf(0, SIZE) / SIZE, 1);
});

test("reductions along rows, columns and a middle axis", async () => {
  await expectAll(matrix.sum({ axis: 1 }), (row) => sumOf(row * COLUMNS, COLUMNS));
  await expectAll(matrix.sum({ axis: 0 }), (column) => sumOf(column, ROWS, COLUMNS));
  await expectAll(x.view([ROWS, -1, 4]).sum({ axis: 1 }), (i) => sumOf((i >> 2) * COLUMNS + (i % 4), COLUMNS / 4, 4));
  await expectAll(x.view([-1, 2]).sum({ axis: 0 }), (column) => sumOf(column, SIZE / 2, 2));
  await expectStored(x.view([-1, 2]).max({ axis: 1 }), (i) => Math.max(valueAt(2 * i), valueAt(2 * i + 1)));
  await expectStored(x.view([2, -1]).min({ axis: 0 }), (i) => Math.min(valueAt(i), valueAt(i + SIZE / 2)));
});

test("a reduction of each row fuses with what follows it", () => {
  const rows = x.view([-1, 8]);
  const rowOf = (i: number) => Array.from({ length: 8 }, (_, column) => valueAt(i - (i % 8) + column));
  return expectStored(rows.sub(rows.min({ axis: 1, keepDims: true })), (i) => valueAt(i) - Math.min(...rowOf(i)));
});

test("argmax needs i64, and finds the first of two peaks beyond 2^32", async () => {
  using peaks = Tensor.zeros([SIZE], { type: "u8" });
  peaks.at([WRAP + 3, WRAP + 1004, 1000]).assign(9);
  expect(() => peaks.argmax()).toThrow('{ type: "i64" }');
  expect(await peaks.argmax({ type: "i64" }).item()).toBe(BigInt(WRAP + 3));
  expect(() => arange(SIZE)).toThrow('{ type: "i64" }');
});

test("take reaches every position, by i64 indices or by the i32 index of a row", async () => {
  using far = await indices([...PROBES, ...PROBES.map((position) => position - SIZE)]);
  await expectAll(x.take(far), (i) => valueAt(PROBES[i % PROBES.length]));
  using rows = await Tensor.from(Int32Array.of(-1));
  await expectAll(matrix.take(rows), (i) => valueAt(SIZE - COLUMNS + i));
  await expectStored(x.take(positions().neg()), (i) => valueAt((SIZE - i) % SIZE));
});

test("put and putAdd reach every position and no other", async () => {
  using target = Tensor.zeros([SIZE], { type: "u8" });
  using twice = await indices([...PROBES, ...PROBES]);
  target.put(twice, arange(0, twice.size, { type: "u8" }));
  target.putAdd(twice, 1);
  const expected = (position: number) => PROBES.indexOf(position) + PROBES.length + 2;
  await expectProbes(target, expected);
  expect(await target.countNonzero().item()).toBe(BigInt(PROBES.length));
});

test("a draw does not repeat after 2^32 elements, and is the same stored or not", async () => {
  const bytes = new Random(1).uniform([SIZE]).mul(256).floor().astype("u8");
  using stored = bytes.eval();
  const window = (from: Expr, start: number) => from.at([start, start + 64]).toArray();
  const far = await window(stored, WRAP);
  expect(far).toEqual(await window(bytes, WRAP));
  expect(far).not.toEqual(await window(stored, 0));
  // Six standard errors of the mean.
  const tolerance = (6 * 256) / Math.sqrt(12 * SIZE);
  expect(Math.abs(Number(await stored.sum().item()) / SIZE - 127.5)).toBeLessThan(tolerance);
});
