// Checked by types.test.ts, and never run.
import { compile, copy, DeviceBuffer, type NewArrayOf, PinnedBuffer } from "cuda-memory";
import {
  arange,
  type Complex,
  calc,
  complex,
  concat,
  type DataType,
  type Expr,
  evalAll,
  eye,
  type FloatType,
  linspace,
  meshgrid,
  type NestedOf,
  Random,
  stack,
  Tensor,
  where,
} from "cuda-tensor";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function is<Expected>(): <Actual>(
  value: Actual,
  ...differs: Same<Actual, Expected> extends true ? [] : [never]
) => void;

declare const bool: Tensor<"bool">;
declare const i8: Tensor<"i8">;
declare const u8: Tensor<"u8">;
declare const i32: Tensor<"i32">;
declare const u64: Tensor<"u64">;
declare const f16: Tensor<"f16">;
declare const bf16: Tensor<"bf16">;
declare const f32: Tensor<"f32">;
declare const f64: Tensor<"f64">;
declare const c64: Tensor<"c64">;
declare const c128: Tensor<"c128">;
declare const unknown: Tensor;
const i = { re: 0, im: 1 };

// Sorting
is<Expr<"c64">>()(c64.sort({ axis: 0, descending: true }));
is<Expr<"i32">>()(f16.argsort());
is<Expr<"i64">>()(f16.argsort({ type: "i64" }));
is<Expr<"f16">>()(f16.topK(3, { largest: false }).values);
is<Expr<"i64">>()(f16.topK(3, { type: "i64" }).indices);
is<Tensor<"i32">>()(evalAll(f32.topK(3)).indices);
// @ts-expect-error: the axis goes in the options.
f32.sort(0);
// @ts-expect-error: the default type does not follow the variable's.
export const order: Expr<"i64"> = f32.argsort();

// Factories
is<Tensor<"f32">>()(await Tensor.from(1));
is<Tensor<"f32">>()(await Tensor.from([[1], [2]], { shape: [-1] }));
is<Tensor<"f32">>()(await Tensor.from([]));
is<Tensor<"bool">>()(await Tensor.from([true, false]));
is<Tensor<"i64">>()(Tensor.fromSync([[1n]]));
is<Tensor<"c64">>()(await Tensor.from([1, i]));
is<Tensor<"u8">>()(await Tensor.from(Buffer.alloc(1)));
is<Tensor<"f64">>()(await Tensor.from([new Float64Array(1)]));
is<Tensor<"f16">>()(await Tensor.from(new Float16Array(1)));
is<Tensor<"bf16">>()(await Tensor.from([1], { type: "bf16" }));
is<Tensor<"f32">>()(Tensor.zeros([2]));
is<Tensor<"i8">>()(Tensor.ones(2, { type: "i8" }));
is<Tensor<DataType>>()(Tensor.empty(unknown.shape, { type: unknown.type }));
is<Tensor<"bool">>()(Tensor.full([2], true));
is<Tensor<"u64">>()(Tensor.full([2], 1, { type: "u64" }));
is<Tensor<"i16">>()(Tensor.over(PinnedBuffer.alloc("i16", 1)));
is<Tensor<"c64">>()(Tensor.over(DeviceBuffer.alloc("f32", 2), [1], { type: "c64" }));
is<Expr<"i32">>()(arange(3));
is<Expr<"f32">>()(arange(0, 1, { step: 0.25 }));
is<Expr<"i64">>()(arange(3n));
is<Expr<"u8">>()(arange(3, { type: "u8" }));
is<Expr<"f32">>()(linspace(0, 1, 3));
is<Expr<"f64">>()(eye(3, { type: "f64" }));
is<[Expr<"i32">, Expr<"f64">]>()(meshgrid(i32, f64, { indexing: "ij" }));
is<Expr<"f32">>()(new Random(1).normal([2]));
is<Expr<"f16">>()(new Random(1).uniform([2], { type: "f16" }));
is<Expr<"i32">>()(new Random(1).integers(0, 6, [2]));

// Element-wise operations and promotion
is<Expr<"f16">>()(f16.add(1).mul(f16).exp());
is<Expr<"i32">>()(i32.add(1).mod(i8).neg());
is<Expr<"i16">>()(i8.add(u8));
is<Expr<"f64">>()(i8.sub(u64));
is<Expr<"u8">>()(bool.mul(u8));
is<Expr<"f16">>()(i32.mul(f16));
is<Expr<"f32">>()(f16.add(bf16));
is<Expr<"c128">>()(c64.add(f64));
is<Expr<"c64">>()(f32.mul(i));
is<Expr<"f32">>()(i32.div(i32));
is<Expr<"f32">>()(u8.div(255));
is<Expr<"f32">>()(u64.sqrt());
is<Expr<"f32">>()(i8.gelu({ approximate: "tanh" }));
is<Expr<"i8">>()(bool.square());
is<Expr<"f64">>()(c128.abs());
is<Expr<"bool">>()(f32.lt(i32).and(f64.isNaN()).not());
is<Expr<"u8">>()(f32.astype("u8").clip(1, null));
is<Expr<"f64">>()(f32.clip(f64, 1));
is<Expr<"c128">>()(complex(f32, f64));
is<Expr<"i32">>()(where(bool, 0, i32));
is<Expr<"f64">>()(where(bool, f64, i32));
is<Expr<"f32">>()(where(bool, 1, 0));
is<Expr<"f32">>()(concat([f16, bf16]));
is<Expr<"i8">>()(stack([i8, i8]));

// Reductions
is<Expr<"i64">>()(bool.sum());
is<Expr<"u64">>()(u8.prod({ axis: [0, 1], keepDims: true }));
is<Expr<"f16">>()(f16.sum().mean().max().softmax());
is<Expr<"f32">>()(i32.mean());
is<Expr<"f64">>()(c128.std({ correction: 1 }));
is<Expr<"f32">>()(i32.logSumExp());
is<Expr<"i32">>()(f64.argmax());
is<Expr<"i64">>()(f64.argmin({ type: "i64" }));
is<Expr<"i64">>()(f64.countNonzero());
is<Expr<"bool">>()(f64.any());

// A view of a tensor is a tensor, and everything else is a formula.
is<Tensor<"f32">>()(f32.at(0, [1, null], null).T.transpose([0]).flip().expandDims(0).squeeze().view([-1]));
is<Tensor<"f32">>()(f32.broadcastTo([2]));
is<Tensor<"f32">[]>()(f32.split(2));
is<Tensor<"f32">>()(f32.assign(i32).put(i32, 1).putAdd(0, f32));
is<Expr<"f32">>()(f32.neg().at(0).T);
is<Expr<"f32">>()(f32.reshape([-1]));
is<Expr<"f32">>()(f32.take(u8).takeAlong(i32).pad(1).roll(1).tile(2).repeat(2).tril());

// Running and reading
is<Tensor<"i32">>()(i32.add(1).eval());
is<NewArrayOf<"f32">>()(await f16.toArray());
is<NewArrayOf<"u8">>()(await bool.toArray());
is<NewArrayOf<"f64">>()(c128.toArraySync());
is<number>()(await f16.item());
is<bigint>()(await i32.sum().item());
is<boolean>()(bool.itemSync());
is<Complex>()(await c64.item());
is<NestedOf<"f32">>()(await f32.toList());
using named = evalAll({ total: i32.sum(), best: f32.argmax() });
is<Tensor<"i64">>()(named.total);
is<Tensor<"i32">>()(named.best);
using listed = evalAll([bool.not(), f64]);
is<Tensor<"bool">>()(listed[0]);
is<Tensor<"f64">>()(listed[1]);

// calc and expect
// biome-ignore lint/suspicious/noExplicitAny: calc's type is not known.
is<Expr<any>>()(calc`${f32} + ${1} * ${2n} + ${i} + ${bool.not()}`);
is<Expr<"f32">>()(calc`${f32} + 1`.expect("f32"));
is<Tensor<"u8">>()(unknown.expect("u8"));
is<Expr<"f32">>()(where(calc`${f32} > 0`, f32, 0));
is<Expr<"f32">>()(f32.take(calc`${i32} + 1`));
is<Expr<"bool">>()(calc`${f32} + 1`.gt(0));

// Generic code keeps its type, and every formula is an `Expr`.
export const doubled = <T extends DataType>(x: Expr<T>): Tensor<T> => x.add(x).at(0).eval();
export const normalized = <T extends FloatType>(x: Expr<T>): Expr<T> => x.div(x.abs().max()).exp();
export const mixed: Expr[] = [f32, bool.not(), c64.sum()];

// Kernels and copies
const kernel = (await compile("__global__ void scale(int n, float* x) {}")).kernel("scale");
kernel.launch({ threads: 1 }, 1, f32);
await copy(f32, f32.at(0));
await copy(f32, new Float32Array(1));
await copy(DeviceBuffer.alloc("u8", 1), bool);
is<DeviceBuffer<"f64">>()(c128.buffer);

// @ts-expect-error: the kernel takes floats.
kernel.launch({ threads: 1 }, 1, f64);
// @ts-expect-error: a formula has no memory.
kernel.launch({ threads: 1 }, 1, f32.neg());
// @ts-expect-error: copies do not convert.
await copy(f32, f64);
// @ts-expect-error: a formula has no memory.
await copy(f32, f32.neg());
// @ts-expect-error: a formula cannot be written.
f32.reshape([1]).assign(0);
// @ts-expect-error: a formula owns nothing.
using _formula = f32.neg();
// @ts-expect-error: JavaScript's operators do not apply.
f32 + 1;
// @ts-expect-error: an array is not an operand.
f32.add([1]);
// @ts-expect-error: text is not interpolated.
calc`${"x"}`;
// @ts-expect-error: the test is bool.
where(f32, 1, 0);
// @ts-expect-error: indices are integers.
f32.take(f32);
// @ts-expect-error: there is no such key.
named.other;
// @ts-expect-error: there is no such type.
f32.astype("float32");
// @ts-expect-error: there is no such option.
f32.sum({ keepdims: true });
// @ts-expect-error: strings are not values.
await Tensor.from(["1"]);
// @ts-expect-error: a normal draw is a float.
new Random(1).normal([1], { type: "i32" });
// @ts-expect-error: the default type does not follow the variable's.
export const zeros: Tensor<"i32"> = Tensor.zeros([1]);
// @ts-expect-error: the types differ.
export const narrowed: Expr<"f32"> = f64;
// @ts-expect-error: a complex tensor needs a float buffer.
Tensor.over(DeviceBuffer.alloc("i32", 2), [1], { type: "c64" });

export const products: [Expr<"f32">, Expr<"f64">, Expr<"f64">] = [f32.matmul(f32), f32.tensordot(f64), f64.outer(f32)];
// @ts-expect-error: a product of two types has the wider.
export const product: Expr<"f32"> = f32.matmul(f64);

// The value of a calc formula can be used with no narrowing, and generic code over floats keeps its type.
export const pi: number = (await calc`${f32} < 1`.mean().item()) * 4;
export function normalise<T extends FloatType>(x: Expr<T>): Expr<T> {
  return x.sub(x.mean()).div(x.std()).softmax().gelu();
}

{
  const ticket = await Tensor.zeros(1, { type: "c64" }).share();
  is<Tensor<"c64">>()(Tensor.open(ticket));
  // @ts-expect-error it is for a tensor
  DeviceBuffer.open(ticket);
}
