// Allocating and compiling inside a capture.
import { allocate, Context, download, memcpy, memoryStats, memset, trim } from "cuda-safe";
import { NativeResource } from "cuda-safe/extension";
import { cuEventCreate, cuEventDestroy, cuMemsetD32Async } from "cuda-sys/driver";
import { needsManagedMemory, needsSimulator, runScript } from "cuda-testing";
import { isAllocated } from "cuda-testing/is-allocated";
import { expect } from "vitest";
import { integers, read, test } from "./fixture.js";

const one = { grid: 1, block: 1 };
const KINDS = {
  pooled: (context, bytes) => context.alloc(bytes),
  unpooled: (context, bytes) => context.alloc(bytes, { pooled: false }),
  pinned: (context, bytes) => context.allocPinned(bytes),
  managed: (context, bytes) => context.allocManaged(bytes),
};

test.for(Object.keys(KINDS))("%s memory is ordinary memory, and temporaries are reused", (kind, { context, skip }) => {
  if (kind === "managed") needsManagedMemory({ skip });
  using module = context.compileSync("__global__ void next(int* out, const int* in) { *out = *in + 1; }");
  using input = integers(context, [0]);
  const addresses = new Set();
  let latest = null;
  const graph = context.stream.capture(() => {
    for (let i = 0; i < 100; i++) {
      const made = KINDS[kind](context, 4);
      module.kernel("next").launch(one, made, latest ?? input);
      latest?.dispose();
      latest = made;
      addresses.add(made.address);
    }
  });
  expect(addresses.size).toBe(2);
  memcpy(latest, Int32Array.of(7));
  expect(read(latest)).toEqual([7]);
  for (const start of [0, 1000]) {
    trim();
    memcpy(input, Int32Array.of(start));
    graph.launch();
    expect(read(latest)).toEqual([start + 100]);
  }
  graph.dispose();
  trim();
  expect(read(latest)).toEqual([1100]);
  latest.dispose();
  trim();
  if (kind === "pooled") expect(context.pool.usedBytes).toBe(4);
  else expect([...addresses].filter(isAllocated)).toEqual([]);
});

test("a first allocation makes the context's pool, and has the context's stream as its own", ({ context }) => {
  using other = context.createStream();
  let memory = null;
  using graph = other.capture(() => {
    memory = context.alloc(4);
    memset(memory, 3, { type: "i32" });
  });
  using kept = memory;
  graph.launch();
  expect(kept.stream).toBe(context.stream);
  expect(read(kept)).toEqual([3]);
});

test("sizes that grow or shrink take little more than the largest", ({ context }) => {
  const before = memoryStats().device.live;
  for (const size of [(i) => 1024 * i, (i) => 1024 * (1001 - i)]) {
    using graph = context.stream.capture(() => {
      for (let i = 1; i <= 1000; i++) {
        using temporary = context.alloc(size(i));
        expect([temporary.byteLength, memoryStats().device.live - before]).toEqual([size(i), size(i)]);
        memset(temporary, 0);
      }
    });
    graph.launch();
    trim();
    expect(context.pool.usedBytes).toBeLessThan(12 * 1024 * 1000);
  }
  expect(memoryStats().device.live).toBe(before);
});

test("reused memory is ordered between branches", ({ context, kernels }) => {
  using other = context.createStream();
  using first = integers(context, [0]);
  using second = integers(context, [0]);
  using graph = context.stream.capture(() => {
    for (const [stream, out, value] of [
      [other, first, 1],
      [context.stream, second, 2],
    ]) {
      using temporary = context.alloc(4);
      kernels.set.launch({ ...one, stream }, temporary, value, 1);
      for (let i = 0; i < 50; i++) kernels.add.launch({ ...one, stream }, out, temporary, 10, 1);
    }
  });
  graph.launch();
  expect([...read(first), ...read(second)]).toEqual([11, 12]);
});

test("memory that something may still use is not reused", ({ context, kernels }) => {
  using out = integers(context, [0]);
  const input = integers(context, [5]);
  using graph = context.stream.capture(() => {
    const taken = [input.address];
    kernels.add.launch(one, out, input, 1, 1);
    input.dispose();
    const kept = context.alloc(4);
    taken.push(kept.address);
    const create = (slot) => cuEventCreate(slot, 0);
    using _plan = new NativeResource({ kind: "plan", context, create, destroy: cuEventDestroy, keeps: [kept] });
    kept.dispose();
    const raw = context.alloc(4);
    taken.push(raw.address);
    context.stream.enqueue({ writes: [raw] }, (stream) => {
      raw.dispose();
      using next = context.alloc(4);
      expect(taken).not.toContain(next.address);
      memset(next, 9);
      cuMemsetD32Async(taken[2], 1, 1, stream);
    });
  });
  for (let i = 0; i < 2; i++) graph.launch();
  expect(read(out)).toEqual([6]);
});

test("the graph keeps memory that only raw calls use", ({ context }) => {
  using graph = context.stream.capture(() =>
    context.stream.enqueue({}, (stream) => {
      using temporary = context.alloc(4);
      cuMemsetD32Async(temporary.address, 7, 1, stream);
    }),
  );
  trim();
  using later = integers(context, [0]);
  graph.launch();
  context.synchronize();
  expect(read(later)).toEqual([0]);
  expect(context.pool.usedBytes).toBe(8);
});

test("the captured stream's context is the default, and contexts share no memory", ({ context }) => {
  using other = Context.open(0);
  using stream = context.createStream();
  using _graph = stream.capture(() => {
    const first = allocate("device", 4, { stream });
    const { address } = first;
    first.dispose();
    using second = other.alloc(4, { stream });
    expect(second.address).not.toBe(address);
    using third = allocate("device", 4);
    expect(third.context).toBe(context);
  });
});

test("a buffer that each replay would overwrite cannot be an input", ({ context, kernels }) => {
  using out = integers(context, [0]);
  const made = [];
  const afterTemporary = () => {
    const temporary = context.alloc(4);
    memset(temporary, 1);
    temporary.dispose();
    return made[made.push(context.alloc(4)) - 1];
  };
  const capture = (body) => () => context.stream.capture(body);
  expect(capture(() => kernels.add.launch(one, out, afterTemporary(), 1, 1))).toThrow(
    /is read there.*before the capture/,
  );
  expect(capture(() => void afterTemporary())).toThrow(/outlives it.*before the capture/);

  using graph = context.stream.capture(() => kernels.add.launch(one, out, made[made.push(context.alloc(4)) - 1], 1, 1));
  memcpy(made[2], Int32Array.of(41));
  graph.launch();
  expect(read(out)).toEqual([42]);
  for (const memory of made) memory.dispose();
});

test("an update or a failure releases the memory of its capture", ({ context }) => {
  using out = integers(context, [0]);
  const work = (value) => () => {
    using temporary = context.alloc(1 << 20);
    memset(temporary, value, { type: "i32" });
    memcpy(out, temporary, { bytes: 4 });
    if (value < 0) throw new Error("mine");
  };
  using graph = context.stream.capture(work(1));
  for (let value = 2; value < 6; value++) graph.update(work(value));
  expect(() => graph.update(work(-1))).toThrow("mine");
  graph.launch();
  expect(read(out)).toEqual([5]);
  trim();
  expect(context.pool.usedBytes).toBe(4 + (1 << 20));
});

test("a copy between close ranges of one buffer is captured", ({ context }) => {
  const values = Array.from({ length: 10_000 }, (_, i) => i);
  using data = integers(context, values);
  using graph = context.stream.capture(() => memcpy(data.slice(4), data.slice(0, -4 + data.byteLength)));
  graph.launch();
  expect(read(data)).toEqual([0, ...values.slice(0, -1)]);
});

test("modules, arrays and textures can be made there", ({ context, kernels }) => {
  using out = integers(context, [0, 0]);
  using graph = context.stream.capture(() => {
    kernels.set.launch(one, out, 20, 1);
    using module = context.compileSync(`
      __global__ void put(cudaSurfaceObject_t to, const int* from) { surf2Dwrite(*from + 1, to, 0, 0); }
      __global__ void get(int* to, cudaTextureObject_t from) { to[1] = 2 * tex2D<int>(from, 0, 0); }`);
    using again = context.loadModule(module.image);
    using array = context.createArray({ width: 4, height: 4, format: "i32" });
    using surface = context.createSurface(array);
    using texture = context.createTexture(array);
    module.kernel("put").launch(one, surface, out);
    again.kernel("get").launch(one, out, texture);
  });
  trim();
  graph.launch();
  expect([...download(out, "i32")]).toEqual([20, 42]);
});

test("running out of memory there names what the graph keeps, and leaves the capture usable", async ({ skip }) => {
  needsSimulator({ skip }, "a small device");
  const outcome = await runScript(
    `import { Context, download, memset } from "cuda-safe";
    const context = Context.default();
    const out = context.alloc(4, { pooled: false });
    const graph = context.stream.capture(() => {
      context.alloc(40 << 20, { pooled: false }).dispose();
      try { context.alloc(60 << 20, { pooled: false }); } catch (error) { console.log(error.message); }
      memset(out, 1, { type: "i32" });
    });
    graph.launch();
    console.log(download(out, "i32")[0]);
    process.exit();`,
    { env: { CUDA_SIM: `memory=${64 << 20}` } },
  );
  expect(outcome.stdout).toMatch(/OUT_OF_MEMORY.*Another 41943040 are disposed.*capture.*\n1\n$/);
});
