import { writeFileSync } from "node:fs";
import { Context, CudaError, copy, DeviceBuffer, memoryStats, PinnedBuffer, trim } from "cuda-memory";
import { failCall, liveObjects } from "cuda-sim";
import { CUresult } from "cuda-sys/driver";
import { needsSimulator, onSimulator } from "cuda-testing";
import { createLatch } from "cuda-testing/latch";
import { expect, test } from "vitest";
import { classOf, KINDS, temporaryPath } from "./fixtures.js";

const MIB = 2 ** 20;

// The simulator reads this when it is first used, and each test file has a process of its own.
if (onSimulator) process.env.CUDA_SIM = [process.env.CUDA_SIM, `memory=${64 * MIB}`].filter(Boolean).join(",");

test.for(KINDS)("memoryStats counts live and peak %s bytes, and nothing borrowed", (kind, context) => {
  const Class = classOf(context, kind);
  const before = memoryStats();
  const [first, second] = [Class.alloc("f64", 1000), Class.allocUnsafe("u8", 500)];
  first.subarray(1).dispose();
  first.reinterpret("u8").dispose();
  expect(memoryStats()).toEqual({ ...before, [kind]: { live: 8500, peak: 8500 } });
  first.dispose();
  first.dispose();
  expect(memoryStats()[kind]).toEqual({ live: 500, peak: 8500 });
  second.dispose();
  Class.alloc("u8", 500).dispose();
  expect(memoryStats()[kind]).toEqual({ live: 0, peak: 8500 });
});

test("trim hands the pool's memory back, and leaves live buffers alone", async () => {
  const { pool } = Context.default();
  DeviceBuffer.alloc("u8", MIB).dispose();
  expect(pool.reservedBytes).toBeGreaterThan(0);
  trim();
  expect(pool.reservedBytes).toBe(0);
  using kept = await DeviceBuffer.from("u8", [1, 2]);
  const pending = kept.toArray();
  trim();
  expect([...(await pending), ...(await kept.toArray())]).toEqual([1, 2, 1, 2]);
});

test("trim releases disposed buffers of every kind, and the staging memory", async (context) => {
  needsSimulator(context, "its count of native objects");
  const { liveObjects } = await import("cuda-sim");
  for (const kind of KINDS) (await classOf(context, kind).from(new Uint8Array(4 * MIB))).dispose();
  trim();
  expect(liveObjects()).toMatchObject({ deviceMemory: 0, pooledMemory: 0, pinnedMemory: 0, managedMemory: 0 });
});

test("too much is a catchable error with the figures, and the next allocation works", async () => {
  using held = DeviceBuffer.alloc("u8", 1234);
  const { total } = Context.default().memoryInfo();
  for (const bytes of [total + 1, 2 ** 52]) {
    const error = await (async () => DeviceBuffer.alloc("u8", bytes))().catch((error) => error);
    expect(error).toBeInstanceOf(CudaError);
    expect(error).toMatchObject({ code: "CUDA_ERROR_OUT_OF_MEMORY", sticky: false });
    expect(error.message).toMatch(new RegExp(`${bytes} bytes were requested.* \\d+ bytes free.* 1234 bytes .* live`));
  }
  using next = await DeviceBuffer.from(held);
  expect(await next.toArray()).toEqual(new Uint8Array(1234));
});

test.for([true, false])("pending frees (pooled: %s) are released before an allocation fails", (pooled, context) => {
  needsSimulator(context, "a device that one test may fill");
  for (let round = 0; round < 16; round++)
    DeviceBuffer.alloc("u8", 40 * MIB, { pooled: round % 3 === 2 ? !pooled : pooled }).dispose();
  using most = DeviceBuffer.alloc("u8", 40 * MIB, { pooled });
  expect(() => DeviceBuffer.alloc("u8", 40 * MIB, { pooled })).toThrow(/CUDA_ERROR_OUT_OF_MEMORY/);
  expect(memoryStats().device.live).toBe(most.byteLength);
});

test.for([
  ["device", "cuMemAllocFromPoolAsync"],
  ["pinned", "cuMemHostAlloc"],
  ["managed", "cuMemAllocManaged"],
] as const)("a %s allocation that finds no memory is tried exactly once more", async ([kind, call], context) => {
  needsSimulator(context, "calls that fail on request");
  const { failCall } = await import("cuda-sim");
  const Class = classOf(context, kind);
  trim();
  using once = failCall(call, { code: 2 });
  Class.alloc("u8", 100).dispose();
  expect(once.fired).toBe(true);
  using _first = failCall(call, { code: 2 });
  using _second = failCall(call, { code: 2, nth: 2 });
  expect(() => Class.alloc("u8", 200)).toThrow(/200 bytes were requested/);
  expect(memoryStats()[kind].live).toBe(0);
});

test("a buffer that cannot be filled is freed", async (context) => {
  needsSimulator(context, "calls that fail on request");
  const { failCall } = await import("cuda-sim");
  const path = temporaryPath(context, "zeros");
  writeFileSync(path, new Uint8Array(4 * MIB));
  const cases = [
    ["cuMemsetD8Async", () => DeviceBuffer.alloc("u8", 8)],
    ["cuMemsetD8Async", () => DeviceBuffer.allocPitched("u8", 8, 8)],
    ["cuMemcpyHtoDAsync", () => DeviceBuffer.from("u8", [1])],
    ["cuMemcpyHtoDAsync", () => DeviceBuffer.fromSync(new Uint8Array(4 * MIB))],
    ["cuMemcpyHtoDAsync", () => DeviceBuffer.fromFile("u8", path)],
  ] as const;
  for (const [call, make] of cases) {
    using _failure = failCall(call);
    await expect((async () => make())(), String(make)).rejects.toThrow(call);
    expect(Context.default().liveResources()).toEqual([]);
  }
});

test.for(["pinned", "managed"] as const)("disposed %s memory does not pile up behind copies", async (kind, context) => {
  needsSimulator(context, "a count of native objects");
  const values = new Uint8Array(8 * MIB);
  const copies = [];
  let most = 0;
  for (let round = 0; round < 40; round++) {
    using buffer = classOf(context, kind).allocUnsafe("u8", values.length);
    copies.push(buffer.write(values));
    most = Math.max(most, liveObjects()[`${kind}Memory`]);
  }
  await Promise.all(copies);
  expect(most).toBeLessThan(10);
});

test("a lack of staging memory is named as that", async (context) => {
  needsSimulator(context, "a failing call");
  using buffer = DeviceBuffer.alloc("u8", MIB);
  trim();
  using _first = failCall("cuMemHostAlloc", { code: CUresult.CUDA_ERROR_OUT_OF_MEMORY });
  using _second = failCall("cuMemHostAlloc", { code: CUresult.CUDA_ERROR_OUT_OF_MEMORY, nth: 2 });
  await expect(buffer.toArray()).rejects.toThrow(/pin staging memory to copy from the GPU: cuMemHostAlloc/);
});

test.for(["from", "fromSync", "fromFile", "fromFileSync", "toArray", "toArraySync"])(
  "%s, short of staging memory, releases disposed memory and tries again",
  async (method, context) => {
    needsSimulator(context, "a failing call");
    const values = Uint32Array.from({ length: MIB / 4 }, (_, i) => i);
    const path = temporaryPath(context, "values");
    writeFileSync(path, values);
    using source = DeviceBuffer.fromSync(values);
    using stream = Context.default().createStream();
    trim();
    const before = liveObjects().pinnedMemory;
    const busy = PinnedBuffer.allocUnsafe("u32", values.length);
    const copied = copy(busy, source, { stream });
    busy.dispose();

    using failure = failCall("cuMemHostAlloc", { code: CUresult.CUDA_ERROR_OUT_OF_MEMORY });
    const reads = method.startsWith("to");
    const args = method.includes("File") ? ["u32", path] : [values];
    const result = await (reads ? source[method]() : DeviceBuffer[method](...args));
    using made = reads ? undefined : result;
    expect(failure.fired).toBe(true);
    expect(liveObjects().pinnedMemory, "the staging alone").toBe(before + 1);
    await copied;
    expect(Buffer.from((made?.toArraySync() ?? result).buffer).equals(Buffer.from(values.buffer))).toBe(true);
  },
);

test("pooled memory that is disposed behind a copy makes no allocation wait", async (context) => {
  needsSimulator(context, "a small device");
  using stream = Context.default().createStream();
  using latch = await createLatch(Context.default());
  const large = DeviceBuffer.allocUnsafe("u8", 20 * MIB);
  latch.hold(stream);
  const copied = large.toArray({ stream });
  large.dispose();
  DeviceBuffer.allocUnsafe("u8", 17).dispose();
  expect(latch.timedOut).toBe(false);
  latch.release();
  await copied;
});
