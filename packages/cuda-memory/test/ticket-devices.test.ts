import { Context, compile, Device, DeviceBuffer, ManagedBuffer, PinnedBuffer, trim } from "cuda-memory";
import { needsManagedMemory, needsSimulator, onSimulator, Thread } from "cuda-testing";
import { createLatch } from "cuda-testing/latch";
import { beforeEach, expect, test } from "vitest";
import "./fixtures.js";

// The simulator reads this when it is first used, and each test file has a process of its own.
if (onSimulator) process.env.CUDA_SIM = [process.env.CUDA_SIM, "devices=2"].filter(Boolean).join(",");

beforeEach((context) => context.skip(Device.count() < 2, "needs two devices"));

test("device memory opens on its own device, and host memory on any", async () => {
  using second = Context.open(1);
  const device = await DeviceBuffer.alloc("i32", 1, { context: second }).fill(4).transfer();
  const pinned = await PinnedBuffer.alloc("i32", 1, { context: second }).fill(5).transfer();
  second.dispose();
  const context = Context.default();
  expect(() => DeviceBuffer.open(device, { context })).toThrow("memory is on device 1, but the context is on device 0");
  using there = DeviceBuffer.open(device);
  using here = PinnedBuffer.open(pinned, { context });
  expect([there.context.device.ordinal, there.context.disposed, there.toArraySync()[0]]).toEqual([1, false, 4]);
  expect([here.context.device.ordinal, here.toArraySync()[0]]).toEqual([0, 5]);
});

test("peer access reaches memory from another thread's pool", async () => {
  await using sender = new Thread();
  using second = Context.open(1);
  using opened = DeviceBuffer.open(
    await sender.run(({ DeviceBuffer }) => DeviceBuffer.alloc("i32", 1).fill(6).transfer()),
  );
  using module = await compile("__global__ void get(int* out, const int* in) { *out = *in; }", { context: second });
  using out = DeviceBuffer.alloc("i32", 1, { context: second });
  const launch = () => module.kernel("get").launch({ threads: 1 }, out, opened);
  expect(launch).toThrow("enablePeerAccess");
  second.enablePeerAccess(Context.default());
  launch();
  expect(out.toArraySync()[0]).toBe(6);
});

test("managed memory that any holder gave hints is not used again", async (context) => {
  needsManagedMemory(context);
  needsSimulator(context, "addresses that only reuse repeats");
  using stream = Context.default().createStream();
  using latch = await createLatch(Context.default());
  trim();
  latch.hold(stream);
  for (const advises of [false, true]) {
    const opened = ManagedBuffer.open(await ManagedBuffer.allocUnsafe("u8", 4096).transfer());
    const { address } = opened;
    if (advises) opened.advise("setReadMostly");
    opened.dispose();
    using next = ManagedBuffer.allocUnsafe("u8", 4096);
    expect([next.address === address, next.advice().readMostly]).toEqual([!advises, false]);
  }
});
