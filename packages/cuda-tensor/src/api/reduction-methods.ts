// The TypeScript types of the methods that the table of reductions gives to `Expr`.

import type { IndexOptions, ReduceOptions, VarianceOptions } from "../operations/reductions.js";
import type { DataType } from "../types/data-type.js";
import type { FloatOf, FloatType, RealOf, SignedType, UnsignedType } from "../types/result-types.js";
import type { Expr } from "./expr.js";

/** Integers and `bool` are added up in 64 bits. */
export type SumOf<T extends DataType> = {
  [K in DataType]: K extends SignedType | "bool" ? "i64" : K extends UnsignedType ? "u64" : K;
}[T];

type SpreadOf<T extends DataType> = { [K in DataType]: RealOf<FloatOf<K>> }[T];

/** The overloads for this come first, so that generic code over floats keeps its `T`. */
type Floats = { readonly type: FloatType };

/** Each reduces all axes, unless `axis` names some. */
export interface ReductionMethods<T extends DataType> {
  sum(this: Floats, options?: ReduceOptions): Expr<T>;
  sum(options?: ReduceOptions): Expr<SumOf<T>>;
  prod(this: Floats, options?: ReduceOptions): Expr<T>;
  prod(options?: ReduceOptions): Expr<SumOf<T>>;
  mean(this: Floats, options?: ReduceOptions): Expr<T>;
  mean(options?: ReduceOptions): Expr<FloatOf<T>>;
  var(this: Floats, options?: VarianceOptions): Expr<T>;
  var(options?: VarianceOptions): Expr<SpreadOf<T>>;
  std(this: Floats, options?: VarianceOptions): Expr<T>;
  std(options?: VarianceOptions): Expr<SpreadOf<T>>;
  min(options?: ReduceOptions): Expr<T>;
  max(options?: ReduceOptions): Expr<T>;
  /** The index of the first least element, or of the first NaN. Several axes count as one, in row-major order. */
  argmin<I extends "i32" | "i64" = "i32">(options?: IndexOptions<I>): Expr<NoInfer<I>>;
  /** The index of the first greatest element, or of the first NaN. Several axes count as one, in row-major order. */
  argmax<I extends "i32" | "i64" = "i32">(options?: IndexOptions<I>): Expr<NoInfer<I>>;
  any(options?: ReduceOptions): Expr<"bool">;
  all(options?: ReduceOptions): Expr<"bool">;
  countNonzero(options?: ReduceOptions): Expr<"i64">;
  /** `log(sum(exp(x)))`, computed so that it does not overflow. */
  logSumExp(this: Floats, options?: ReduceOptions): Expr<T>;
  logSumExp(options?: ReduceOptions): Expr<FloatOf<T>>;
}
