// Ordinary arrays as one side of a copy: their kinds, their loan, and the event loop meanwhile.
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { runInNewContext } from "node:vm";
import { Context, compile, copy, copy2D, DeviceBuffer, decode, memoryStats } from "cuda-memory";
import { createLatch } from "cuda-testing/latch";
import { describe, expect, test } from "vitest";
import { bytesOf, classOf, detach, expectBytes, KINDS, noise } from "./fixtures.js";

const LARGE = 24 << 20;

type Resizable = ArrayBuffer & { resize(bytes: number): void };
const resizable = (bytes: number): Resizable => Reflect.construct(ArrayBuffer, [bytes, { maxByteLength: bytes }]);

describe.each(KINDS)("with a %s buffer", (kind) => {
  test.for([
    ["an offset subarray", () => new Float32Array(100).subarray(3, 60)],
    ["a BigInt64Array", () => new BigInt64Array(100).subarray(1, 99)],
    ["a pooled Buffer", () => Buffer.allocUnsafe(40).subarray(1, 38)],
    ["a SharedArrayBuffer view", () => new Int16Array(new SharedArrayBuffer(3 << 20), 6, 2 ** 20 + 1)],
    ["a resizable array", () => new Uint32Array(resizable(400), 8)],
    ["an array of another realm", () => runInNewContext("new Float64Array(20).subarray(2, 9)")],
  ] as [string, () => Uint8Array][])("%s moves exactly its own bytes", async ([, make], context) => {
    const array = make();
    const values = noise("u8", array.byteLength);
    bytesOf(array).set(values);
    using buffer = await classOf(context, kind).from(array);
    expectBytes(await buffer.toArray(), values);
    const all = new Uint8Array(array.buffer);
    const expected = all.slice();
    bytesOf(array).fill(0);
    await buffer.read(array);
    expectBytes(all, expected);
  });

  test.for(["write", "read"] as const)(
    "a %s whose array is moved or shrunk in flight rejects",
    async (call, context) => {
      using buffer = classOf(context, kind).alloc("u8", LARGE);
      using latch = await createLatch(Context.default());
      const [moved, shrunk] = [new Uint8Array(LARGE), new Uint8Array(resizable(LARGE))];
      latch.hold(buffer.stream);
      const results = Promise.allSettled([buffer[call](moved), buffer[call](shrunk)]);
      detach(moved);
      (shrunk.buffer as Resizable).resize(100);
      globalThis.gc?.();
      latch.release();
      for (const result of await results)
        expect(String((result as PromiseRejectedResult).reason)).toMatch(/TypeError.*detached/);
      expect([...(await buffer.subarray(0, 2).fill(3).toArray())]).toEqual([3, 3]);
    },
  );

  test("an upload that is under way gives the right bytes or rejects, whatever becomes of its source", async (context) => {
    const values = noise("u8", LARGE);
    using buffer = classOf(context, kind).alloc("u8", LARGE);
    const dropped = buffer.write(values.slice());
    globalThis.gc?.();
    await dropped;
    expectBytes(await buffer.toArray(), values);

    await buffer.fill(0).stream.finished();
    const source = values.slice();
    const outcome = buffer.write(source).catch((error) => error);
    detach(source);
    globalThis.gc?.();
    if (await outcome) expect(await outcome).toBeInstanceOf(TypeError);
    else expectBytes(await buffer.toArray(), values);
  });
});

test("a Float16Array is f16", async (context) => {
  const Half = (globalThis as { Float16Array?: Float32ArrayConstructor }).Float16Array;
  if (!Half) return context.skip("this runtime has no Float16Array");
  const array = Half.of(1.5, -2, 65504, 7).subarray(1, 3);
  using buffer = await DeviceBuffer.from(array);
  expect(buffer.type).toBe("f16");
  expect([...decode("f16", (await buffer.toArray()) as never)]).toEqual([-2, 65504]);
  await buffer.fill(0.25).read(array);
  expect([...new Half(array.buffer)]).toEqual([1.5, 0.25, 0.25, 7]);
  await expect(buffer.reinterpret("bf16").write(array as never)).rejects.toThrow(TypeError);
  using converted = await DeviceBuffer.from("bf16", array);
  expect([...decode("bf16", await converted.toArray())]).toEqual([0.25, 0.25]);
});

test("an array that is already detached or out of bounds is not taken for an empty one", async () => {
  using buffer = DeviceBuffer.alloc("f32", 4);
  const [detached, outside] = [new Float32Array(4), new Float32Array(resizable(16), 0, 4)];
  detach(detached);
  (outside.buffer as Resizable).resize(8);
  const { live } = memoryStats().device;
  for (const array of [detached, outside]) {
    const calls = [
      buffer.write(array),
      buffer.read(array),
      copy(buffer, array),
      copy(array, buffer),
      copy2D(buffer, array, { width: 2, height: 2 }),
      DeviceBuffer.from(array),
      DeviceBuffer.from("i32", array),
      DeviceBuffer.from("f16", array),
    ];
    const results = await Promise.allSettled(calls);
    for (const result of results)
      expect(String((result as PromiseRejectedResult).reason)).toMatch(/TypeError.*detached/);
  }
  expect(memoryStats().device.live).toBe(live);
});

test("a subclass that misreports its size cannot make a copy run over", async () => {
  class Short extends Uint8Array {
    override get length() {
      return 2;
    }
    override get byteLength() {
      return 2;
    }
  }
  using buffer = DeviceBuffer.alloc("u8", 8);
  await expect(buffer.subarray(0, 2).write(new Short(8).fill(1))).rejects.toThrow(RangeError);
  expect(await buffer.toArray()).toEqual(new Uint8Array(8));
});

test("downloads behind a running kernel leave the event loop free", async () => {
  using buffer = DeviceBuffer.alloc("u8", 4096);
  using latch = await createLatch(Context.default());
  latch.hold(buffer.stream);
  buffer.fill(4);
  const [flat, rows] = [new Uint8Array(4096), new Uint8Array(4096)];
  const all = Promise.all([buffer.toArray(), buffer.read(flat), copy2D(rows, buffer, { width: 64, height: 64 })]);
  for (let tick = 0; tick < 5; tick++) expect(await Promise.race([all, sleep(10, "tick")])).toBe("tick");
  latch.release();
  for (const array of [(await all)[0], flat, rows]) expectBytes(array, new Uint8Array(4096).fill(4));
  expect(latch.timedOut).toBe(false);
});

test("a large write that is not awaited, a launch that reads it, then the blocking wait", async () => {
  using module = await compile(
    "__global__ void last(const unsigned* from, int n, unsigned* to) { *to = from[n - 1]; }",
  );
  const values = noise("u32", LARGE / 4);
  using buffer = DeviceBuffer.allocUnsafe("u32", values.length);
  using result = DeviceBuffer.alloc("u32", 1);
  const written = buffer.write(values);
  module.kernel("last").launch({ grid: 1, block: 1 }, buffer, values.length, result);
  result.stream.synchronize();
  expect(result.toArraySync()[0]).toBe(values.at(-1));
  await written;
});

test("copies that are not awaited keep program order, also past a dispose", async () => {
  const [first, second] = [noise("u8", LARGE), noise("u8", LARGE, 2)];
  const buffer = DeviceBuffer.allocUnsafe("u8", LARGE);
  const steps = [buffer.write(first), buffer.toArray(), buffer.write(second), buffer.toArray()];
  buffer.dispose();
  const [, early, , late] = await Promise.all(steps);
  expectBytes(early as Uint8Array, first);
  expectBytes(late as Uint8Array, second);
});

test("an aborted copy rejects without waiting for the GPU, and the buffer stays usable", async () => {
  using buffer = DeviceBuffer.alloc("u8", 64);
  using other = DeviceBuffer.alloc("u8", 64);
  using latch = await createLatch(Context.default());
  const controller = new AbortController();
  const { signal } = controller;
  latch.hold(buffer.stream);
  const results = Promise.allSettled([
    copy(other, buffer, { signal }),
    buffer.toArray({ signal }),
    buffer.write(new Uint8Array(64).fill(1), { signal }),
  ]);
  await nextTurn();
  controller.abort("enough");
  expect(await results).toEqual(Array(3).fill({ status: "rejected", reason: "enough" }));
  latch.release();
  expect(await buffer.toArray()).toEqual(new Uint8Array(64));
  expect(latch.timedOut).toBe(false);
});
