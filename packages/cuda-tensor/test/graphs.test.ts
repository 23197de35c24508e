// Tensors inside stream.capture.
import { Context, copy } from "cuda-memory";
import { arange, calc, concat, evalAll, Random, Tensor } from "cuda-tensor";
import { expect, test } from "vitest";
import { floats, integers, read } from "./fixture.js";
import { workOf } from "./work.js";

const capture = (record: () => unknown, stream = Context.default().stream) => stream.capture(() => void record());

test("all that is not awaited can be captured, with its first compile, and runs only in replays", () => {
  const program = (x: Tensor<"f32">, at: Tensor<"i32">) => {
    using zeros = Tensor.zeros(4);
    using nothing = Tensor.zeros([0, 4]);
    using halves = Tensor.full(4, 0.5, { type: "f16" });
    using z = Tensor.full([], { re: 3, im: 4 });
    zeros.put(at, x);
    halves.putAdd(at, 1);
    x.assign(x.flip());
    copy(x.at([0, 1]), zeros.at([3]));
    return evalAll([
      calc`${zeros} + ${halves} * abs(${z})`,
      concat([x, arange(2)]).sum(),
      nothing.sum({ axis: 0 }),
      nothing,
    ]);
  };
  using x = floats([1, 2, 3, 4]);
  using plain = floats([1, 2, 3, 4]);
  using at = integers([3, 0, 3, -3]);
  let results!: ReturnType<typeof program>;
  using graph = capture(() => (results = program(x, at)));
  using _results = results;
  const { address } = results[0].buffer;
  expect(read(x)).toEqual([1, 2, 3, 4]);
  for (let i = 0; i < 3; i++) {
    graph.launch();
    using expected = program(plain, at);
    expect([x, ...results].map(read)).toEqual([plain, ...expected].map(read));
    if (i === 0) expect(read(results[0])).toEqual([9.5, 11.5, 2.5, 15.5]);
  }
  expect(results[0].buffer.address).toBe(address);
});

test("what waits is refused at once, and the capture goes on", () => {
  using x = floats([1, 2, 3, 4]);
  using graph = capture(() => {
    const waits = [
      () => x.toArray(),
      () => x.add(1).toList(),
      () => x.sum().item(),
      () => x.format(),
      () => x.toArraySync(),
      () => Tensor.from([1]),
      () => Tensor.fromSync([1]),
    ];
    for (const wait of waits) expect(wait, `${wait}`).toThrow(/captur/);
    expect(() => x.assign(arange(3))).toThrow(RangeError);
    x.assign(x.add(1));
  });
  graph.launch();
  expect(read(x)).toEqual([2, 3, 4, 5]);
});

test("a capture that throws leaves nothing behind", () => {
  using x = floats([1, 2, 3, 4]);
  const record = () => {
    x.assign(x.flip());
    new Random(1).uniform(4);
    throw new Error("stop");
  };
  expect(() => capture(record)).toThrow("stop");
  expect(read(x.add(1))).toEqual([2, 3, 4, 5]);
});

test("the temporaries of a long captured loop do not add up", () => {
  const length = 1 << 12;
  using x = Tensor.zeros(length);
  const addresses = new Set<bigint>();
  const step = () => {
    x.assign(x.flip());
    using next = x.add(1).eval();
    using scratch = Tensor.zeros(length);
    addresses.add(next.buffer.address).add(scratch.buffer.address);
    x.assign(scratch.assign(next));
  };
  const { peakBytes } = workOf(() => {
    using graph = capture(() => Array.from({ length: 200 }, step));
    graph.launch();
    graph.launch();
  });
  expect(addresses.size).toBeLessThan(5);
  expect(peakBytes).toBeLessThan(5 * 4 * length);
  expect(new Set(read(x))).toEqual(new Set([400]));
});

test("numbers are frozen, a position in a tensor is not, and the graph keeps its inputs", () => {
  const table = floats([10, 20, 30, 40]);
  using log = Tensor.zeros(4);
  using step = integers(0);
  let scale = 2;
  using graph = capture(() => {
    log.put(step, table.take(step).mul(scale));
    step.assign(step.add(1));
  });
  table.dispose();
  using _next = Tensor.zeros(4);
  for (scale = 0; scale < 3; scale++) graph.launch();
  expect(read(log)).toEqual([20, 40, 60, 0]);
});

test("update takes other numbers, tensors, offsets and lengths", () => {
  using x = Tensor.zeros(4);
  using y = Tensor.zeros(12);
  const step = (target: Tensor, n: number) => () => {
    using next = target.add(n).eval();
    target.assign(next);
  };
  using graph = capture(step(x, 1));
  graph.launch();
  graph.update(step(x, 10));
  graph.launch();
  graph.update(step(y.at([4]), 5));
  graph.launch();
  expect(() => graph.update(() => void [step(x, 1)(), step(x, 1)()])).toThrow(/UPDATE_FAILURE/);
  graph.launch();
  expect([read(x), read(y)]).toEqual([Array(4).fill(11), [...Array(4).fill(0), ...Array(8).fill(10)]]);
});

test("work on tensors of other streams and contexts is recorded, and a named stream is a branch", () => {
  using context = Context.open(0);
  using captured = Context.default().createStream();
  using side = Context.default().createStream();
  using x = floats([1, 2, 3, 4], { stream: side });
  using y = floats([1, 2, 3, 4], { context });
  using at = integers([1, 1, 0, 2], { stream: side });
  using graph = capture(() => {
    y.assign(y.add(1));
    using next = x.add(1).eval({ stream: side });
    x.put(at, next).assign(x.flip());
  }, captured);
  expect([read(x), read(y)]).toEqual([
    [1, 2, 3, 4],
    [1, 2, 3, 4],
  ]);
  graph.launch();
  expect([read(x), read(y)]).toEqual([
    [4, 5, 3, 4],
    [2, 3, 4, 5],
  ]);
  graph.launch({ stream: context.stream });
  expect([read(x), read(y)]).toEqual([
    [4, 5, 6, 4],
    [3, 4, 5, 6],
  ]);
});
