// What the element-wise operations refuse, and what they say.
import { DeviceBuffer } from "cuda-memory";
import { complex, type DataType, type Expr, Tensor, where } from "cuda-tensor";
import { afterAll, describe, expect, test } from "vitest";
import { fitScalar, typeOfScalar } from "../dist/types/scalar.js";
import { ALL_TYPES } from "./numpy/host-array.js";

const tensors = ALL_TYPES.map((type) => Tensor.empty([2], { type }));
const of = Object.fromEntries(tensors.map((tensor) => [tensor.type, tensor as Expr])) as Record<DataType, Expr>;
const buffer = DeviceBuffer.alloc("f32", 2);
afterAll(() => {
  for (const owned of [...tensors, buffer]) owned[Symbol.dispose]();
});

type Refusal = [build: () => unknown, error: ErrorConstructor, message: RegExp];

function expectRefusals(refusals: Refusal[]): void {
  for (const [build, error, message] of refusals) {
    expect.soft(build, `${build}`).toThrow(error);
    expect.soft(build, `${build}`).toThrow(message);
  }
}

test("a type that an operation is not defined for", () =>
  expectRefusals([
    [() => of.bool.sub(of.bool), TypeError, /^sub: .* for bool\..*astype.*use xor/],
    [() => of.f32.and(of.f32), TypeError, /^and: .* for f32\..*logicalAnd/],
    [() => of.i64.shiftLeft(of.u64), TypeError, /^shiftLeft: .*i64 with u64, which promote to f64.*astype\("i64"\)/],
    [() => of.c64.floor(), TypeError, /^floor: .* for c64\..*real\(\)/],
    [() => of.c64.astype("f32"), TypeError, /^astype: .*real\(\)/],
    [() => where(of.u8 as never, 1, 2), TypeError, /^where: the test must be bool, but it is u8\..*ne\(0\)/],
    [() => complex(of.c64, 1), TypeError, /^complex: both parts must be real/],
    [() => of.f32.gelu({ approximate: "fast" as never }), TypeError, /^gelu: approximate must be/],
    [() => of.f32.gelu({ approx: "tanh" } as never), TypeError, /^gelu: there is no option "approx"/],
  ]));

test("a number that does not fit its tensor's type", () =>
  expectRefusals([
    [() => of.i32.mul(0.5), RangeError, /^mul: .*i32.*0\.5.*astype\("f32"\)/],
    [() => of.u8.lt(256), RangeError, /^lt: .*0 to 255.*256.*astype\("i64"\)/],
    [() => of.u32.clip(-1, 5), RangeError, /^clip: .*-1.*astype/],
    [() => of.i8.add(Number.NaN), RangeError, /^add: .*NaN.*astype/],
    [() => of.i64.add(2 ** 60), RangeError, /^add: .*pass a bigint/],
    [() => of.u64.add(2n ** 64n), RangeError, /^add: .*astype/],
    [() => of.f16.add(65520), RangeError, /^add: 65520 is too large for f16.*astype\("f32"\)/],
    [() => of.c64.add({ re: 0, im: 1e39 }), RangeError, /^add: 1e\+39 is too large for c64.*astype\("c128"\)/],
    [() => of.bool.mul(2), TypeError, /^mul: .*bool tensor.*astype/],
  ]));

test("an operand that is neither a formula nor a number", () =>
  expectRefusals([
    [() => of.f32.add("1" as never), TypeError, /^add: expected a tensor.*"1".*Number\(\)/],
    [() => of.f32.add([1, 2] as never), TypeError, /^add: .*Tensor\.from/],
    [() => of.f32.add(Float32Array.of(1) as never), TypeError, /^add: .*Tensor\.from/],
    [() => of.f32.add(Promise.resolve(1) as never), TypeError, /^add: .*Await it/],
    [() => of.f32.add(buffer as never), TypeError, /^add: .*Tensor\.over/],
    [() => of.f32.pow(undefined as never), TypeError, /^pow: .*undefined/],
    [() => of.f32.logicalOr(null as never), TypeError, /^logicalOr: .*null/],
    [() => of.f32.add({ re: 1 } as never), TypeError, /^add: .*re: 1/],
  ]));

test("an integer to a negative power throws at once for a number, and when it is read for a tensor", async () => {
  expectRefusals([[() => of.i32.pow(-1), RangeError, /^pow: .*negative power -1.*astype\("f32"\)/]]);
  using bad = await Tensor.from(Int32Array.of(2, -1));
  using good = await Tensor.from(Int32Array.of(2, 3));
  await expect(good.pow(bad).toArray()).rejects.toThrow(/^pow: an integer was raised to a negative power/);
  expect(await bad.pow(good).toArray()).toEqual(Int32Array.of(4, -1));
});

describe("scalars", () => {
  test.for([
    [0.1, "f16", 0.0999755859375],
    [65519, "f16", 65504],
    [1 + 2 ** -8 + 2 ** -40, "bf16", 1 + 2 ** -7],
    [-1e-60, "f32", -0],
    [-Infinity, "f16", -Infinity],
    [3n, "f64", 3],
    [-0, "i32", 0],
    [255n, "u8", 255],
    [-3, "i64", -3n],
    [true, "u64", 1n],
    [1, "bool", true],
    [0.1, "c64", { re: Math.fround(0.1), im: 0 }],
  ] as const)("%s as %s is %s", ([value, type, fitted]) => {
    expect(fitScalar("full", value, type)).toEqual(fitted);
  });

  test("a value with no tensor has a type of its own", () => {
    const types = [1, 1n, true, { re: 1, im: 0 }].map((value) => typeOfScalar("full", value));
    expect(types).toEqual(["f32", "i64", "bool", "c64"]);
  });

  test("any loss but rounding throws", () =>
    expectRefusals([
      [() => fitScalar("full", 2, "bool"), RangeError, /^full: a bool is .*astype/],
      [() => fitScalar("full", { re: 1, im: 0 }, "f32"), TypeError, /^full: .*astype\("c64"\)/],
      [() => fitScalar("full", 10n ** 400n, "f64"), RangeError, /too large for f64/],
      [() => typeOfScalar("full", "1"), TypeError, /^full: expected a number/],
    ]));
});
