import { once } from "node:events";
import { Worker } from "node:worker_threads";
import {
  DisposedError,
  downloadAsync,
  memcpy,
  memcpy3D,
  memcpyAsync,
  memoryStats,
  memset,
  struct,
  trim,
} from "cuda-safe";
import {
  checkDriver,
  enqueue,
  enqueueAll,
  isCapturing,
  LibraryError,
  NativeResource,
  retainMemory,
  statusCheck,
  writeCount,
} from "cuda-safe/extension";
import { traceCalls } from "cuda-sim";
import { cublasCreate, cublasStatus_t } from "cuda-sys/cublas";
import { cuMemAlloc, cuMemcpyAsync, cuMemFree, cuMemsetD32Async } from "cuda-sys/driver";
import { needsConcurrentKernels, needsSimulator, runScript } from "cuda-testing";
import { isAllocated } from "cuda-testing/is-allocated";
import { describe, expect, vi } from "vitest";
import { collectUntil, integers, isPending, pause, read, test } from "./fixture.js";

const one = { grid: 1, block: 1 };

/** A stand-in for a library's handle: 4 MiB of raw device memory, whose release is easy to see. */
const table = (options) =>
  new NativeResource({
    kind: "table",
    create: (slot) => checkDriver(cuMemAlloc(slot, 4 << 20), cuMemAlloc, "make a table"),
    destroy: cuMemFree,
    ...options,
  });
const fill = (address, value, stream) =>
  checkDriver(cuMemsetD32Async(address, value, 1, stream), cuMemsetD32Async, "fill");
const move = (to, from, stream) => checkDriver(cuMemcpyAsync(to, from, 4, stream), cuMemcpyAsync, "move");

describe("NativeResource", () => {
  test("is listed while live, and refuses use once disposed", ({ context }) => {
    const owner = table({ context, bytes: 4 << 20 });
    const { handle } = owner;
    expect(owner.context).toBe(context);
    expect(context.liveResources()).toEqual([{ kind: "table", bytes: 4 << 20 }]);
    owner.dispose();
    expect(() => owner.handle).toThrow(DisposedError);
    expect(() => enqueue({ reads: [owner] }, () => {})).toThrow(DisposedError);
    trim();
    expect(isAllocated(handle)).toBe(false);
  });

  test.for([true, false])(
    "is destroyed after its last use (destroyBlocks: %s)",
    async (destroyBlocks, { context, latch }) => {
      using out = integers(context, [0]);
      const owner = table({ context, destroyBlocks });
      const { handle } = owner;
      latch.hold(context.stream);
      enqueue({ writes: [owner, out] }, ({ stream }) => {
        fill(handle, 7, stream);
        move(out.address, handle, stream);
      });
      owner.dispose();
      await pause();
      expect(isAllocated(handle)).toBe(true);
      latch.release();
      expect(read(out)).toEqual([7]);
      await vi.waitFor(() => expect(isAllocated(handle)).toBe(false), 20_000);
    },
  );

  test("orders the streams that use it, in launches too", async ({ context, kernels, latch, skip }) => {
    needsConcurrentKernels({ skip });
    using owner = table({ context, readsCountAsWrites: true });
    using other = context.createStream();
    using out = integers(context, [0]);
    latch.hold(other, { reads: [owner] });
    kernels.set.launch({ ...one, reads: [owner] }, out, 1, 1);
    expect(await isPending(context.stream.finished())).toBe(true);
    latch.release();
    expect(read(out)).toEqual([1]);
  });

  test("keeps what it points to, and a view is ordered as what it views", async ({ context, latch, skip }) => {
    needsConcurrentKernels({ skip });
    const [kept, viewed] = [0, 1].map(() => context.alloc(4 << 20, { pooled: false }));
    const addresses = [kept.address, viewed.address];
    const owner = table({ keeps: [kept], accesses: viewed });
    using other = context.createStream();
    latch.hold(other, { writes: [owner] });
    const reading = downloadAsync(viewed.slice(0, 4), "i32");
    expect(await isPending(reading)).toBe(true);
    latch.release();
    await reading;
    for (const memory of [kept, viewed]) memory.dispose();
    trim();
    expect(addresses.map(isAllocated)).toEqual([true, true]);
    owner.dispose();
    trim();
    expect(addresses.map(isAllocated)).toEqual([false, false]);
  });

  test("is destroyed before what it keeps, also when its release waits for an idle GPU", async ({ context, latch }) => {
    const parent = table({ context });
    const workspace = context.alloc(4);
    const child = table({ context, keeps: [parent, workspace] });
    const [handles, { address }] = [[child.handle, parent.handle], workspace];
    using busy = context.createStream();
    latch.hold(busy);
    for (const resource of [parent, workspace, child]) resource.dispose();
    using next = context.alloc(4);
    expect(next.address).not.toBe(address);
    await pause();
    expect(handles.map(isAllocated)).toEqual([true, true]);
    latch.release();
    trim();
    expect(handles.map(isAllocated)).toEqual([false, false]);
  });

  test("does not pile up in a loop that never yields", ({ context }) => {
    const handles = new Set();
    for (let i = 0; i < 200; i++) {
      using owner = table({ context, bytes: 4 << 20 });
      handles.add(owner.handle);
      enqueue({ writes: [owner] }, ({ stream }) => fill(owner.handle, 1, stream));
      owner.dispose();
      context.stream.synchronize();
    }
    expect([...handles].filter(isAllocated).length).toBeLessThan(50);
  });

  test("is kept by a graph, and may be made in its capture", ({ context }) => {
    using out = integers(context, [0]);
    let address = 0n;
    const graph = context.stream.capture(() => {
      using owner = table({ context });
      address = owner.handle;
      enqueue({ writes: [owner, out] }, ({ stream }) => {
        expect(isCapturing()).toBe(true);
        fill(address, 9, stream);
        move(out.address, address, stream);
      });
    });
    trim();
    expect(read(out)).toEqual([0]);
    graph.launch();
    expect(read(out)).toEqual([9]);
    graph.dispose();
    trim();
    expect(isAllocated(address)).toBe(false);
  });

  test("warns and is destroyed if it is dropped", async ({ context }) => {
    const warning = once(process, "warning");
    const { handle } = table({ context });
    await collectUntil(() => context.liveResources().length === 0);
    expect((await warning)[0].message).toContain("(table) was garbage collected");
    trim();
    expect(isAllocated(handle)).toBe(false);
  });

  test("is destroyed when its Worker is terminated", async ({ context }) => {
    const worker = new Worker(
      `const { NativeResource } = require("cuda-safe/extension");
      const { cuMemAlloc, cuMemFree } = require("cuda-sys/driver");
      globalThis.owner = new NativeResource({ kind: "table", create: (slot) => cuMemAlloc(slot, 4 << 20), destroy: cuMemFree });
      require("node:worker_threads").parentPort.postMessage(owner.handle);
      setInterval(() => {}, 1000);`,
      { eval: true },
    );
    const [handle] = await once(worker, "message");
    context.synchronize();
    expect(isAllocated(handle)).toBe(true);
    await worker.terminate();
    await vi.waitFor(() => expect(isAllocated(handle)).toBe(false), 20_000);
  });

  test("names a bad option, and keeps nothing if creating fails", ({ context }) => {
    const kept = context.alloc(4 << 20, { pooled: false });
    const { address } = kept;
    const fail = () => {
      throw new Error("mine");
    };
    for (const [options, message] of [
      [{ kind: 1 }, /kind must be a name/],
      [{ create: undefined }, /create must be a function/],
      [{ destroy: () => {} }, /binding|cuda-sys/],
      [{ keeps: [1] }, /keeps takes buffers/],
      [{ bytes: -1 }, /bytes must be a whole number/],
      [{ destory: cuMemFree }, /no option "destory"/],
      [{ create: () => 2 }, /wrote no handle/],
      [{ create: fail, keeps: [kept] }, /mine/],
    ])
      expect(() => table({ context, ...options })).toThrow(message);
    kept.dispose();
    trim();
    expect(isAllocated(address)).toBe(false);
  });
});

describe("enqueue", () => {
  test("gives scratch memory that lasts as long as the work, also in a graph", async ({ context, latch }) => {
    using out = integers(context, [0]);
    const work = (value) =>
      enqueue({ writes: [out], scratchBytes: 4 }, ({ stream, scratch }) => {
        fill(scratch, value, stream);
        move(out.address, scratch, stream);
        return value;
      });
    using graph = context.stream.capture(() => work(4));
    latch.hold(context.stream);
    expect(work(3)).toBe(3);
    expect(context.liveResources().filter(({ kind }) => kind === "deviceMemory")).toHaveLength(1);
    latch.release();
    expect(read(out)).toEqual([3]);
    trim();
    graph.launch();
    expect(read(out)).toEqual([4]);
  });

  test("leaves later copies on its stream as they were", ({ context, skip }) => {
    needsSimulator({ skip }, "tracing driver calls");
    using data = integers(context, [0]);
    // The copy engine only queries. This call is the sign that the copy has checked its stream for raw work.
    const asksAboutStream = () => {
      read(data);
      using trace = traceCalls();
      memcpy(data, Int32Array.of(1));
      return trace.stop().includes("cuEventSynchronize");
    };
    expect(asksAboutStream()).toBe(false);
    enqueue({ writes: [data] }, ({ stream }) => fill(data.address, 2, stream));
    expect(asksAboutStream()).toBe(false);
    context.stream.enqueue({}, () => {});
    expect(asksAboutStream()).toBe(true);
  });

  test("on several streams, orders each by its own operands", async ({ context, kernels, latch, skip }) => {
    needsConcurrentKernels({ skip });
    using left = context.createStream();
    using right = context.createStream();
    using source = integers(context, [5]);
    using a = integers(context, [0]);
    using b = integers(context, [0]);
    const list = [
      { stream: left, reads: [source], writes: [a] },
      { stream: right, reads: [source], writes: [b] },
    ];
    const both = () =>
      enqueueAll(list, ([first, second]) => {
        move(a.address, source.address, first.stream);
        move(b.address, source.address, second.stream);
      });
    latch.hold(context.stream, { writes: [b] });
    both();
    await left.finished();
    expect(await isPending(right.finished())).toBe(true);
    latch.release();
    expect([...read(a), ...read(b)]).toEqual([5, 5]);

    using graph = context.stream.capture(() => {
      kernels.set.launch({ ...one, stream: right }, source, 6, 1);
      both();
      kernels.add.launch({ ...one, stream: left }, a, b, 1, 1);
    });
    graph.launch();
    expect([...read(a), ...read(b)]).toEqual([7, 6]);
  });

  test("on two devices, leaves a capture intact while a release is waiting", async ({ skip }) => {
    needsSimulator({ skip }, "two devices");
    const outcome = await runScript(
      `import { Context } from "cuda-safe";
      import { enqueueAll } from "cuda-safe/extension";
      import { holdStream } from "cuda-sim";
      const [first, second] = [Context.open(0), Context.open(1)];
      const hold = holdStream(second.createStream().handle);
      second.allocPinned(4).dispose();
      first.stream.capture(() => {
        enqueueAll([{ context: second, stream: second.stream }, { stream: first.stream }], () => {});
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
      });
      hold.release();
      process.exit();`,
      { env: { CUDA_SIM: "devices=2" } },
    );
    expect(outcome).toMatchObject({ code: 0, stderr: "" });
  });

  test("refuses what it could not order, and frees its scratch memory", ({ context }) => {
    using other = context.createStream();
    using data = integers(context, [0]);
    using graph = context.stream.capture(() => {});
    const two = [{ context, scratchBytes: 8 }, { stream: other }];
    for (const [attempt, message] of [
      [() => enqueueAll([{ writes: [data] }, { stream: other, reads: [data] }], () => {}), /another uses/],
      [() => enqueueAll(two, () => memset(data, 1)), /inside enqueue/],
      [() => enqueueAll(two, async () => {}), /must be synchronous/],
      [() => enqueueAll([], () => {}), /one for each stream/],
      [() => enqueue({ context, scratchBytes: 0.5 }, () => {}), /scratchBytes/],
      [() => enqueue({ context, scratchBytes: 2 ** 50 }, () => {}), /OUT_OF_MEMORY/],
      [() => enqueue({ stream: context }, () => {}), /must be a Stream/],
      [() => enqueue({ reads: [graph] }, () => {}), /Replay it with launch/],
      [() => enqueue({ reads: [other] }, () => {}), /reads takes buffers/],
    ])
      expect(attempt).toThrow(message);
    expect(read(data)).toEqual([0]);
  });

  test("has what its kernels printed on stdout by the end of a wait", async () => {
    const outcome = await runScript(`
      import { writeSync } from "node:fs";
      import { Context } from "cuda-safe";
      import { enqueue } from "cuda-safe/extension";
      import { cuLaunchKernel, cuModuleGetFunction, cuModuleLoadData } from "cuda-sys/driver";
      import { execFileSync } from "node:child_process";
      const compile = \`import { Context } from "cuda-safe";
        const source = 'extern "C" __global__ void hello() { printf("kernel "); }';
        console.log(Buffer.from(Context.default().compileSync(source).image).toString("base64"));\`;
      const image = Buffer.from(execFileSync(process.execPath, ["--input-type=module", "-e", compile], { encoding: "utf8" }) , "base64");
      const [module, kernel] = [new BigUint64Array(1), new BigUint64Array(1)];
      enqueue({}, ({ stream }) => {
        cuModuleLoadData(module, Buffer.concat([image, Buffer.of(0)]));
        cuModuleGetFunction(kernel, module[0], "hello");
        cuLaunchKernel(kernel[0], 1, 1, 1, 1, 1, 1, 0, stream, null, null);
      });
      while (!Context.default().stream.done);
      writeSync(1, "host");`);
    expect(outcome).toMatchObject({ code: 0, stdout: "kernel host" });
  });

  test("frees what was disposed earlier when memory is short, and counts what it cannot", async ({ skip }) => {
    needsSimulator({ skip }, "a small device");
    const outcome = await runScript(
      `import { Context, memset } from "cuda-safe";
      import { holdStream } from "cuda-sim";
      const context = Context.default();
      const most = () => context.alloc(40 << 20, { pooled: false });
      const hold = holdStream(context.stream.handle);
      const earlier = most();
      memset(earlier, 1);
      earlier.dispose();
      hold.release();
      context.stream.enqueue({}, () => {
        most().dispose();
        try { most(); } catch (error) { console.log(error.message); }
      });
      most().dispose();`,
      { env: { CUDA_SIM: `memory=${64 << 20}` } },
    );
    expect(outcome).toMatchObject({ code: 0, stderr: "" });
    expect(outcome.stdout).toMatch(/Another 41943040 are disposed, but kept by .*enqueue callback/);
  });
});

describe("retainMemory", () => {
  test("keeps the allocation until the last owner is disposed, and counts it once", ({ context }) => {
    const before = memoryStats().device.live;
    const first = integers(context, [1, 2], { pooled: false });
    const { address } = first;
    const second = retainMemory(first.slice(4));
    expect(memoryStats().device.live - before).toBe(8);
    first.dispose();
    trim();
    expect(read(second)).toEqual([2]);
    expect(memoryStats().device.live - before).toBe(8);
    expect(() => retainMemory(first)).toThrow(DisposedError);
    second.dispose();
    trim();
    expect([isAllocated(address), memoryStats().device.live]).toEqual([false, before]);
  });

  test("keeps a bare address in a struct valid", async ({ context }) => {
    using module = await context.compile("struct P { int* p; }; __global__ void put(P to) { *to.p = 5; }");
    const first = integers(context, [0]);
    using second = retainMemory(first);
    const packed = struct({ p: "i32*" }).pack({ p: second.address });
    first.dispose();
    module.kernel("put").launch(one, packed);
    expect(read(second)).toEqual([5]);
  });

  test("shares the first owner's ordering", async ({ context, latch }) => {
    using first = integers(context, [1]);
    using second = retainMemory(first);
    using other = context.createStream();
    latch.hold(other, { writes: [first] });
    memset(first, 3, { type: "i32", stream: other });
    const reading = downloadAsync(second, "i32");
    expect(await isPending(reading)).toBe(true);
    latch.release();
    expect([...(await reading)]).toEqual([3]);
  });
});

test("writeCount changes with every kind of write, and with no read", async ({ context, kernels }) => {
  using data = context.alloc(2 << 20);
  using pinned = context.allocPinned(4);
  using other = integers(context, [0]);
  using graph = context.stream.capture(() => memset(data, 1));
  const [small, large] = [new Int32Array(1), new Int32Array(1 << 19)];
  const changes = async (memory, action) => {
    const before = writeCount(memory);
    const pending = action();
    const atOnce = writeCount(memory);
    await pending;
    await context.finished();
    expect(writeCount(memory), `${action}`).toBe(atOnce);
    return atOnce !== before;
  };
  for (const write of [
    () => kernels.set.launch(one, data, 1, 1),
    () => memset(data.slice(8), 1),
    () => memcpy(data, small),
    () => memcpyAsync(data, small),
    () => memcpyAsync(data, small, { context }),
    () => memcpy(data, large),
    () => memcpyAsync(data, large),
    () => memcpy(data, other),
    () => memcpy3D(data, small, { widthBytes: 4 }),
    () => graph.launch(),
    () => context.stream.capture(() => memset(data, 1)).dispose(),
    () => enqueue({ writes: [data] }, () => {}),
  ])
    expect(await changes(data, write), `${write}`).toBe(true);
  for (const write of [() => memcpyAsync(pinned, small), () => pinned.viewSync()])
    expect(await changes(pinned, write), `${write}`).toBe(true);
  for (const use of [
    () => kernels.add.launch(one, other, data, 1, 1),
    () => memcpy(small, data.slice(0, 4)),
    () => downloadAsync(data, "i32"),
    () => memcpy(other, data.slice(0, 4)),
    () => enqueue({ reads: [data] }, () => {}),
  ])
    expect(await changes(data, use), `${use}`).toBe(false);

  using module = await context.compile("__device__ int total; __global__ void bump() { total++; }");
  expect(await changes(module.global("total"), () => module.kernel("bump").launch(one))).toBe(true);
});

test("statusCheck throws a LibraryError that names the action, the call, the status and the fix", () => {
  const check = statusCheck("cuBLAS", cublasStatus_t, { CUBLAS_STATUS_ALLOC_FAILED: "Free some memory." });
  check(0, cublasCreate, "start");
  expect(() => check(3, cublasCreate, "start")).toThrow(
    expect.objectContaining({
      name: "LibraryError",
      library: "cuBLAS",
      code: "CUBLAS_STATUS_ALLOC_FAILED",
      call: "cublasCreate",
      message: "Could not start: cublasCreate returned CUBLAS_STATUS_ALLOC_FAILED (3). Free some memory.",
    }),
  );
  expect(() => check(77, cublasCreate, "start")).toThrow("an unknown status (77)");
  expect(() => checkDriver(1, cuMemFree, "free")).toThrow(LibraryError);
});
