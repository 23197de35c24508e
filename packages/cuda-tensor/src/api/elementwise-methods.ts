// The TypeScript types of the methods that the table of operations gives to `Expr`.

import type { BINARY_OPERATIONS, Operation, UNARY_OPERATIONS } from "../operations/table.js";
import type { Complex, DataType, Scalar } from "../types/data-type.js";
import type {
  ComplexOf,
  ComplexType,
  FloatOf,
  FloatType,
  NumericOf,
  Promote,
  PromoteToFloat,
  RealOf,
} from "../types/result-types.js";
import type { Expr } from "./expr.js";

type RealScalar = Exclude<Scalar, Complex>;
type Inexact = FloatType | ComplexType;
type Numeric = Exclude<DataType, "bool">;
type Real = Exclude<DataType, ComplexType>;

// The overloads that give `Expr<T>` come first, so that generic code keeps its `T`. All are written as methods, whose
// parameters TypeScript compares in both directions, so that `Expr<"f32">` is an `Expr`.

interface UnaryForms<T extends DataType> {
  common(): Expr<T>;
  numeric(this: { readonly type: Numeric }): Expr<T>;
  numeric(): Expr<NumericOf<T>>;
  float(this: { readonly type: Inexact }): Expr<T>;
  float(): Expr<FloatOf<T>>;
  real(this: { readonly type: Real }): Expr<T>;
  real(): Expr<RealOf<T>>;
  bool(): Expr<"bool">;
}

interface BinaryForms<T extends DataType> {
  common(other: Expr<T> | RealScalar): Expr<T>;
  common(other: Complex): Expr<ComplexOf<T>>;
  common<U extends DataType = T>(other: Expr<U> | RealScalar): Expr<Promote<T, U>>;
  numeric(this: { readonly type: Numeric }, other: Expr<T> | RealScalar): Expr<T>;
  numeric(other: Complex): Expr<ComplexOf<T>>;
  numeric<U extends DataType = T>(other: Expr<U> | RealScalar): Expr<NumericOf<Promote<T, U>>>;
  float(this: { readonly type: Inexact }, other: Expr<T> | RealScalar): Expr<T>;
  float(other: Complex): Expr<ComplexOf<T>>;
  float<U extends DataType = T>(other: Expr<U> | RealScalar): Expr<PromoteToFloat<T, U>>;
  bool(other: Expr | Scalar): Expr<"bool">;
}

type FormOf<O extends Operation> = O["gives"] extends "same" ? O["takes"] : O["gives"];
type Methods<Table extends Record<string, Operation>, Forms> = {
  [Name in keyof Table]: Forms[FormOf<Table[Name]> & keyof Forms];
};

/** `gelu` takes options, so `Expr` declares it. */
export type ElementwiseMethods<T extends DataType> = Methods<Omit<typeof UNARY_OPERATIONS, "gelu">, UnaryForms<T>> &
  Methods<typeof BINARY_OPERATIONS, BinaryForms<T>>;
