// Checked by types.test.ts, and never run.
import {
  Context,
  type CudaArray,
  compile,
  copy,
  copy2D,
  copy2DSync,
  copy3D,
  copy3DSync,
  copySync,
  Device,
  DeviceBuffer,
  type DeviceMemory,
  type ElementType,
  ManagedBuffer,
  type NewArrayOf,
  PinnedBuffer,
  revokeTicket,
  type TypedBuffer,
} from "cuda-memory";
import { bufferOf, enqueue, NativeResource } from "cuda-safe/extension";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function is<Expected>(): <Actual>(
  value: Actual,
  ...differs: Same<Actual, Expected> extends true ? [] : [never]
) => void;
declare const array: CudaArray;
declare const memory: DeviceMemory;

const f32 = await DeviceBuffer.from(Float32Array.of(1));
const f64 = DeviceBuffer.alloc("f64", 1);
const i64 = PinnedBuffer.allocUnsafe("i64", 1);
const f16 = await ManagedBuffer.from("f16", [1.5]);
const bf16 = DeviceBuffer.fromSync("bf16", new Float32Array(1));

is<DeviceBuffer<"f32">>()(f32);
is<DeviceBuffer<"f64">>()(f64.subarray(1).fill(1));
is<PinnedBuffer<"i64">>()(i64.fill(1n).fill(1));
is<ManagedBuffer<"u16">>()(f16.reinterpret("u16"));
is<PinnedBuffer<"bf16">>()(await PinnedBuffer.from(bf16));
is<DeviceBuffer<"f16">>()(await DeviceBuffer.from(new Float16Array(1)));
is<DeviceBuffer<"u8">>()(await DeviceBuffer.from(Buffer.alloc(1)));
is<DeviceBuffer<"i8">>()(await DeviceBuffer.fromFile("i8", "file", { length: 1 }));
is<DeviceBuffer<"f32">>()(await DeviceBuffer.fromStream("f32", f64.toStream(), { length: 2, pooled: false }));
is<PinnedBuffer<"u8">>()(await PinnedBuffer.fromStream("u8", new Blob([]).stream(), { onProgress: (done) => done }));
is<DeviceBuffer<"u8">>()(await DeviceBuffer.fromStream("u8", new Blob([])));
is<DeviceBuffer<"f32">>()((f32 as DeviceBuffer).expect("f32"));
is<PinnedBuffer<"i64">>()((i64 as PinnedBuffer).expect("i64"));
is<number>()(DeviceBuffer.allocPitched("u8" as ElementType, 1, 1).expect("u8").pitch);
// @ts-expect-error bytes in memory are no stream
DeviceBuffer.fromStream("u8", Buffer.alloc(1));
is<DeviceBuffer<"f16">>()(await DeviceBuffer.fromBytes("f16", new ArrayBuffer(2), { pooled: false }));
is<PinnedBuffer<"f32">>()(PinnedBuffer.fromBytesSync("f32", Buffer.alloc(4)));
is<DeviceBuffer<"f32">>()(await DeviceBuffer.from("f32", await f16.toArray()));
is<DeviceBuffer<"i64">>()(await DeviceBuffer.from("i64", await f16.toArray()));
is<DeviceBuffer<"u32">>()(DeviceBuffer.over(memory, "u32"));
is<NewArrayOf<"f32">>()(await f32.toArray());
is<BigInt64Array>()(await i64.view());
is<Uint16Array>()(f16.viewSync());
is<NewArrayOf<"bf16">>()(bf16.toArraySync());
is<number>()(DeviceBuffer.allocPitched("f32", 1, 1).fill(1).pitch);

export const anyBuffer: TypedBuffer[] = [f32, i64, f16];
export const anyOnDevice: DeviceBuffer[] = [f32, f64];
export async function duplicate<T extends ElementType>(source: DeviceBuffer<T>): Promise<PinnedBuffer<T>> {
  const target = PinnedBuffer.alloc(source.type, source.length);
  await copy(target, source);
  await copy(target, await source.toArray());
  await source.read(await target.view());
  await target.write(await source.toArray());
  return target;
}
export async function generic<T extends ElementType, U extends ElementType>(
  b: DeviceBuffer<T>,
  other: DeviceBuffer<U>,
) {
  const [values, pinned, size] = [await b.toArray(), PinnedBuffer.alloc(b.type, 1), { width: 1, height: 1 }];
  await copy(await b.toArray(), b);
  await copy(await pinned.view(), b);
  await copy(values, await b.toArray());
  copySync(b.toArraySync(), pinned);
  await copy2D(b, b, size);
  await copy2D(DeviceBuffer.allocPitched(b.type, 1, 1), values);
  await copy2D({ data: pinned, pitch: 1 }, { data: b, x: 1 }, size);
  await copy2D(values, b, size);
  await copy2D({ data: values, pitch: 1 }, { data: b, x: 1 }, size);
  await copy3D(array, b);
  copy2DSync(values, array);
  copy3DSync(b, { data: array });
  // @ts-expect-error
  copy(values, other);
  // @ts-expect-error
  copy(values, f32);
  // @ts-expect-error
  copy(new Float32Array(1), b);
  // @ts-expect-error
  copy2D(b, other, size);
  // @ts-expect-error
  copy2D(b, new Float32Array(1), size);
  // @ts-expect-error
  copy2D({ data: values }, other, size);
}

copy(f32, new Float32Array(1));
copy(new Float32Array(1), f32);
copy(new Float32Array(1), new Float32Array(1));
copy(Buffer.alloc(1), f32.reinterpret("u8"));
copy(new Uint8ClampedArray(1), Buffer.alloc(1));
copy(f16, new Uint16Array(1));
copy(f16, new Float16Array(1));
copy(new Float16Array(1), f16);
copySync(new Uint16Array(1), bf16);
copy2D({ data: f32, pitch: 1 }, new Float32Array(1), { width: 1, height: 1 });
copy2D(new Uint16Array(1), { data: bf16, x: 1 }, { width: 1, height: 1 });
copy2D({ data: array, y: 1 }, f64);
copy3D(DeviceBuffer.allocPitched("u8", 1, 1), { data: array, z: 1 }, { width: 1, height: 1, depth: 1 });

// @ts-expect-error
copy(f32, new Float64Array(1));
// @ts-expect-error
copy(new Float64Array(1), f32);
// @ts-expect-error
copy(new Int32Array(1), new Float32Array(1));
// @ts-expect-error
copySync(f32, f64);
// @ts-expect-error
copy(f16, bf16);
// @ts-expect-error
copy(bf16, new Float16Array(1));
// @ts-expect-error
copy(await f32.toArray(), f64);
// @ts-expect-error
copy(new Float16Array(1), bf16);
// @ts-expect-error
copy2D(await f32.toArray(), f64, { width: 1, height: 1 });
// @ts-expect-error
copy2D(f16, bf16, { width: 1, height: 1 });
// @ts-expect-error
copy(f32, [1]);
// @ts-expect-error
copy(f32, memory);
// @ts-expect-error
copy2D(f32, new Float64Array(1), { width: 1, height: 1 });
// @ts-expect-error
copy2D({ data: new Int32Array(1) }, { data: f32 }, { width: 1, height: 1 });
// @ts-expect-error
copy2D({ data: f32, z: 1 }, f32, { width: 1, height: 1 });
// @ts-expect-error
f32.write(new Int32Array(1));
// @ts-expect-error
f32.readSync(f64);
// @ts-expect-error
f32.fill(1n);
// @ts-expect-error
f32.view();
// @ts-expect-error
export const mistaken: DeviceBuffer<"f32"> = f64;
// @ts-expect-error
export const otherHalf: DeviceBuffer<"f16"> = bf16;
// @ts-expect-error
DeviceBuffer.alloc("float", 1);
// @ts-expect-error
DeviceBuffer.from([1]);
// @ts-expect-error
DeviceBuffer.from("f32", [1n]);
// @ts-expect-error
DeviceBuffer.fromBytes("f32", [1]);
// @ts-expect-error
f32 satisfies Iterable<unknown>;
// @ts-expect-error
f32 satisfies ArrayLike<unknown>;
// @ts-expect-error
DeviceBuffer.alloc("u8", 1, { oversubscribe: true });
// @ts-expect-error
PinnedBuffer.over(memory, "u8");

ManagedBuffer.alloc("u8", 1, { oversubscribe: true });
for (const advice of ["setReadMostly", "unsetReadMostly", "unsetPreferredLocation"] as const) {
  is<boolean>()(f16.advise(advice));
  // @ts-expect-error
  f16.advise(advice, "host");
}
for (const advice of ["setPreferredLocation", "setAccessedBy", "unsetAccessedBy"] as const) {
  f16.advise(advice, Device.get(0));
  f16.advise(advice, "host");
  // @ts-expect-error
  f16.advise(advice);
  // @ts-expect-error
  f16.advise(advice, 0);
}
// @ts-expect-error
f16.prefetch();
// @ts-expect-error
i64.advise("setReadMostly");

using module = await compile(`
  __global__ void saxpy(int n, float a, const float* x, float* y) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i];
  }`);
module.kernel("saxpy").launch({ threads: 3 }, 3, 2, f32, f16.reinterpret("f32"));
// @ts-expect-error
module.kernel("saxpy").launch({ threads: 3 }, 3, 2, f64, f32);
// @ts-expect-error
module.kernel("saxpy").launch({ threads: 3 }, 3, 2, new Float32Array(3), f32);
// @ts-expect-error
module.kernel("saxpy").launch({ threads: 3 }, 3, 2, f32);

// Web APIs refuse an array that may lie over shared memory.
(await f32.toArray()) satisfies Float32Array<ArrayBuffer>;

Context.default().stream.enqueue({ reads: [f32, f32.memory], writes: [new NativeResource({} as never)] }, () => {});
// @ts-expect-error
Context.default().stream.enqueue({ reads: [Context.default().stream] }, () => {});

declare const standIn: { readonly type: "c64"; readonly [bufferOf]: DeviceBuffer<"f32"> };
is<PinnedBuffer<"f32">>()(await PinnedBuffer.from(standIn));
await Promise.all([copy(standIn, f32), copy(f32, standIn), copy(new Float32Array(1), standIn), copy(standIn, standIn)]);
await Promise.all([f32.write(standIn), f32.read(standIn), copy2D({ data: standIn }, f32, { width: 1, height: 1 })]);
enqueue({ reads: [standIn] }, () => {});
const takers = await compile("__global__ void floats(float* p) {} __global__ void doubles(double* p) {}");
takers.kernel("floats").launch({ threads: 1 }, standIn);
// @ts-expect-error
takers.kernel("doubles").launch({ threads: 1 }, standIn);
// @ts-expect-error
await copy(standIn, f64);
// @ts-expect-error
await f64.write(standIn);

{
  const ticket = await DeviceBuffer.alloc("f16", 1).share();
  is<"f16">()(ticket.type);
  is<DeviceBuffer<"f16">>()(DeviceBuffer.open(ticket));
  is<PinnedBuffer<"u8">>()(PinnedBuffer.open(await PinnedBuffer.alloc("u8", 1).transfer()));
  is<DeviceBuffer<"f32">>()(DeviceBuffer.open(JSON.parse("")).expect("f32"));
  is<boolean>()(revokeTicket(ticket));
  // @ts-expect-error it is for another class
  PinnedBuffer.open(ticket);
}
