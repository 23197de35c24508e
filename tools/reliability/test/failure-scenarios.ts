// Between them, these make every driver call of cuda-safe and cuda-memory. Each public operation is one `step`,
// which is repeated on the same objects if it fails, and whose result is disposed at the end.
import { readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  Context,
  CudaEvent,
  copy,
  copy2D,
  copy2DSync,
  copy3D,
  copySync,
  Device,
  DeviceBuffer,
  driverVersion,
  ManagedBuffer,
  memcpy,
  memset,
  PinnedBuffer,
  repeatWhile,
  Stream,
  tensorMap,
  trim,
} from "cuda-memory";
import {
  addErrorMark,
  allocateGraphState,
  checkDriver,
  deferRead,
  enqueueAll,
  keepWithContext,
} from "cuda-safe/extension";
import { cublasSetStream, cublasSgemm } from "cuda-sys/cublas";
import { cuMemsetD32Async } from "cuda-sys/driver";
import { pauseReleases, resumeReleases } from "cuda-sys/host";
import { expect, vi } from "vitest";
import { compare, pattern } from "../dist/kernels.js";

export type Step = <T>(operation: () => T | Promise<T>) => Promise<T>;
export type Scenario = (step: Step, context: Context) => Promise<void>;

/** What others own: a raw context, a cuBLAS handle, and the handle of another process's memory, which holds 64 nines. */
export const outside = { rawContext: 0n, blas: 0n, sharedMemory: new Uint8Array() };

const SOURCE = `
  __device__ unsigned table[4];
  __global__ void set(unsigned* out, unsigned value) { out[threadIdx.x] = value + table[0]; }`;
const SMALL = pattern(64, 1);
const LARGE = pattern(200_000, 2);
const filled = (value: number) => new Uint32Array(64).fill(value);

async function holds(step: Step, buffer: DeviceBuffer<"u32">, expected: Uint32Array): Promise<void> {
  compare("after a failure", await step(() => buffer.toArraySync()), expected);
}

function transfers(Class: typeof DeviceBuffer, values: Uint32Array, placement = {}): Scenario {
  return async (step, context) => {
    const options = { context, ...placement };
    const buffer = await step(() => Class.alloc("u32", values.length, options));
    await step(() => buffer.write(values));
    compare("toArray", await step(() => buffer.toArray()), values);
    await holds(step, await step(() => Class.from(values, options)), values);
    await holds(step, await step(() => Class.fromSync(values, options)), values);
  };
}

function views(Class: typeof PinnedBuffer): Scenario {
  return async (step, context) => {
    const buffer = await step(() => Class.allocUnsafe("u32", 64, { context }));
    await step(() => buffer.fill(3));
    compare("view", await step(() => buffer.view()), filled(3));
    await step(() => buffer.fill(4));
    compare("viewSync", await step(() => buffer.viewSync()), filled(4));
    await step(() => buffer.detachViews());
  };
}

export const SCENARIOS: Record<string, Scenario> = {
  async "devices and limits"(step, context) {
    const { device } = context;
    await step(() => [driverVersion(), Device.count(), device.name, device.uuid, device.attribute("warpSize")]);
    await step(() => [context.memoryInfo(), context.streamPriorityRange, context.allocationGranularity]);
    expect(await step(() => context.setLimit("stackSize", 2048))).toBe(2048);
    const borrowed = await step(() => Context.borrow(outside.rawContext));
    await step(() => borrowed.synchronize());
  },

  async "streams and events"(step, context) {
    const stream = await step(() => context.createStream({ priority: -1 }));
    const borrowed = await step(() => Stream.borrow(stream.handle, { context }));
    expect(await step(() => borrowed.priority)).toBe(-1);
    borrowed.dispose();
    await step(trim);
    const start = await step(() => stream.record({ timing: true }));
    await step(() => context.stream.waitFor(start));
    const end = await step(() => context.stream.record({ timing: true }));
    await step(() => end.finished());
    await step(() => start.synchronize());
    expect(await step(() => end.millisecondsSince(start))).toBeGreaterThanOrEqual(0);
    const raw = await step(() => CudaEvent.borrow(end.handle, { context }));
    expect(await step(() => stream.done && raw.done)).toBe(true);
    await step(() => stream.finished());
    await step(() => context.finished());
  },

  "small transfers": transfers(DeviceBuffer, SMALL),
  "large transfers, with no pool": transfers(DeviceBuffer, LARGE, { pooled: false }),
  "pinned transfers": transfers(PinnedBuffer as never, SMALL),
  "managed transfers": transfers(ManagedBuffer as never, SMALL),
  "pinned views": views(PinnedBuffer),
  "managed views": views(ManagedBuffer as never),

  async "managed views without concurrent access"(step, context) {
    const { device } = context;
    const constant = device.constant.bind(device);
    using _ = vi
      .spyOn(device, "constant")
      .mockImplementation((name) => (name === "concurrentManagedAccess" ? 0 : constant(name)));
    await views(ManagedBuffer as never)(step, context);
  },

  async "managed advice"(step, context) {
    const buffer = await step(() => ManagedBuffer.alloc("u32", 64, { context }));
    await step(() => buffer.advise("setPreferredLocation", "host"));
    await step(() => buffer.prefetch(context.device));
    expect(await step(() => buffer.advice())).toMatchObject({ preferredLocation: "host" });
  },

  async files(step, context) {
    const expected = new Uint32Array(Uint8Array.from(readFileSync(import.meta.filename).subarray(0, 256)).buffer);
    const options = { context, length: 64 };
    await holds(step, await step(() => DeviceBuffer.fromFile("u32", import.meta.filename, options)), expected);
    await holds(step, await step(() => DeviceBuffer.fromFileSync("u32", import.meta.filename, options)), expected);
  },

  async "saves and streams"(step, context) {
    const expected = Uint32Array.from({ length: 64 }, (_, i) => i);
    const source = await step(() => DeviceBuffer.from(expected, { context }));
    for (const options of [{ context }, { context, length: 64 }])
      await holds(step, await step(() => DeviceBuffer.fromStream("u32", source.toStream(), options)), expected);
    const path = join(tmpdir(), `cuda-failures-${process.pid}`);
    for (const form of ["toFile", "toFileSync"] as const) {
      await step(() => source[form](path));
      expect(readFileSync(path)).toEqual(Buffer.from(expected.buffer));
      rmSync(path);
    }
  },

  async "fills on two streams"(step, context) {
    const stream = await step(() => context.createStream());
    const buffer = await step(() => DeviceBuffer.allocUnsafe("u32", 64, { context }));
    await step(() => buffer.reinterpret("u8").fill(1, { stream }));
    await step(() => buffer.reinterpret("u16").fill(2));
    await step(() => buffer.reinterpret("u64").fill(3n, { stream }));
    await step(() => buffer.fill(4));
    await holds(step, buffer, filled(4));
  },

  async "copies between buffers"(step, context) {
    const pinned = await step(() => PinnedBuffer.fromSync(SMALL, { context }));
    const second = await step(() => PinnedBuffer.from(pinned, { context }));
    const buffer = await step(() => DeviceBuffer.allocUnsafe("u32", 64, { context }));
    await step(async () => {
      copySync(buffer, second);
      await copy(buffer.subarray(1), buffer.subarray(0, 63));
    });
    await holds(step, buffer, SMALL.slice().copyWithin(1, 0));
  },

  async "two devices"(step, context) {
    const other = await step(() => Context.open(1));
    const there = await step(() => DeviceBuffer.fromSync(SMALL, { context: other }));
    await holds(step, await step(() => DeviceBuffer.from(there, { context })), SMALL);
    const here = await step(() => DeviceBuffer.allocUnsafe("u32", 64, { context }));
    await step(() => copy2D(here, there, { width: 8, height: 8 }));
    await holds(step, here, SMALL);
    expect(await step(() => context.device.canAccessPeer(other.device))).toBe(true);
    await step(() => context.enablePeerAccess(other));
  },

  async "pitched copies and arrays"(step, context) {
    const pitched = await step(() => DeviceBuffer.allocPitched("u32", 8, 8, { context }));
    const array = await step(() => context.createArray({ width: 8, height: 8, format: "u32" }));
    const [box, result] = [{ width: 8, height: 8 }, new Uint32Array(64)];
    await step(() => copy2D(pitched, SMALL, box));
    await step(() => copy2DSync(array, pitched, box));
    await step(() => copy3D(result, array, { ...box, depth: 1 }));
    compare("copy3D", result, SMALL);
    await step(() => context.createTexture(array));
    await step(() => context.createSurface(array));
    await step(() => tensorMap(pitched.memory, { type: "u32", shape: [8], box: [8] }));
  },

  async "mipmapped and deferred arrays"(step, context) {
    const shape = { width: 8, height: 8, format: "f32", deferredMapping: true } as const;
    const mipmapped = await step(() => context.createMipmappedArray({ ...shape, levels: 2 }));
    for (const array of [mipmapped, await step(() => context.createArray(shape))]) {
      const { size } = await step(() => array.memoryRequirements());
      const tiles = await step(() => context.allocPhysical(size, { tilePool: true }));
      await step(() => array.map(tiles));
    }
    expect((await step(() => mipmapped.level(1))).width).toBe(4);
    await step(() => context.createTexture(mipmapped));
  },

  async "small uploads behind other work"(step, context) {
    const buffer = await step(() => DeviceBuffer.allocUnsafe("u32", 64, { context }));
    const pinned = await step(() => PinnedBuffer.allocUnsafe("u32", 64, { context }));
    await step(() => buffer.fill(1).write(SMALL));
    await holds(step, buffer, SMALL);
    await step(() => pinned.fill(1).write(SMALL));
    await holds(step, pinned as never, SMALL);
  },

  async "arrays while releases are put off"(step, context) {
    pauseReleases(true);
    try {
      for (const width of [8, 9, 10, 11, 8]) (await step(() => context.createArray({ width, format: "u8" }))).dispose();
    } finally {
      resumeReleases();
    }
  },

  async pools(step, context) {
    const pool = await step(() => context.createPool({ releaseThreshold: 4096 }));
    await step(() => pool.alloc(256));
    expect(await step(() => [pool.releaseThreshold, pool.usedBytes > 0])).toEqual([4096, true]);
    await step(() => pool.trim());
    const borrowed = await step(() => Stream.borrow(context.stream.handle, { context }));
    (await step(() => pool.alloc(256, { stream: borrowed }))).dispose();
    await step(trim);
  },

  async "virtual memory"(step, context) {
    const physical = await step(() => context.allocPhysical(1));
    const range = await step(() => context.reserveAddresses(physical.byteLength));
    const mapped = await step(() => range.map(physical, { access: "read" }));
    await step(() => mapped.setAccess(context.device, "readwrite"));
    await holds(step, await step(() => DeviceBuffer.over(mapped, "u32").subarray(0, 64).fill(5)), filled(5));
  },

  async "sharing with other processes"(step, context) {
    const memory = await step(() => context.alloc(256, { pooled: false }));
    await step(() => memory.ipcHandle());
    const shared = await step(() => context.openIpcHandle(outside.sharedMemory));
    await holds(step, DeviceBuffer.over(shared, "u32"), filled(9));
  },

  async modules(step, context) {
    const { image } = await step(() => context.compile(SOURCE));
    await step(() => context.compileSync(SOURCE));
    const loaded = await step(() => context.loadModule(image));
    const kernel = await step(() => loaded.kernel("set"));
    await step(() => kernel.setCachePreference("shared"));
    expect((await step(() => kernel.occupancy())).block).toBeGreaterThan(0);
  },

  async launches(step, context) {
    const module = await step(() => context.compileSync(SOURCE));
    const set = await step(() => module.kernel("set"));
    const stream = await step(() => context.createStream());
    const buffer = await step(() => DeviceBuffer.allocUnsafe("u32", 64, { context }));
    await step(() => DeviceBuffer.over(module.global("table"), "u32").fill(10));
    await step(() => set.launch({ grid: 1, block: 64, stream, sharedMemoryBytes: 60_000 }, buffer, 1));
    await step(() => set.launch({ grid: 1, block: 64, cooperative: true }, buffer, 2));
    await step(() => stream.enqueue({ reads: [buffer] }, () => {}));
    await holds(step, buffer, filled(12));
  },

  async graphs(step, context) {
    const stream = await step(() => context.createStream());
    const source = await step(() => DeviceBuffer.allocUnsafe("u32", 64, { context }));
    const target = await step(() => DeviceBuffer.allocUnsafe("u32", 64, { context }));
    const work = (value: number) => () => copySync(target, source.fill(value, { stream }));
    const graph = await step(() => context.stream.capture(work(1)));
    await step(() => graph.launch());
    await step(() => graph.update(work(2)));
    await step(() => graph.launch({ stream }));
    await holds(step, target, filled(2));
  },
  async "loops and inner graphs"(step, context) {
    const flag = await step(() => DeviceBuffer.allocUnsafe("u32", 1, { context }));
    const target = await step(() => DeviceBuffer.allocUnsafe("u32", 64, { context }));
    const inner = await step(() => context.stream.capture(() => void flag.fill(0)));
    const turn = () => {
      copySync(target.fill(2).subarray(0, 1), flag);
      inner.launch();
    };
    const graph = await step(() => context.stream.capture(() => repeatWhile(flag.fill(2), turn)));
    await step(() => graph.launch());
    await holds(step, target, filled(2));
  },
  async "drawing a graph"(step, context) {
    const matrix = await step(() => DeviceBuffer.allocUnsafe("f32", 1, { context }));
    const module = await step(() => context.compileSync(SOURCE));
    const [one, { address }] = [Float32Array.of(1), matrix];
    const multiply = () =>
      cublasSetStream(outside.blas, context.stream.handle) ||
      cublasSgemm(outside.blas, 0, 0, 1, 1, 1, one, address, 1, address, 1, one, address, 1);
    const graph = await step(() =>
      context.stream.capture(() => {
        module.kernel("set").launch({ grid: 1, block: 1 }, matrix.memory, 1);
        // These calls are failed in turn too, and nothing reports that.
        if (multiply() !== 0) multiply();
      }),
    );
    expect(await step(() => graph.toDot())).toMatch(/"set.*"cublasSgemm/s);
  },
  async "allocating in a capture"(step, context) {
    const target = await step(() => DeviceBuffer.allocUnsafe("u32", 64, { context }));
    const graph = await step(() =>
      context.stream.capture(() => {
        using module = context.compileSync(SOURCE);
        for (const pooled of [true, true, false]) {
          using temporary = DeviceBuffer.allocUnsafe("u32", 64, { context, pooled });
          module.kernel("set").launch({ grid: 1, block: 64 }, temporary, 6);
          copySync(target, temporary);
        }
      }),
    );
    await step(() => graph.launch());
    await holds(step, target, filled(6));
  },
  async "error marks"(step, context) {
    const kind = { error: (bits: number) => new RangeError(`marked ${bits}`), merge() {} };
    const outcome = (read: Promise<unknown>) =>
      read.catch((error) => (error instanceof RangeError ? error.message : Promise.reject(error)));
    const source = await step(() => DeviceBuffer.allocUnsafe("u32", 64, { context }));
    const target = await step(() => PinnedBuffer.allocUnsafe("u32", 64, { context }));
    await step(() => memset(addErrorMark(source.memory, kind, true), 3, { type: "u32" }));
    await step(() => copy(target, source));
    expect(await step(() => outcome(target.toArray()))).toBe("marked 3");
    await step(() => source.write(SMALL));
    await holds(step, source, SMALL);
  },
  async tickets(step, context) {
    for (const options of [{ context }, { context, pooled: false }]) {
      const first = await step(() => DeviceBuffer.alloc("u32", 64, options));
      await step(() => void first.fill(4));
      const shared = await step(() => first.share());
      await holds(step, await step(() => DeviceBuffer.open(shared, { context })), filled(4));
      const second = await step(() => DeviceBuffer.fromSync(SMALL, options));
      const moved = await step(() => second.transfer());
      await holds(step, await step(() => DeviceBuffer.open(moved, { context })), SMALL);
    }
  },
  async "a library's state"(step, context) {
    const target = await step(() => DeviceBuffer.allocUnsafe("u32", 64, { context }));
    await step(() => void keepWithContext(context.alloc(256)));
    const graph = await step(() => context.stream.capture(() => memcpy(target, allocateGraphState(256))));
    const finish = vi.fn();
    deferRead([target], finish);
    await step(() => graph.launch());
    expect(finish).toHaveBeenCalledOnce();
    await holds(step, target, filled(0));
  },
  async "raw work on two streams"(step, context) {
    const stream = await step(() => context.createStream());
    const first = await step(() => DeviceBuffer.alloc("u32", 64, { context }));
    const second = await step(() => DeviceBuffer.alloc("u32", 64, { context }));
    const list = [
      { writes: [first], scratchBytes: 256 },
      { writes: [second], stream, scratchBytes: 256 },
    ];
    await step(() =>
      enqueueAll(list, (targets) => {
        for (const [i, { address }] of [first, second].entries())
          checkDriver(cuMemsetD32Async(address, 8, 64, targets[i].stream), cuMemsetD32Async, "fill");
      }),
    );
    for (const buffer of [first, second]) await holds(step, buffer, filled(8));
  },
};
