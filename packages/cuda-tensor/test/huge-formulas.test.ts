// A formula of any depth or width is cut into kernels, in time and memory that grow in proportion to it.
import { Session } from "node:inspector/promises";
import { concat, type Expr, stack, type Tensor } from "cuda-tensor";
import { expect, test, vi } from "vitest";
import { floats, integers, read } from "./fixture.js";
import { workOf } from "./work.js";

interface Case {
  size: number;
  build(x: Tensor<"f32">, next: Tensor<"i32">, size: number): Expr;
  /** For x = [0, 1, 2, 3, 4, 5], where `next` holds each index's successor. */
  expected(size: number): number[];
}

const X = [0, 1, 2, 3, 4, 5];

function repeated(start: Expr, times: number, step: (last: Expr) => Expr): Expr {
  let last = start;
  for (let i = 0; i < times; i++) last = step(last);
  return last;
}

const CASES: Record<string, Case> = {
  "a chain of operations": {
    size: 100_000,
    build: (x, _, size) => repeated(x, size, (last) => last.add(1)),
    expected: (size) => X.map((value) => value + size),
  },
  "a sum of many terms, each of which is a formula": {
    size: 10_000,
    build: (x, _, size) => repeated(x, size, (last) => x.mul(2).add(last)),
    expected: (size) => X.map((value) => value * (2 * size + 1)),
  },
  "a sum of a stack": {
    size: 2000,
    build: (x, _, size) => stack(Array.from({ length: size }, () => x.mul(2))).sum({ axis: 0 }),
    expected: (size) => X.map((value) => value * 2 * size),
  },
  "nested concats": {
    size: 10_000,
    build: (x, _, size) => repeated(x, size, (last) => concat([last, x])),
    expected: (size) =>
      Array(size + 1)
        .fill(X)
        .flat(),
  },
  "concats of a shared part, with arithmetic between them": {
    size: 500,
    build: (x, _, size) =>
      repeated(x, size, (last) =>
        concat([last.at([1]), x])
          .at([0, 6])
          .add(1),
      ),
    expected: () => [6, 5, 4, 3, 2, 1],
  },
  "nested views": {
    size: 10_000,
    build: (x, _, size) => repeated(x.add(1), size, (last) => last.flip().expandDims().T.squeeze()),
    expected: () => X.map((value) => value + 1),
  },
  "nested reshapes of transposes": {
    size: 10_000,
    build: (x, _, size) => repeated(x, size, (last) => last.reshape([2, 3]).T).reshape(6),
    // Four of them give the first order again.
    expected: () => X,
  },
  "nested gathers": {
    size: 10_000,
    build: (x, next, size) => repeated(x, size, (last) => last.take(next)),
    expected: (size) => X.map((value) => (value + size) % 6),
  },
};

/** How often the package's functions and blocks are entered while `run` runs. */
async function stepsOf(run: () => void): Promise<number> {
  const session = new Session();
  session.connect();
  await session.post("Profiler.enable");
  await session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  run();
  const { result } = await session.post("Profiler.takePreciseCoverage");
  await session.post("Profiler.stopPreciseCoverage");
  session.disconnect();
  const functions = result.filter(({ url }) => url.includes("cuda-tensor/dist")).flatMap((script) => script.functions);
  return functions.flatMap(({ ranges }) => ranges).reduce((sum, { count }) => sum + count, 0);
}

test.for(Object.keys(CASES))("%s", async (name) => {
  const { size, build, expected } = CASES[name];
  using x = floats(X);
  using next = integers([1, 2, 3, 4, 5, 0]);
  const formula = build(x, next, size);
  const { launches, peakBytes, compiles } = workOf(() => expect(read(formula)).toEqual(expected(size)));
  expect(launches).toBeLessThan(2 * size + 10);
  expect(peakBytes).toBeLessThan(4 * formula.size + (name.includes("stack") ? 30 * size : 1000));
  expect(compiles.join("").split("__global__").length - 1).toBeLessThan(6);

  // The compiler is left out, since a formula of another length would need another last kernel.
  const stepsFor = (length: number) => stepsOf(() => void build(x, next, length).prepare());
  using _compile = vi.spyOn(x.context, "compile").mockReturnValue(new Promise(() => {}));
  const [small, large] = [await stepsFor(150), await stepsFor(600)];
  expect(small).toBeGreaterThan(300);
  expect(large / small).toBeLessThan(4.5);
});
