/// <reference lib="esnext.disposable" preserve="true" />
import "./api/methods.js";

export { DisposedError, type ProfileReport, profile, profileRange, revokeTicket } from "cuda-memory";
export { calc } from "./api/calc.js";
export type * from "./api/counting-methods.js";
export type { ElementwiseMethods } from "./api/elementwise-methods.js";
export { type Evaluated, evalAll } from "./api/eval-all.js";
export { Expr, type Indices, type OneAxisOptions } from "./api/expr.js";
export type { FormatOptions } from "./api/format.js";
export * from "./api/functions.js";
export type { ItemOf, NestedOf, ValuesOf } from "./api/host-results.js";
export type { HostValues, TypeOfData } from "./api/host-values.js";
export type * from "./api/product-methods.js";
export { type CategoricalOptions, Random } from "./api/random.js";
export type { ReductionMethods, SumOf } from "./api/reduction-methods.js";
export type * from "./api/scan-methods.js";
export type * from "./api/sorting-methods.js";
export { type FromOptions, type PutOptions, Tensor, type TensorOptions } from "./api/tensor.js";
export type { AxisSelector } from "./formula/views.js";
export type { GeluOptions } from "./operations/elementwise.js";
export type { PadOptions, PadWidths, WindowOptions } from "./operations/rearranging.js";
export type { AxisOptions, IndexOptions, ReduceOptions, VarianceOptions } from "./operations/reductions.js";
export type { ReadOptions } from "./run/read.js";
export type { PlaceOptions } from "./run/site.js";
export type { TensorTicket } from "./run/tickets.js";
export { type BufferType, type Complex, DATA_TYPES, type DataType, type Scalar } from "./types/data-type.js";
export type { ComplexOf, ComplexType, FloatOf, FloatType, IntegerType, Promote, RealOf } from "./types/result-types.js";
export type { Shape } from "./types/shape.js";
