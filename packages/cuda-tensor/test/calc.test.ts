import { calc, complex, type Expr, evalAll, type Scalar, Tensor, where } from "cuda-tensor";
import { afterAll, describe, expect, test } from "vitest";

const x = await Tensor.from([-2.5, 0.25, 3], { type: "f64" });
const y = await Tensor.from([2, 0.25, -4], { type: "f64" });
const n = await Tensor.from([-7, 2, 12], { type: "i32" });
const p = await Tensor.from([true, true, false]);
const q = await Tensor.from([true, false, false]);
afterAll(() => {
  for (const tensor of [x, y, n, p, q]) tensor.dispose();
});

/** `calc` on text in which each `#` is an interpolation, for formulas that are made by the test. */
function calcText(text: string, ...values: unknown[]): Expr {
  const pieces = text.split("#");
  return calc(Object.assign(pieces, { raw: pieces }), ...(values as Scalar[]));
}

/** Runs them together, so that they share their compiles. */
async function results(formulas: Expr[]): Promise<[string, unknown][]> {
  using tensors = evalAll(formulas);
  return await Promise.all(tensors.map(async (tensor) => [tensor.type, await tensor.toList()] as [string, unknown]));
}

test("each operator and function is its method, with JavaScript's precedence", async () => {
  const pairs: [Expr, Expr][] = [
    [calc`${x} + ${y} * 2 - 1`, x.add(y.mul(2)).sub(1)],
    [calc`(${x} - ${y}) / ${y} % 3`, x.sub(y).div(y).mod(3)],
    [calc`2 ** ${x} ** 2`, x.mul(0).add(2).pow(x.pow(2))],
    [calc`-${x} + +${y}`, x.neg().add(y)],
    [calc`~${n} & 6 | ${n} ^ 1`, n.not().and(6).or(n.xor(1))],
    [calc`${n} << 2 >> 1`, n.shiftLeft(2).shiftRight(1)],
    [calc`${x} == ${y}`, x.eq(y)],
    [calc`${x} === ${y}`, x.eq(y)],
    [calc`${x} != ${y}`, x.ne(y)],
    [calc`${x} !== ${y}`, x.ne(y)],
    [calc`${x} < ${y}`, x.lt(y)],
    [calc`${x} <= ${y}`, x.le(y)],
    [calc`${x} > ${y}`, x.gt(y)],
    [calc`${x} >= ${y}`, x.ge(y)],
    [calc`(${x} < ${y}) == ${p}`, x.lt(y).eq(p)],
    [calc`!${p} || ${q} && true`, p.not().or(q)],
    [calc`${q} ? ${x} : ${p} ? NaN : -Infinity`, where(q, x, where(p, Number.NaN, -Infinity))],
    [calc`where(${p}, ${n}, 0x10n)`, where(p, n, 16)],
    [calc`maximum(abs(${x}), ${2.75}) /* a comment */`, x.abs().maximum(2.75)],
    [calc`clip(${n}, -1, 1_0) // another`, n.clip(-1, 10)],
    [calc`complex(${x}, gelu(${y}))`, complex(x, y.gelu())],
    [calc`${calc`${x} + 1`} * ${{ re: 0, im: 1 }}`, x.add(1).mul({ re: 0, im: 1 })],
    [calc`${x}`, x],
  ];
  const values = await results(pairs.flat());
  expect(values.filter((_, i) => i % 2 === 0)).toEqual(values.filter((_, i) => i % 2 === 1));
});

test("one place takes other values and types on each call", async () => {
  const scaled = (value: Expr, by: number) => calc`${value} * (${by} + 1)`;
  expect(await results([scaled(n, 1), scaled(n, 2), scaled(y, -0.5)])).toEqual([
    ["i32", [-14, 4, 24]],
    ["i32", [-21, 6, 36]],
    ["f64", [1, 0.125, -2]],
  ]);
});

describe("plain numbers", () => {
  test("are worked out in doubles, and then take the tensor's type", async () => {
    expect(
      await results([calc`${y} * (1 / 3)`, calc`${n} + 2 * 3`, calc`${y} * (${Math.PI} * complex(0, 1))`]),
    ).toEqual([
      ["f64", [2, 0.25, -4].map((value) => value * (1 / 3))],
      ["i32", [-1, 8, 18]],
      ["c128", [2, 0.25, -4].map((value) => ({ re: value * 0, im: value * Math.PI }))],
    ]);
  });

  test("alone give a formula with no axes", async () => {
    const cases: [Expr, string, Scalar][] = [
      [calc`-7 % 3`, "f32", 2],
      [calc`1 << 40`, "f32", 2 ** 40],
      [calc`1 < 2 ? round(2.5) : 0`, "f32", 2],
      [calc`1 ** NaN`, "f32", 1],
      [calc`2n ** 62n + 1`, "i64", 2n ** 62n + 1n],
      [calc`-7n % 3n + floorDiv(-7n, 2n)`, "i64", -2n],
      [calc`1n / 2n`, "f32", 0.5],
      [calc`!false && 9007199254740993n != 2 ** 53`, "bool", true],
      [calc`(complex(1, 2) * complex(3, 4) - 1) / -complex(0, 2)`, "c64", { re: -5, im: -3 }],
    ];
    expect(await results(cases.map(([formula]) => formula))).toEqual(cases.map(([, ...expected]) => expected));
  });

  test("give what each function gives on f64 tensors", async () => {
    const inexact = "erf gelu silu sigmoid rsqrt log1p";
    const unary = `${inexact} relu round square reciprocal sign imag signBit isInf logicalNot`;
    const binary = "mod floorDiv logAddExp copySign nextAfter minimum atan2 logicalXor";
    const texts = [...unary.split(" ").map((f) => `${f}(#)`), ...binary.split(" ").map((f) => `${f}(#, #)`)];
    const [a, b] = [
      [-6.5, -1, -0.3, 0, 0.99, 2.5],
      [2, -1, -0.25, 3, -0.5, 0],
    ];
    using left = await Tensor.from(a, { type: "f64" });
    using right = await Tensor.from(b, { type: "f64" });
    using one = Tensor.ones([], { type: "f64" });
    const expected = await results(texts.map((text) => calcText(text, left, right)));
    for (const [i, text] of texts.entries()) {
      for (const [j, wanted] of (expected[i][1] as number[]).map(Number).entries()) {
        const found = (await calcText(`# * ${text}`, one, a[j], b[j]).item()) as number;
        const tolerance = `${inexact} logAddExp atan2`.split(" ").includes(text.split("(")[0]) ? 2e-15 : -1;
        const close = Object.is(found, wanted) || Math.abs(found - wanted) <= tolerance;
        expect.soft(close, `${text} of ${a[j]}, ${b[j]} gave ${found}, not ${wanted}`).toBe(true);
      }
    }
  });
});

test("a message shows the place", () => {
  expect(() => calc`${x} + sqrt(${n} >>> 1)`).toThrow(
    new SyntaxError(
      'calc: a formula has no operator >>>. Use >> on an unsigned type, as from astype("u32").\n' +
        `  \${...} + sqrt(\${...} >>> 1)\n${" ".repeat(23)}^`,
    ),
  );
  expect(() => calc`1 + ${n} * 0.5`).toThrow(/^calc: mul: .*astype.*\n {2}1 \+ \$\{\.\.\.\} \* 0\.5\n {13}\^$/);
});

test.for<[string, RegExp]>([
  ["", /the formula is empty/],
  ["0 < # < 1", /comparisons do not chain/],
  ["# == 1 < 2", /comparisons do not chain/],
  ["# + scale", /no value named scale.*\$\{scale\}/],
  ["$_____ + #", /no value named \$_____/],
  ["sqrt + 1", /Call it/],
  ["constructor(#)", /no function constructor/],
  ["__proto__", /no value named __proto__/],
  ["sum(#)", /no function sum.*sqrt/],
  ["atan2(#)", /atan2 takes 2 arguments, but got 1/],
  ["#(1)", /only an element-wise function can be called/],
  ["Math.sqrt(#)", /no members/],
  ["#[0]", /no members/],
  ["# = 1", /cannot assign/],
  ["#++", /cannot assign/],
  ["#, 1", /Remove the comma/],
  ["# ?? 1", /no operator \?\?/],
  ["typeof #", /no operator typeof/],
  ["sqrt(...#)", /has only numbers/],
  ["() => #", /has only numbers/],
  ["# 1", /text after the end/],
  ["#; 1", /text after the end/],
  ["# <!-- 1", /not JavaScript's syntax/],
  ["(# + ", /not JavaScript's syntax/],
  ["-# ** 2", /not JavaScript's syntax/],
  ["2#", /touches/],
  ["#e3", /touches/],
  ["##", /touches/],
  ["1 /* # */ + 2", /inside a comment/],
  ["1 // #", /inside a comment/],
  ["'#'", /a literal must be a number/],
  ["# + null", /a literal must be a number/],
  ["# && true", /&& takes only bool, but got f64/],
  ["# > 0 || 1", /\|\| takes only bool, but got 1/],
  ["!#", /! takes only bool/],
  ["# ? 1 : 2", /the test must be bool/],
  ["1 ? # : 2", /the test must be bool/],
  ["0.5 & 1", /and: /],
  ["1n << 9999999999n", /from 0 to 1024/],
])("`%s` is refused", ([text, message]) => {
  const attempt = () => calcText(text, x, x);
  expect(attempt).toThrow(message);
  expect(attempt).toThrow(/\n +\^$/);
});

test("the fix that it names for a number beside a bool works in calc", async () => {
  expect(() => calc`(${x} > 0) * 2`).toThrow(/by where\(mask, 1, 0\), or outside calc by astype/);
  expect(await calc`where(${x} == ${x}, 1, 0) * 2`.max().item()).toBe(2);
});

test("only tensors, formulas and numbers are interpolated", () => {
  expect(() => calcText("# + 1", "2")).toThrow(/the string "2" cannot be part of a formula/);
  expect(() => calcText("# + 1", [2])).toThrow(/Tensor\.from/);
  expect(() => calcText("# + 1", Promise.resolve(x))).toThrow(/Await it first/);
  expect(() => calcText("#", undefined)).toThrow(/but got undefined/);
  expect(() => calc("1 + 1" as never)).toThrow(/write it before a template/);
});

test("a long formula works, and one that is too deep to parse says so briefly", async () => {
  expect(await calcText(`0${" + 1".repeat(1000)}`).item()).toBe(1000);
  for (const text of [`${"(".repeat(1e5)}1${")".repeat(1e5)}`, `0${" + 1".repeat(1e5)}`]) {
    expect(() => calcText(text)).toThrow(/^calc: the formula is too long or too deep to parse.{1,250}$/s);
  }
});
