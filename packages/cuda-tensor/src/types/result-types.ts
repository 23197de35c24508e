// The rules of promotion.ts, for TypeScript. Each is a lookup in a table, because a lookup is cheap, turns `any` into
// `any` and a union into a union, and keeps `Expr<T>` covariant, which a conditional type would not.

import type { DataType } from "./data-type.js";

export type SignedType = "i8" | "i16" | "i32" | "i64";
export type UnsignedType = "u8" | "u16" | "u32" | "u64";
export type IntegerType = SignedType | UnsignedType;
export type FloatType = "f16" | "bf16" | "f32" | "f64";
export type ComplexType = "c64" | "c128";

/** The first of `Choices` whose second item holds all of `Types`. */
type FirstToHold<Types, Choices> = Choices extends [[infer Type, infer Held], ...infer Rest]
  ? [Types] extends [Held | Type | "bool"]
    ? Type
    : FirstToHold<Types, Rest>
  : never;

type Holders = [
  ["bool", never],
  ["u8", never],
  ["i8", never],
  ["u16", "u8"],
  ["i16", "i8" | "u8"],
  ["u32", "u8" | "u16"],
  ["i32", "i8" | "u8" | "i16" | "u16"],
  ["u64", UnsignedType],
  ["i64", Exclude<IntegerType, "u64">],
  ["f64", IntegerType],
];

type FloatHolders = [
  ["f16", IntegerType],
  ["bf16", IntegerType],
  ["f32", IntegerType | "f16" | "bf16"],
  ["f64", IntegerType | FloatType],
  ["c64", IntegerType | "f16" | "bf16" | "f32"],
  ["c128", DataType],
];

type Promotions = {
  [A in DataType]: {
    [B in DataType]: FirstToHold<A | B, A | B extends IntegerType | "bool" ? Holders : FloatHolders>;
  };
};

type Replacing<From, To> = { [T in DataType]: T extends From ? To : T };

export type Promote<A extends DataType, B extends DataType> = Promotions[A][B];

/** `f32` for integers and `bool`. */
export type FloatOf<T extends DataType> = Replacing<IntegerType | "bool", "f32">[T];

/** `i8` for `bool`. */
export type NumericOf<T extends DataType> = Replacing<"bool", "i8">[T];

export type RealOf<T extends DataType> = { [K in DataType]: K extends "c64" ? "f32" : K extends "c128" ? "f64" : K }[T];

export type ComplexOf<T extends DataType> = { [K in DataType]: K extends "f64" | "c128" ? "c128" : "c64" }[T];

/** The type in which a float function takes two operands. */
export type PromoteToFloat<A extends DataType, B extends DataType> = {
  [X in DataType]: { [Y in DataType]: X | Y extends IntegerType | "bool" ? "f32" : Promotions[X][Y] };
}[A][B];
