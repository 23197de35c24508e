// The types of results: in NumPy, at run time and in TypeScript. `expectTypeOf` is checked by the type check.
import { type DataType, type Expr, Tensor } from "cuda-tensor";
import { expect, expectTypeOf, test } from "vitest";
import { promote } from "../dist/types/promotion.js";
import type { Promote } from "../dist/types/result-types.js";
import { askPython, needsNumpy } from "./numpy/judge.js";

type Order = ["bool", "i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "bf16", "f32", "f64", "c64", "c128"];

type Row<A extends DataType, Columns = Order> = Columns extends [infer B extends DataType, ...infer Rest]
  ? `${Promote<A, B>}${Rest extends [] ? "" : ` ${Row<A, Rest>}`}`
  : never;

const TABLE: { [A in DataType]: Row<A> } = {
  bool: "bool i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128",
  i8: "i8 i8 i16 i32 i64 i16 i32 i64 f64 f16 bf16 f32 f64 c64 c128",
  i16: "i16 i16 i16 i32 i64 i16 i32 i64 f64 f16 bf16 f32 f64 c64 c128",
  i32: "i32 i32 i32 i32 i64 i32 i32 i64 f64 f16 bf16 f32 f64 c64 c128",
  i64: "i64 i64 i64 i64 i64 i64 i64 i64 f64 f16 bf16 f32 f64 c64 c128",
  u8: "u8 i16 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 c64 c128",
  u16: "u16 i32 i32 i32 i64 u16 u16 u32 u64 f16 bf16 f32 f64 c64 c128",
  u32: "u32 i64 i64 i64 i64 u32 u32 u32 u64 f16 bf16 f32 f64 c64 c128",
  u64: "u64 f64 f64 f64 f64 u64 u64 u64 u64 f16 bf16 f32 f64 c64 c128",
  f16: "f16 f16 f16 f16 f16 f16 f16 f16 f16 f16 f32 f32 f64 c64 c128",
  bf16: "bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16 bf16 f32 bf16 f32 f64 c64 c128",
  f32: "f32 f32 f32 f32 f32 f32 f32 f32 f32 f32 f32 f32 f64 c64 c128",
  f64: "f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 f64 c128 c128",
  c64: "c64 c64 c64 c64 c64 c64 c64 c64 c64 c64 c64 c64 c128 c64 c128",
  c128: "c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128 c128",
};

const types = Object.keys(TABLE) as DataType[];

test("promote follows the table", () => {
  expect(types.map((a) => types.map((b) => promote(a, b)).join(" "))).toEqual(Object.values(TABLE));
});

test("the table is NumPy's, with the stated exceptions", async (context) => {
  needsNumpy(context);
  const code = `order = ${JSON.stringify(types)}\n[" ".join(promote(a, b) for b in order) for a in order]`;
  expect((await askPython([{ code }]))[0].texts).toEqual(Object.values(TABLE));
});

/** It compiles only if TypeScript gives `expr` just the type that it has at run time. */
function expectType<T extends DataType, const U extends T>(
  expr: Expr<T>,
  type: U & ([T] extends [U] ? U : never),
): void {
  expect(expr.type).toBe(type);
}

test("TypeScript knows the type of each result", () => {
  using source = Tensor.empty([1]);
  const of = <T extends DataType>(type: T) => source.astype(type);
  expectType(of("u8").add(1), "u8");
  expectType(of("u8").add(of("i8")), "i16");
  expectType(of("f16").mul(of("f32")), "f32");
  expectType(of("i32").div(2), "f32");
  expectType(of("i64").div(of("u64")), "f32");
  expectType(of("i64").hypot(of("bf16")), "bf16");
  expectType(of("bool").pow(of("bool")), "i8");
  expectType(of("bool").square(), "i8");
  expectType(of("i16").exp(), "f32");
  expectType(of("f64").exp(), "f64");
  expectType(of("c64").abs(), "f32");
  expectType(of("f64").sub({ re: 0, im: 1 }), "c128");
  expectType(of("f32").lt(of("u8")), "bool");
  expectType(of("f32").logicalNot(), "bool");
});

test("generic code keeps its type, and any stays any", () => {
  const swish = <T extends "f16" | "f32">(x: Expr<T>): Expr<T> => x.div(x.neg().exp().add(1)).abs().pow(2);
  const affine = <T extends DataType>(x: Expr<T>): Expr<T> => x.mul(x).add(1);
  using x = Tensor.empty([1], { type: "f16" });
  expectType(affine(swish(x)), "f16");
  expectTypeOf(x).toExtend<Expr>();
  // biome-ignore lint/suspicious/noExplicitAny: calc and the loaders give this type.
  const unknown: Expr<any> = x;
  expectTypeOf(x.add(unknown).type).toBeAny();
  expectTypeOf(unknown.div(x).exp().type).toBeAny();
});
