// What is compiled again, and what is kept.
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Context, type Module } from "cuda-memory";
import { arange, type Expr, Random, Tensor } from "cuda-tensor";
import { runScript } from "cuda-testing";
import { expect, test, vi } from "vitest";
import { floats, keepKernelsOnDisk, read } from "./fixture.js";
import { workOf } from "./work.js";

keepKernelsOnDisk();

test.for<[string, (x: Tensor<"f32">, n: number) => Expr]>([
  ["a length and a number", (x, n) => x.at([0, n]).mul(n / 7)],
  ["an offset", (x, n) => x.at([4 * n, 4 * n + 50]).mul(2)],
  ["the length of a sum", (x, n) => x.at([0, 100 * n]).sum()],
  [
    "the rows of a softmax",
    (x, n) =>
      x
        .at([0, n * 8 * ((n % 50) + 1)])
        .reshape([n, -1])
        .softmax(),
  ],
  ["a range and a shift", (_, n) => arange(n, 3 * n).roll(n - 1)],
  ["a seed and bounds", (_, n) => new Random(n).integers(-n, n, n)],
])("another of these compiles nothing: %s", ([, build]) => {
  using x = Tensor.zeros(200_000);
  build(x, 8).eval().dispose();
  for (const n of [2, 3, 9, 64, 255, 1000, 1001])
    expect(workOf(() => build(x, n).eval()).compiles.length, `${n}`).toBe(0);
});

test("formulas that differ only in numbers, offsets or which tensor is which do not share results", () => {
  using a = floats([1, 2, 3, 4, 5, 6, 7, 8]);
  using b = floats([10, 20, 30, 40, 50, 60, 70, 80]);
  const [first, second] = [
    [0, 4],
    [4, 8],
  ];
  const difference = (x: Tensor, y: Tensor, n: number) => read(x.sub(y).mul(n));
  expect(difference(a.at(first), b.at(first), 1)).toEqual([-9, -18, -27, -36]);
  expect(difference(b.at(second), a.at(first), 2)).toEqual([98, 116, 134, 152]);
  expect(difference(a.at(first), a.at(first), -1)).toEqual([-0, -0, -0, -0]);
});

test("plans for ever new sizes do not pile up", async () => {
  using x = Tensor.zeros(20_000);
  const heapAfter = async (from: number, to: number) => {
    for (let n = from; n < to; n++) await x.at([0, n]).mul(2).prepare();
    gc?.();
    return process.memoryUsage().heapUsed;
  };
  const full = await heapAfter(2, 2000);
  expect((await heapAfter(2000, 6000)) - full).toBeLessThan(2 ** 21);
});

test("the least recently used kernels are dropped, and neither graphs nor old plans miss them", async () => {
  using context = Context.open(0);
  using x = floats([1, 2, 3, 4], { context });
  const compiled = vi.spyOn(context, "compileSync");
  using graph = context.stream.capture(() => void x.assign(x.mul(2)));
  expect(read(x.sum())).toEqual([10]);
  const [rare, common] = compiled.mock.results.map(({ value }) => value as Module);
  compiled.mockRestore();

  // These are never run, so an empty kernel from the disk cache stands in for each.
  const modules: Module[] = [];
  const compile = context.compile.bind(context);
  using _standIn = vi.spyOn(context, "compile").mockImplementation(async (source) => {
    modules.unshift(await compile(`__global__ void ${source.match(/__launch_bounds__\(.*?\) (\w+)/)?.[1]}() {}`));
    return modules[0];
  });
  for (let i = 512; i < 812; i++) {
    await [...i.toString(2)].reduce<Expr>((y, bit) => (bit === "1" ? y.abs() : y.neg()), x).prepare();
    x.sum().eval().dispose();
  }
  expect([modules.length, modules.filter(({ disposed }) => !disposed).length]).toEqual([300, 255]);
  expect([rare.disposed, common.disposed]).toEqual([true, false]);
  graph.launch();
  expect(workOf(() => void x.assign(x.mul(2))).compiles).toHaveLength(1);
  expect(read(x)).toEqual([4, 8, 12, 16]);
  context.dispose();
  expect([common, ...modules].every(({ disposed }) => disposed)).toBe(true);
});

test("another process finds the kernel on disk, whatever it built before", async (test) => {
  const folder = mkdtempSync(join(tmpdir(), "cuda-tensor-"));
  test.onTestFinished(() => rmSync(folder, { recursive: true }));
  const run = async (before: string, length: number) => {
    const source = `
      import { arange } from "cuda-tensor";
      ${before};
      console.log(await arange(${length}).square().sum().item());`;
    const { stdout, stderr } = await runScript(source, { env: { CUDA_SAFE_CACHE_DIR: folder } });
    expect(stderr).toBe("");
    const files = readdirSync(folder, { recursive: true, encoding: "utf8" });
    return [stdout, files.map((name) => [name, statSync(join(folder, name)).ino])];
  };
  const [first, entries] = await run("", 4);
  expect([first, entries.length > 0]).toEqual(["14n\n", true]);
  expect(await run("arange(9).sin().max()", 5)).toEqual(["30n\n", entries]);
});
