// What a slip in a program says. None of these runs a kernel.
import { inspect } from "node:util";
import {
  arange,
  calc,
  complex,
  concat,
  evalAll,
  eye,
  linspace,
  meshgrid,
  Random,
  stack,
  Tensor,
  where,
} from "cuda-tensor";
import { expect, test } from "vitest";
import "./fixture.js";

// biome-ignore lint/suspicious/noExplicitAny: these are the mistakes that TypeScript would stop.
type Unchecked = any;

function expectAllThrow(mistakes: ((x: Unchecked) => unknown)[], message: RegExp): void {
  using tensor = Tensor.zeros(2);
  for (const x of [tensor, tensor.at(0), tensor.add(1)])
    for (const mistake of mistakes) expect.soft(() => mistake(x), `${mistake} of ${x}`).toThrow(message);
}

test("JavaScript's operators throw, and name calc", () =>
  expectAllThrow([(x) => x + 1, (x) => x > 0, (x) => 2 * x, (x) => -x, (x) => x & 1, Number, Math.sqrt], /Use calc/));

test("indexing and iterating throw, and name at() and item()", () =>
  expectAllThrow(
    [(x) => x[0], (x) => x[255], (x) => Reflect.set(x, 1, 5), (x) => [...x], Array.from, (x) => new Float32Array(x)],
    /(Tensor|Expr)<f32> \[2?\], which is not an array.*at\(\).*item\(\)/,
  ));

test("JSON.stringify throws, and names toList()", () =>
  expectAllThrow([JSON.stringify, (x) => JSON.stringify({ scores: [x] })], /^JSON.stringify .*<f32>.*toList\(\)/));

test("printing, awaiting and matchers still work", async () => {
  using x = Tensor.zeros(2);
  const formula = x.add(1);
  expect([`${formula}`, inspect({ x })]).toEqual(["Expr<f32> [2]", "{ x: Tensor<f32> [2] on device 0 }"]);
  expect(await Promise.resolve(formula)).toBe(formula);
  expect({ x }).toEqual({ x });
  expect(x).not.toBe(formula);
  expect(() => expect(x).toBe(formula)).toThrow(/^expected Tensor<f32>/);
  await expect(Tensor.from(x as never)).rejects.toThrow(/^Tensor.from: .*Tensor<f32>/);
  await expect(Tensor.from([x, x] as never)).rejects.toThrow(/^Tensor.from: .*Tensor<f32>/);
});

test("a shape that does not fit is named beside the other", () => {
  using a = Tensor.zeros([2, 3]);
  using b = Tensor.zeros([4, 5]);
  using at = Tensor.zeros([4, 5], { type: "i32" });
  const mistakes = [
    ...(["add", "pow", "lt", "maximum", "atan2", "logicalAnd", "clip"] as const).map(
      (name) => () => a[name as "add"](b),
    ),
    () => a.clip(0, b),
    () => calc`${a} * ${b}`,
    () => where(a.gt(0), b, 0),
    () => where(a.gt(0), 0, b),
    () => where(a.at(0, 0).gt(0), a, b),
    () => complex(a, b),
    () => concat([a, b]),
    () => stack([a, b]),
    () => a.assign(b),
    () => a.put(arange(2), b),
    () => a.putAdd(arange(2), b),
    () => a.takeAlong(at),
    () => a.broadcastTo([4, 5]),
    () => a.reshape([4, 5]),
    () => a.view([4, 5]),
  ];
  for (const mistake of mistakes) {
    expect.soft(mistake, `${mistake}`).toThrow(RangeError);
    expect.soft(mistake, `${mistake}`).toThrow(/\[2, 3\].*\[4, 5\]|\[4, 5\].*\[2, 3\]/);
  }
  expect(() => a.T.view([6])).toThrow(/\[3, 2\].*\[6\]/);
  expect(() => where(a.at(null, [0, 1]).gt(0), a.at(0), b)).toThrow(/\[3\].*\[4, 5\]/);
});

test("an unknown option is refused by name", async () => {
  using x = Tensor.zeros([1, 1]);
  using at = Tensor.zeros([1, 1], { type: "i32" });
  const [bad, random] = [{ dtype: "f32" } as never, new Random(1)];
  const byOptions =
    "eval prepare toArray toList item format toArraySync toListSync itemSync formatSync gelu softmax logSoftmax tril triu sum prod mean var std min max argmin argmax any all countNonzero logSumExp";
  const calls: (() => unknown)[] = [
    ...byOptions.split(" ").map((name) => () => x[name as "sum"](bad)),
    ...(["split", "repeat", "roll", "pad", "take", "assign"] as const).map((name) => () => x[name](1, bad)),
    ...(["zeros", "ones", "empty", "from", "fromSync"] as const).map((name) => () => Tensor[name as "ones"](1, bad)),
    ...[concat, stack, evalAll, meshgrid].map((call: Unchecked) => () => call([x], bad)),
    () => x.takeAlong(at, bad),
    () => x.put(0, 0, bad),
    () => x.putAdd(0, 0, bad),
    () => Tensor.full(1, 0, bad),
    () => Tensor.over(x, 1, bad),
    () => arange(0, 1, bad),
    () => linspace(0, 1, 2, bad),
    () => eye(1, bad),
    () => new Random(1, bad),
    () => random.uniform(1, bad),
    () => random.normal(1, bad),
    () => random.integers(0, 1, 1, bad),
  ];
  for (const call of calls)
    await expect.soft(async () => call(), `${call}`).rejects.toThrow('there is no option "dtype"');
});

test("an axis that is not in an object is refused", () =>
  expectAllThrow(
    [(x) => x.sum(0), (x) => x.softmax(0), (x) => x.take(0, 0), (x) => concat([x], 0 as never)],
    /such as { axis }/,
  ));
