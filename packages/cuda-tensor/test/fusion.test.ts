// How many kernels and temporaries a formula takes.
import { arange, calc, concat, type Expr, evalAll, Random, Tensor } from "cuda-tensor";
import { expect, test } from "vitest";
import { read } from "./fixture.js";
import { workOf } from "./work.js";

const ROWS = { axis: -1, keepDims: true };
const matrix = (rows: number, columns: number) =>
  Tensor.fromSync(
    Float32Array.from({ length: rows * columns }, (_, i) => Math.sin(i)),
    { shape: [rows, columns] },
  );

function layerNorm(x: Expr, scale: Expr, shift: Expr): Expr {
  return calc`(${x} - ${x.mean(ROWS)}) / sqrt(${x.var(ROWS)} + 1e-5) * ${scale} + ${shift}`;
}

test.for<[string, (x: Expr<"f32">) => Expr]>([
  ["softmax", (x) => x.softmax()],
  ["softmax as a formula", (x) => ((e) => e.div(e.sum(ROWS)))(x.sub(x.max(ROWS)).exp())],
  ["layer norm", (x) => layerNorm(x, x.at(0), x.at(1))],
  ["squared distance", (x) => x.sub(x.at(0)).square().sum({ axis: 1 })],
  [
    "casts, views, gathers and draws in a reduction",
    (x) => x.astype("f16").flip().take(arange(5)).mul(new Random(1).uniform(384)).max({ axis: 1 }),
  ],
])("%s is one kernel with no temporary", ([, build]) => {
  using x = matrix(40, 384);
  const formula = build(x);
  expect(workOf(() => formula.eval())).toMatchObject({ launches: 1, allocations: [4 * formula.size] });
});

test("rows are normalised in place by one kernel", () => {
  using rows = matrix(40, 384);
  const work = workOf(() => void rows.assign(rows.div(rows.square().sum(ROWS).sqrt())));
  expect(work).toMatchObject({ launches: 1, allocations: [] });
  for (const row of rows.toListSync() as number[][]) expect(Math.hypot(...row)).toBeCloseTo(1, 5);
});

test("draws in a reduction are never stored", () => {
  const [random, count] = [new Random(1), 200_000];
  const inside = calc`${random.uniform([count])} ** 2 + ${random.uniform([count])} ** 2 < 1`.mean();
  const { launches, peakBytes } = workOf(() => expect(4 * Number(inside.itemSync())).toBeCloseTo(Math.PI, 1));
  expect(launches).toBeLessThanOrEqual(2);
  expect(peakBytes).toBeLessThan(count / 10);
});

// Each case has a function of its own, so that its kernels are compiled here and show their source.
test.for<[string, "atan" | "asinh" | "erf" | "cosh", (shared: Expr) => Expr[], number]>([
  ["in one kernel", "atan", (shared) => [shared.mul(shared).add(shared)], 1],
  ["at two offsets", "asinh", (shared) => [shared.at([1]).sub(shared.at([0, -1]))], 2],
  ["by several results", "erf", (shared) => [shared.add(1), shared.sum(), shared.max()], 3],
  ["as a result too", "cosh", (shared) => [shared.mul(3), shared], 1],
])("a subformula that is used %s is computed once", ([, name, build, launches]) => {
  using x = matrix(8, 8);
  const work = workOf(() => evalAll(build(x[name]())));
  const kernels = work.compiles.join("").split("__global__").slice(1);
  expect(kernels.filter((kernel) => kernel.includes(name))).toHaveLength(1);
  expect(work.launches).toBe(launches);
});

test("results that share a subformula come from one kernel, each in its own type and with its own error mark", () => {
  using x = matrix(20, 35);
  using bad = Tensor.fromSync([700], { type: "i32" });
  const shared = x.T.mul(100).floor();
  const formulas = [shared.astype("i8"), shared.gt(0), shared.add(x.view(-1).take(bad)), shared.astype("f64").div(8)];
  expect(workOf(() => evalAll(formulas))).toMatchObject({ launches: 1, allocations: [700, 700, 2800, 5600] });
  using results = evalAll(formulas);
  const values = read(shared) as number[];
  expect(read(results[0])).toEqual(values.map((value) => value + 0));
  expect(read(results[1])).toEqual(values.map((value) => Number(value > 0)));
  expect(() => read(results[2])).toThrow(/^take: an index was out of range/);
  expect(read(results[3])).toEqual(values.map((value) => value / 8));
});

test("a recurrence of two arrays takes many steps in each kernel", () => {
  using start = arange(5).eval();
  let [a, b]: Expr<"i32">[] = [start, start.add(1)];
  const expected = [0, 1, 2, 3, 4].map((i) => [i, i + 1]);
  for (let step = 0; step < 1000; step++) {
    [a, b] = [a.add(b), a.sub(b).xor(step)];
    for (const pair of expected) pair.splice(0, 2, (pair[0] + pair[1]) | 0, (pair[0] - pair[1]) ^ step);
  }
  const { launches, peakBytes } = workOf(() => expect(read(a)).toEqual(expected.map(([first]) => first)));
  expect(launches).toBeLessThan(50);
  expect(peakBytes).toBeLessThan(200);
});

test("a formula that doubles 80 times is not expanded", () => {
  using x = Tensor.ones(4);
  let sum: Expr = x;
  for (let i = 0; i < 80; i++) sum = sum.add(sum);
  expect(workOf(() => expect(read(sum)).toEqual(Array(4).fill(2 ** 80))).launches).toBe(1);
});

test("the temporaries of a 16-bit formula hold f32", () => {
  using x = Tensor.fromSync([60000, 1, 60000, 3], { type: "f16" });
  const large = x.mul(4).add(1);
  const differences = large
    .at([1])
    .sub(large.at([0, -1]))
    .div(4)
    .add(large.at([0, -1]).sub(1).div(4));
  using results = evalAll([
    differences,
    large,
    x.sum().div(4),
    x.sub(x.sum()).add(x.sum()),
    concat([large, large]).max().div(8),
  ]);
  expect(results.map(read)).toEqual([
    [1, 60000, 3],
    [Infinity, 5, Infinity, 13],
    [30000],
    [60000, 1, 60000, 3],
    [30000],
  ]);
});

test("the same inputs give the same bits on each run", () => {
  using x = matrix(600, 300);
  using target = Tensor.zeros(7);
  const run = () => {
    using results = evalAll([x.sum(), x.sum({ axis: 0 }), x.softmax()]);
    target.put(arange(x.size).mod(7), x.reshape(-1));
    return Buffer.concat([...results, target].map((result) => new Uint8Array(result.toArraySync().buffer)));
  };
  const first = run();
  for (let i = 0; i < 4; i++) expect(run().equals(first)).toBe(true);
});
