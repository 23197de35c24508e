import { Context, copy, copy2D, copyKind, copySync, Device, DeviceBuffer, PinnedBuffer } from "cuda-memory";
import { needsSimulator, onSimulator, runScript } from "cuda-testing";
import { createLatch } from "cuda-testing/latch";
import { beforeEach, describe, expect, test } from "vitest";
import { classOf, expectBytes, KINDS, noise } from "./fixtures.js";

// The simulator reads this when it is first used, and each test file has a process of its own.
if (onSimulator) process.env.CUDA_SIM = [process.env.CUDA_SIM, "devices=2"].filter(Boolean).join(",");

beforeEach((context) => {
  if (onSimulator) expect(Device.count()).toBe(2);
  context.skip(Device.count() < 2, "needs two devices");
});

describe.each(KINDS.flatMap((from) => KINDS.map((to) => ({ from, to }))))("from $from to $to", ({ from, to }) => {
  test("buffers of two devices are copied, flat and pitched, on either's stream", async (context) => {
    using second = Context.open(1);
    using source = classOf(context, from).alloc("u32", 600);
    using target = classOf(context, to).alloc("u32", 600, { context: second });
    const named = from === "device" && to === "device" ? [source.stream, target.stream] : [];
    for (const [i, stream] of [undefined, ...named].entries()) {
      const forms = [
        () => copy(target, source, { stream }),
        () => copySync(target, source, { stream }),
        () => copy2D(target, source, { width: 30, height: 20, stream }),
      ];
      for (const [j, form] of forms.entries()) {
        const values = noise("u32", 600, 1 + 3 * i + j);
        source.writeSync(values);
        await form();
        expectBytes(await target.toArray(), values);
      }
    }
  });
});

test("a copy between devices follows the source's writes, and precedes its later ones", async () => {
  using second = Context.open(1);
  using source = DeviceBuffer.alloc("i32", 100);
  using target = DeviceBuffer.alloc("i32", 100, { context: second });
  using latch = await createLatch(Context.default());
  expect(copyKind(target, source)).toBe("deviceToDevice");
  latch.hold(source.stream);
  const copied = copy(target, source.fill(1));
  source.fill(2);
  latch.release();
  await copied;
  expect([await target.toArray(), await source.toArray()]).toEqual([1, 2].map((n) => new Int32Array(100).fill(n)));
});

test("arrays, overlaps and stream options work on the second device", async () => {
  using second = Context.open(1);
  using here = await DeviceBuffer.from("f32", [1, 2, 3, 4]);
  using array = second.createArray({ width: 2, height: 2, format: "f32", channels: 1 });
  using there = DeviceBuffer.alloc("f32", 100, { stream: second.stream });
  expect(there.context.device.ordinal).toBe(1);
  await copy2D(array, here, { width: 2, height: 2 });
  await copy2D(there, array, { width: 2, height: 2 });
  await copy(there.subarray(1), there.subarray(0, 99));
  expect([...(await there.subarray(0, 6).toArray())]).toEqual([1, 1, 2, 3, 4, 0]);
});

test("work that a device could not reach is refused", async () => {
  using second = Context.open(1);
  using buffer = DeviceBuffer.alloc("u8", 4);
  using pinned = PinnedBuffer.alloc("u8", 4);
  const { stream } = second;
  expect(() => buffer.fill(1, { stream })).toThrow(/runs on device 1, but a buffer is on device 0/);
  await expect(copy(pinned, buffer, { stream })).rejects.toThrow(/runs on device 1, but a buffer is on device 0/);
  expect(() => DeviceBuffer.alloc("u8", 4, { context: Context.default(), stream })).toThrow(/stream is on device 1/);
  expect(await buffer.toArray()).toEqual(new Uint8Array(4));
});

test.for([true, false])("a captured copy between devices needs peer access (pooled: %s)", async (pooled) => {
  const outcome = await runScript(`
    import { Context, copy, copy2D, DeviceBuffer } from "cuda-memory";
    const second = Context.open(1);
    const source = await DeviceBuffer.from("i32", [1, 2, 3, 4], { pooled: ${pooled} });
    const targets = [0, 1].map(() => DeviceBuffer.alloc("i32", 4, { context: second }));
    const forms = [() => copy(targets[0], source), () => copy2D(targets[1], source, { width: 2, height: 2 })];
    for (const form of forms) {
      try { second.stream.capture(form); } catch (error) { console.log(error.name, /enablePeerAccess/.test(error.message)); }
    }
    second.enablePeerAccess(Context.default());
    for (const form of forms) second.stream.capture(form).launch();
    console.log(targets.map((target) => target.toArraySync()).join(" "));
    process.exit();`);
  expect(outcome).toMatchObject({ code: 0, stdout: "TypeError true\nTypeError true\n1,2,3,4 1,2,3,4\n" });
});

test.for(["pinned", "managed"] as const)(
  "%s memory overlaps and is written on another device's stream",
  async (kind, context) => {
    using second = Context.open(1);
    const { stream } = second;
    const values = noise("u32", 600);
    using buffer = classOf(context, kind).alloc("u32", 600);
    await buffer.write(values, { stream });
    await copy(buffer.subarray(1), buffer.subarray(0, 599), { stream });
    await copy2D({ data: buffer, x: 1, pitch: 600 }, { data: buffer, pitch: 600 }, { width: 599, height: 1, stream });
    expectBytes(await buffer.toArray(), values.copyWithin(1, 0).copyWithin(1, 0));
  },
);

test("peer access is refused where the driver would then lose copies", async (context) => {
  needsSimulator(context, "a driver that loses copies");
  const source = `
    import { Context, copySync, DeviceBuffer } from "cuda-memory";
    const second = Context.open(1);
    const [here, there] = [DeviceBuffer.fromSync("i32", [7]), DeviceBuffer.alloc("i32", 1, { context: second })];
    try { Context.default().enablePeerAccess(second); } catch (error) { console.log(error.message); }
    copySync(there, here);
    console.log(there.toArraySync()[0]);
    process.exit();`;
  const { stdout } = await runScript(source, { env: { CUDA_SIM: "devices=2,losePeerCopies=1" } });
  expect(stdout).toMatch(/^Could not give device 0 access to device 1: .* loses copies .*\n7\n$/);
});
