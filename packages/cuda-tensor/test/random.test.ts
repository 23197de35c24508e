import { Context, compile, DeviceBuffer } from "cuda-memory";
import { arange, DisposedError, type Expr, evalAll, type IntegerType, Random, Tensor } from "cuda-tensor";
import { describe, expect, test } from "vitest";
import { withDeviceLibrary } from "../dist/device/library.js";
import { read } from "./fixture.js";
import { INTEGER_TYPES, integerLimits } from "./numpy/host-array.js";
import { KNOWN_ANSWERS, philox, wordsOf } from "./random/philox.js";
import {
  expectDistribution,
  expectEvenBins,
  expectIndependent,
  expectMoments,
  normalCdf,
} from "./random/statistics.js";

const COUNT = 40_000;
const numbers = (expr: Expr) => read(expr) as number[];
const allBits = (random: Random, count: number) => random.integers(0, 2n ** 64n, count, { type: "u64" });

/** They are compiled together. */
function readAll(formulas: Expr[]): (number | bigint)[][] {
  using results = evalAll(formulas);
  return results.map(read);
}

describe("Philox4x32-10", () => {
  test("the device function and the reference give the known answers", async () => {
    using module = await compile(
      withDeviceLibrary(`__global__ void block(const unsigned long long* in, unsigned* out) {
        for (int i = 0; i < 4; i++) out[i] = draw_bits_u32(in[2], in[1], in[0]).at[i];
      }`),
    );
    for (const { counter, key, answer } of KNOWN_ANSWERS) {
      using input = DeviceBuffer.fromSync(new BigUint64Array(Uint32Array.of(...counter, ...key).buffer));
      using output = DeviceBuffer.alloc("u32", 4);
      module.kernel("block").launch({ threads: 1 }, input, output);
      expect([[...output.toArraySync()], philox(counter, key)]).toEqual([answer, answer]);
    }
  });

  test.for([0n, 7n, 2n ** 32n + 5n, 2n ** 64n - 1n])(
    "the seed %s is the key, and the position and draw are the counter",
    (seed) => {
      const random = new Random(seed);
      const word = (draw: number, i: number) => philox([...wordsOf(Math.floor(i / 4)), draw, 0], wordsOf(seed))[i % 4];
      const uniforms = (draw: number, start: number) =>
        Array.from({ length: 3001 }, (_, i) => (word(draw, start + i) >>> 8) / 2 ** 24);
      expect(read(random.uniform(3001))).toEqual(uniforms(0, 0));
      expect(read(random.uniform(2 ** 40).at([2 ** 39, 2 ** 39 + 3001]))).toEqual(uniforms(1, 2 ** 39));
      expect(read(allBits(random, 4)).flatMap(wordsOf)).toEqual(Array.from({ length: 8 }, (_, i) => word(2, i)));
    },
  );
});

describe("distributions", () => {
  const TYPES = ["f32", "f64", "f16", "bf16"] as const;
  const STEPS = [2 ** -24, 2 ** -53, 2 ** -11, 2 ** -8];

  test("uniform, in every type", () => {
    const random = new Random(1);
    for (const [i, values] of (readAll(TYPES.map((type) => random.uniform(COUNT, { type }))) as number[][]).entries()) {
      expect(values.every((x) => x >= 0 && x < 1 && Number.isInteger(x / STEPS[i]))).toBe(true);
      expectMoments(
        values.map((x) => x + STEPS[i] / 2),
        Array.from({ length: 9 }, (_, k) => 1 / (k + 1)),
      );
      expectDistribution(values, (x) => x, STEPS[i]);
      expectEvenBins(
        values.map((x) => (x / STEPS[i]) % 64),
        64,
      );
    }
  });

  test("normal, in every type", () => {
    const random = new Random(2);
    for (const [i, values] of (readAll(TYPES.map((type) => random.normal(COUNT, { type }))) as number[][]).entries()) {
      expectMoments(values, [1, 0, 1, 0, 3, 0, 15, 0, 105]);
      expectDistribution(values, normalCdf, STEPS[i]);
      expect(values.reduce((most, x) => Math.max(most, Math.abs(x)))).toSatisfy(
        (most: number) => most > 3.5 && most < 6,
      );
      if (i > 1) continue;
      const levels = values.map(normalCdf);
      expectIndependent(levels.slice(1), levels);
    }
  });

  test("integers, in every type: whole ranges, both ends, and ranges that do not divide 2^64", () => {
    const random = new Random(3);
    const cases = (INTEGER_TYPES as IntegerType[]).flatMap((type) => {
      const [min, max] = integerLimits(type);
      const ranges = [
        [min, max + 1n],
        [min, min + 7n],
        [max - 4n, max + 1n],
        [max, max + 1n],
        [min, min + ((max + 1n - min) / 4n) * 3n],
      ];
      return ranges.map(([low, high]) => ({ type, low, high }));
    });
    const results = readAll(cases.map(({ type, low, high }) => random.integers(low, high, 6000, { type })));
    for (const [i, { low, high }] of cases.entries()) {
      const [offsets, range] = [results[i].map((value) => BigInt(value) - low), high - low];
      const bins = range < 8n ? range : range % 3n === 0n ? 48n : 64n;
      expect(offsets.every((offset) => offset >= 0n && offset < range)).toBe(true);
      expectEvenBins(
        offsets.map((offset) => Number((offset * bins) / range)),
        Number(bins),
      );
      expectEvenBins(
        offsets.map((offset) => Number(offset % bins)),
        Number(bins),
      );
    }
  });

  test("draws are independent of the next, of those of the next seed, and of their own neighbours", () => {
    const [random, other] = [new Random(4), new Random(5)];
    const [a, b, c] = [random, random, other].map((each) => numbers(each.uniform(COUNT)));
    for (const lag of [0, 1, 4]) for (const second of lag ? [a, b, c] : [b, c]) expectIndependent(a.slice(lag), second);
  });

  test("bad arguments are refused, and use up no draw", () => {
    const random = new Random(0);
    const refusals: [() => unknown, RegExp][] = [
      ...[-1, 0.5, 2n ** 64n, 2 ** 53, "1", undefined].map((seed): [() => unknown, RegExp] => [
        () => new Random(seed as never),
        /seed must be/,
      ]),
      [() => random.uniform(1, { type: "i32" as never }), /real float/],
      [() => random.normal(1, { type: "c64" as never }), /real float/],
      [() => random.normal(-1), /length of axis 0/],
      [() => random.integers(0, 2, 1, { type: "bool" as never }), /must be an integer/],
      [() => random.integers(3, 3, 1), /low must be below high/],
      [() => random.integers(0, 1.5, 1), /whole number/],
      [() => random.integers(0, 2 ** 31 + 1, 1), /does not fit in i32.*"i64"/],
      [() => random.integers(-1, 1, 1, { type: "u64" }), /does not fit in u64/],
    ];
    for (const [call, message] of refusals) expect(call).toThrow(message);
    expect(read(random.uniform(4))).toEqual(read(new Random(0).uniform(4)));
  });
});

test.for(["f32", "f64"] as const)(
  "a normal draw of %s is the same through any view, reduction or launch shape",
  (type) => {
    // Uses that shared one formula would have it stored.
    const draw = () => new Random(6).normal([67, 130], { type });
    using stored = draw().eval();
    const uses: ((x: Expr) => Expr)[] = [
      (x) => x.T,
      (x) => x.reshape(-1).at([3, 8000]),
      (x) => x.at([null, null, -2], [1, null, 3]),
      (x) => x.take(arange(67).mul(5).mod(67)),
      (x) => x.max({ axis: 0 }),
      (x) => x.sub(x.max({ axis: 1, keepDims: true })),
      (x) => x.add(1),
    ];
    const chosen = type === "f32" ? uses : uses.slice(-2);
    const results = readAll([draw, () => stored].flatMap((source) => chosen.map((use) => use(source()))));
    expect(results.slice(0, chosen.length)).toEqual(results.slice(chosen.length));
    expect(read(new Random(6).normal(5, { type }))).toEqual(read(stored).slice(0, 5));
  },
);

describe("in a capture", () => {
  /** What three replays put in two tensors. */
  function replays(seed: number, record: (random: Random, a: Tensor, b: Tensor) => unknown): number[][][] {
    using a = Tensor.zeros(COUNT);
    using b = Tensor.zeros(COUNT);
    const random = new Random(seed);
    using graph = Context.default().stream.capture(() => void record(random, a, b));
    return [0, 1, 2].map(() => {
      graph.launch();
      return [numbers(a), numbers(b)];
    });
  }

  test("each draw is new at each replay, and the seed determines them all", () => {
    const run = (seed: number) =>
      replays(seed, (random, a, b) => [a.assign(random.uniform(COUNT)), b.assign(random.uniform(COUNT))]).flat();
    const samples = run(1);
    expect(`${run(1)}` === `${samples}`).toBe(true);
    samples.push(run(2)[0], numbers(new Random(1).uniform(COUNT)));
    for (const [i, sample] of samples.entries())
      for (const other of samples.slice(0, i)) expectIndependent(sample, other);
  });

  test("one draw is the same at each use within a replay, and one from outside never changes", () => {
    const shared = replays(1, (random, a, b) => {
      const draw = random.uniform(COUNT);
      a.assign(draw);
      b.assign(draw);
    });
    for (const [a, b] of shared) expect(`${a}` === `${b}`).toBe(true);
    const outside = new Random(1).uniform(COUNT);
    for (const [a] of replays(1, (_, a) => a.assign(outside))) expect(`${a}` === `${read(outside)}`).toBe(true);
  });

  test("a draw cannot be used after its capture, and the generator goes on", () => {
    const [random, twin] = [new Random(1), new Random(1)];
    let draw!: Expr;
    using _graph = Context.default().stream.capture(() => {
      draw = random.uniform(4);
    });
    expect(() => draw.eval()).toThrow(DisposedError);
    twin.uniform(4);
    expect(read(random.uniform(4))).toEqual(read(twin.uniform(4)));
  });
});
