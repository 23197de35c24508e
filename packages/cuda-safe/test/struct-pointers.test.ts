import { DisposedError, download, encode, memcpy3D, memcpyAsync, memoryOf, PackedStruct, struct } from "cuda-safe";
import { needsConcurrentKernels, needsSimulator, runScript } from "cuda-testing";
import { describe, expect } from "vitest";
import { test as base, collectUntil, integers, isPending, read } from "./fixture.js";

const one = { grid: 1, block: 1 };
const SOURCE = `
  struct Pair { const int* in; int* out; };
  struct Outer { Pair pairs[2]; const int* extra[2]; };
  struct Counted { int n; float dt; };
  struct Opaque { unsigned long long address; };
  struct Vectors { float4* at; };
  struct Images { cudaTextureObject_t texture; float* out; };
  __global__ void twice(Pair p) { *p.out = 2 * *p.in; }
  __global__ void both(Outer o) { for (int i = 0; i < 2; i++) *o.pairs[i].out = *o.pairs[i].in + *o.extra[i]; }
  __global__ void counted(Counted c) {}
  __global__ void opaque(Opaque o) {}
  __global__ void vectors(Vectors v) {}
  __global__ void sample(Images images) { *images.out = tex2D<float>(images.texture, 0.5f, 0.5f); }`;
const Pair = struct({ in: "const i32*", out: "i32*" });
const Outer = struct({ pairs: [Pair, 2], extra: ["const i32*", 2] });

const test = base.extend({
  module: async ({ context }, use) => {
    using module = await context.compile(SOURCE);
    await use(module);
  },
});

describe.each([
  ["buffers", (from, to) => Pair.pack({ in: from, out: to })],
  ["addresses", (from, to) => Pair.pack({ in: from.address, out: to.address })],
  ["addresses as u64", (from, to) => struct({ a: "u64", b: "u64" }).pack({ a: from.address, b: to.address })],
  ["a const that hides a write", (from, to) => struct({ at: ["const i32*", 2] }).pack({ at: [from, to] })],
])("a struct with %s", (_, pack) => {
  test("follows a write on another stream, and is followed by a read", async ({ context, module, kernels, latch }) => {
    using stream = context.createStream();
    using third = context.createStream();
    using from = integers(context, [0, 0]);
    using to = integers(context, [0]);
    latch.hold(stream);
    kernels.set.launch({ threads: 2, stream }, from, 21, 2);
    module.kernel("twice").launch(one, pack(from.slice(4), to));
    const result = new Int32Array(1);
    const reading = memcpyAsync(result, to, { stream: third });
    expect(await isPending(reading)).toBe(true);
    latch.release();
    await reading;
    expect(result[0]).toBe(42);
  });

  test("does not wait for another reader of what it only reads", async ({ context, module, latch, skip }) => {
    needsConcurrentKernels({ skip });
    using stream = context.createStream();
    using from = integers(context, [4]);
    using to = integers(context, [0]);
    latch.hold(stream, { reads: [from] });
    module.kernel("twice").launch(one, pack(from, to));
    expect(read(to)).toEqual([8]);
  });

  test("is refused after a buffer is disposed, however often it was launched", ({ context, module }) => {
    using from = integers(context, [21]);
    const to = integers(context, [0]);
    const packed = pack(from, to);
    const launch = () => module.kernel("twice").launch(one, packed);
    for (let i = 0; i < 3; i++) launch();
    to.dispose();
    using other = integers(context, [5]);
    expect(launch).toThrow(DisposedError);
    expect(launch).toThrow(/twice: argument 1 \(p\), field (out|b|at\[1\]): /);
    expect(read(other)).toEqual([5]);
  });

  test("has its buffers kept and ordered by a graph", ({ context, module }) => {
    const from = integers(context, [21]);
    using to = integers(context, [0]);
    const packed = pack(from, to);
    using graph = context.stream.capture(() => module.kernel("twice").launch(one, packed));
    const { address } = from;
    from.dispose();
    using other = integers(context, [5]);
    expect(other.address).not.toBe(address);
    graph.launch();
    expect(read(to)).toEqual([42]);
  });
});

test("buffers are found in nested structs, packed structs and arrays", ({ context, module }) => {
  for (const [i, path] of [
    "pairs[0].in",
    "pairs[0].out",
    "pairs[1].in",
    "pairs[1].out",
    "extra[0]",
    "extra[1]",
  ].entries()) {
    const all = [1, 0, 2, 0, 10, 20].map((value) => integers(context, [value]));
    const pairs = [{ in: all[0], out: all[1] }, Pair.pack({ in: all[2], out: all[3].address })];
    const packed = Outer.pack({ pairs, extra: all.slice(4) });
    module.kernel("both").launch(one, packed);
    expect([...read(all[1]), ...read(all[3])]).toEqual([11, 22]);
    all[i].dispose();
    expect(() => module.kernel("both").launch(one, packed)).toThrow(`field ${path}: cannot use`);
    for (const memory of all) memory.dispose();
  }
});

test("buffers are checked as arguments are, by the description and then by the compiler's types", ({
  context,
  module,
}) => {
  using memory = context.alloc(32);
  const floats = { [memoryOf]: memory, type: "f32" };
  expect(() => Pair.pack({ in: floats, out: null })).toThrow(/pack: in is `const int\*`.*Pass an i32 buffer/);
  expect(() => Pair.pack({ in: null, out: memory.slice(2) })).toThrow(/pack: out .* aligned to 4 bytes/);
  expect(() => Pair.pack({ in: 8, out: null })).toThrow(/Pass a buffer or null/);
  const slice = memory.slice(0);
  slice.dispose();
  expect(() => Pair.pack({ in: slice, out: null })).toThrow(DisposedError);
  const untyped = struct({ in: "void*", out: "void*" }).pack({ in: memory, out: floats });
  expect(() => module.kernel("twice").launch(one, untyped)).toThrow(/field out is `int\*`.*Pass an i32 buffer/);
  const shifted = struct({ at: "f32*" }).pack({ at: memory.slice(4) });
  expect(() => module.kernel("vectors").launch(one, shifted)).toThrow(/field at is `float4\*`.*aligned to 16/);
});

test("a number that only looks like an address is left alone, and changed bytes are followed", ({
  context,
  module,
}) => {
  const first = integers(context, [1]);
  using second = integers(context, [2]);
  const number = struct({ address: "u64" }).pack({ address: first.start });
  const packed = Pair.pack({ in: first, out: second });
  first.dispose();
  module.kernel("opaque").launch(one, number);
  new DataView(packed.bytes.buffer).setBigUint64(0, second.address, true);
  module.kernel("twice").launch(one, packed);
  expect(read(second)).toEqual([4]);
});

test("a texture in a u64 field is used and checked", ({ context, module }) => {
  using array = context.createArray({ width: 1, height: 1, format: "f32" });
  memcpy3D(array, Float32Array.of(7), { widthBytes: 4, height: 1 });
  const texture = context.createTexture(array);
  using out = context.alloc(4);
  const packed = struct({ texture: "u64", out: "f32*" }).pack({ texture, out });
  module.kernel("sample").launch(one, packed);
  expect(download(out, "f32")[0]).toBe(7);
  texture.dispose();
  expect(() => module.kernel("sample").launch(one, packed)).toThrow(/field texture: cannot use this Texture/);
});

test("a packed struct keeps its buffers from being collected, and the kernel does not", async ({ context, module }) => {
  using owner = integers(context, [1]);
  let packed: PackedStruct | undefined;
  const slice = (() => {
    const memory = owner.slice(0);
    packed = Pair.pack({ in: memory, out: memory });
    return new WeakRef(memory);
  })();
  await new Promise(setImmediate);
  gc();
  expect(slice.deref()).toBeDefined();
  module.kernel("twice").launch(one, packed);
  packed = undefined;
  let collected = false;
  const registry = new FinalizationRegistry(() => (collected = true));
  registry.register(slice.deref(), 0);
  await collectUntil(() => collected && registry !== undefined);
});

test("swapped fields are refused by name, but not for a ready image or bare bytes", ({ context, module }) => {
  const Swapped = struct({ dt: "f32", n: "i32" });
  const swapped = Swapped.pack({ n: 4, dt: 0.5 });
  const complaint = /counted: argument 1 \(c\) is `Counted`, but the packed struct differs: its field dt is at byte 0/;
  module.kernel("counted").launch(one, struct({ n: "i32", dt: "f32" }).pack({ n: 4, dt: 0.5 }));
  for (let i = 0; i < 2; i++) expect(() => module.kernel("counted").launch(one, swapped)).toThrow(complaint);
  expect(() => module.kernel("counted", [Swapped]).launch(one, swapped)).toThrow(complaint);
  expect(() => struct({ c: struct({ n: "i32", dt: "f32" }) }).pack({ c: swapped })).toThrow(/pack: c is .*field dt/);
  module.kernel("counted").launch(one, new PackedStruct(swapped.bytes));
  using ready = context.loadModule(module.image);
  ready.kernel("counted").launch(one, swapped);
});

test("a ready image's struct has its buffers checked too", ({ context, module }) => {
  using ready = context.loadModule(module.image);
  const memory = integers(context, [1]);
  const packed = Pair.pack({ in: memory, out: memory });
  memory.dispose();
  expect(() => ready.kernel("twice").launch(one, packed)).toThrow(DisposedError);
});

test("a buffer on another device is refused", async ({ skip }) => {
  needsSimulator({ skip }, "two devices");
  const script = `import { Context, struct } from "cuda-safe";
    const [here, there] = [Context.open(0), Context.open(1)];
    const module = await here.compile("struct P { int* x; }; __global__ void k(P p) { *p.x = 1; }");
    const memory = there.alloc(4);
    for (const x of [memory, memory.address]) {
      try { module.kernel("k").launch({ threads: 1 }, struct({ x: "i32*" }).pack({ x })); }
      catch (error) { console.log(error.message); }
    }`;
  const { stdout } = await runScript(script, { env: { CUDA_SIM: "devices=2" } });
  expect(stdout.match(/field x: this runs on device 0, but a buffer is on device 1/g)).toHaveLength(2);
});

test("the address of a module's variable is checked like a buffer's", async ({ context }) => {
  using module = await context.compile("struct P { int* to; }; __global__ void set(P p) { *p.to = 7; }");
  const owner = await context.compile("__device__ int table[4];");
  const packed = struct({ to: "i32*" }).pack({ to: owner.global("table").address + 4n });
  module.kernel("set").launch({ threads: 1 }, packed);
  expect(read(owner.global("table"))).toEqual([0, 7, 0, 0]);
  owner.dispose();
  expect(() => module.kernel("set").launch({ threads: 1 }, packed)).toThrow(DisposedError);
});

test("a pointer to a buffer's end does not depend on the buffer behind it", async ({ context }) => {
  using module = await context.compile(
    "struct P { int* begin; int* end; }; __global__ void last(P p) { p.end[-1] = 7; }",
  );
  using whole = context.reserveAddresses(2 * context.allocationGranularity);
  using first = context.allocPhysical(1);
  using second = context.allocPhysical(1);
  using low = whole.map(first);
  const high = whole.map(second, { offset: low.byteLength });
  const packed = struct({ begin: "i32*", end: "i32*" }).pack({
    begin: low.address,
    end: low.address + BigInt(low.byteLength),
  });
  high.dispose();
  module.kernel("last").launch({ threads: 1 }, packed);
  expect(read(low.slice(low.byteLength - 4))).toEqual([7]);
});

test("encoded 16-bit floats count as their values in a vector and in an array field", async ({ context }) => {
  using module = await context.compile(
    "#include <cuda_fp16.h>\n__global__ void low(__half2 v, int* out) { *out = 2 * __low2float(v); }",
  );
  using out = context.alloc(4);
  const [bits, Pair] = [encode("f16", [1.5, 2]), struct({ values: ["f16", 2] })];
  module.kernel("low").launch({ threads: 1 }, bits, out);
  expect([read(out), Pair.unpack(Pair.pack({ values: bits })).values]).toEqual([[3], [1.5, 2]]);
});

test("an address in an integer field is checked too", async ({ context }) => {
  using module = await context.compile(
    "struct S { unsigned long long to; }; __global__ void set(S s) { *(int*)s.to = 7; }",
  );
  const memory = context.alloc(4);
  const packed = struct({ to: "u64" }).pack({ to: memory.address });
  memory.dispose();
  expect(() => module.kernel("set").launch({ threads: 1 }, packed)).toThrow(DisposedError);
});
