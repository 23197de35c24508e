import { inspect } from "node:util";
import { Context, CudaError, Device, DeviceAttribute, DisposedError, Limit } from "cuda-safe";
import { cuCtxGetCurrent, cuCtxSetCurrent } from "cuda-sys/driver";
import { needsSimulator, runScript } from "cuda-testing";
import { expect } from "vitest";
import { integers, read, test } from "./fixture.js";

test("describes a device", () => {
  const device = Device.get(0);
  expect(Device.isAvailable()).toBe(true);
  expect(Device.all()).toHaveLength(Device.count());
  expect(Device.get(0)).toBe(device);
  expect(device.attribute("warpSize")).toBe(32);
  expect(device.attribute("maxThreadsPerBlock")).toBe(1024);
  expect(device.computeCapability.major).toBe(device.attribute("computeCapabilityMajor"));
  expect(device.uuid).toMatch(/^GPU-[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
  expect(inspect(device)).toBe(`Device(0) "${device.name}"`);
  expect(device.canAccessPeer(device)).toBe(false);
});

test("refuses devices and attributes that do not exist", () => {
  expect(() => Device.get(99)).toThrow(/no device 99: this machine has \d/);
  for (const bad of [-1, 0.5, Number.NaN]) expect(() => Device.get(bad)).toThrow(RangeError);
  expect(() => Context.open("0")).toThrow(TypeError);
  expect(() => Device.get(0).attribute("warp_size")).toThrow(/not a valid DeviceAttribute.*"warpSize"/);
  expect(DeviceAttribute.values).not.toContain("max");
});

test("a machine with no driver has no devices, and opening one says why", async () => {
  const { stdout } = await runScript(
    `import { Context, Device } from "cuda-safe";
     console.log(Device.isAvailable(), Device.count());
     try { Context.default(); } catch (error) { console.log(error.name); }`,
    { env: { CUDA_SYS_DRIVER: "/nowhere/libcuda.so.1" } },
  );
  expect(stdout).toBe("false 0\nMissingLibraryError\n");
});

test("reports memory", ({ context }) => {
  const { free, total } = context.memoryInfo();
  expect(total).toBe(context.device.totalMemory);
  expect(free).toBeGreaterThan(0);
  expect(free).toBeLessThanOrEqual(total);
});

test("every limit is read, or is refused as one that the device lacks", ({ context }) => {
  const limits = context.limits();
  expect(limits.stackSize).toBeGreaterThan(0);
  for (const limit of Limit.values) {
    try {
      expect(context.limit(limit)).toBe(limits[limit]);
    } catch (error) {
      expect(limits).not.toHaveProperty(limit);
      expect(error).toBeInstanceOf(CudaError);
      expect(error.message).toMatch(new RegExp(`limit ${limit}.*does not have that limit`));
    }
  }
});

test("setLimit returns what the driver settled on", ({ context }) => {
  expect(context.setLimit("stackSize", 1025)).toBe(1040);
  expect(context.setLimit("stackSize", 1024)).toBe(1024);
  expect(() => context.setLimit("stackSize", 2 ** 30)).toThrow(/set the limit stackSize to 1073741824/);
  expect(() => context.setLimit("stackSize", -1)).toThrow(RangeError);
  expect(() => context.setLimit("max", 1)).toThrow(/not a valid Limit/);
});

test("disposing the default context, a default stream or a default pool does nothing", ({ context }) => {
  for (const resource of [Context.default(), context.stream, context.pool]) {
    resource.dispose();
    expect(resource.disposed).toBe(false);
  }
  expect(context.stream.handle).not.toBe(0n);
  const other = Context.open(0);
  const { stream } = other;
  other.dispose();
  expect(() => stream.synchronize()).toThrow(DisposedError);
});

test("calls run under their owner's context, whatever raw calls made current", ({ context, kernels }) => {
  using memory = integers(context, [0]);
  const current = new BigUint64Array(1);
  cuCtxSetCurrent(null);
  kernels.set.launch({ threads: 1 }, memory, 7, 1);
  cuCtxSetCurrent(null);
  context.stream.enqueue({}, () => cuCtxGetCurrent(current));
  expect(current[0]).toBe(context.handle);
  cuCtxSetCurrent(null);
  expect(read(memory)).toEqual([7]);
});

test("a borrowed context works, and releases nothing", ({ context }) => {
  {
    using borrowed = Context.borrow(context.handle);
    using memory = integers(borrowed, [4]);
    expect(borrowed.device).toBe(context.device);
    expect(read(memory)).toEqual([4]);
  }
  using memory = integers(context, [5]);
  expect(read(memory)).toEqual([5]);
});

test("a kernel reaches another device's memory only after enablePeerAccess", async ({ skip }) => {
  needsSimulator({ skip }, "two devices");
  const { stdout, stderr } = await runScript(
    `import { Context, Device, download, memcpy } from "cuda-safe";
     const [a, b] = [Context.open(0), Context.open(1)];
     const set = a.compileSync("__global__ void set(int* out) { *out = 9; }").kernel("set");
     const [pooled, plain, local] = [b.alloc(4), b.alloc(4, { pooled: false }), a.alloc(4)];
     const attempt = (work) => { try { work(); } catch (error) { console.log(error.message); } };
     attempt(() => set.launch({ threads: 1 }, pooled));
     attempt(() => set.launch({ threads: 1, stream: b.stream }, local));
     memcpy(pooled, Int32Array.of(3));
     memcpy(local, pooled);
     console.log(Device.get(0).canAccessPeer(Device.get(1)), download(local, "i32")[0]);
     a.enablePeerAccess(b);
     a.enablePeerAccess(b);
     const later = b.createPool().alloc(4);
     for (const memory of [pooled, plain, later]) set.launch({ threads: 1 }, memory);
     console.log([pooled, plain, later].map((memory) => download(memory, "i32")[0]).join());`,
    { env: { CUDA_SIM: "devices=2", NODE_NO_WARNINGS: "1" } },
  );
  expect(stderr).toBe("");
  expect(stdout.split("\n")).toEqual([
    "set: argument 1: this runs on device 0, but a buffer is on device 1. Copy it over, or call enablePeerAccess() first.",
    "set: this needs a stream on device 0, but the stream is on device 1.",
    "true 3",
    "9,9,9",
    "",
  ]);
});
