// The simulator runs these too when given the memory, as by CUDA_SIM=memory=17179869184.
import { constants } from "node:buffer";
import { freemem } from "node:os";
import { Context, copy, copy2D, DeviceBuffer, PinnedBuffer, trim } from "cuda-memory";
import { afterEach, beforeEach, expect, test } from "vitest";
import { expectBytes, noise } from "./fixtures.js";

const GIB = 2 ** 30;
const BYTES = 4 * GIB + 2 ** 20;
const EDGES = [2 ** 31 - 8, 2 ** 31, 2 ** 32 - 8, 2 ** 32, 2 ** 32 + 16, BYTES - 8];

beforeEach((context) => {
  const room = Math.min(Context.default().memoryInfo().free, freemem());
  context.skip(room < 10 * GIB, "needs 10 GiB free on both the device and the host");
});
afterEach(() => {
  globalThis.gc?.();
  trim();
});

async function mark(bytes: DeviceBuffer<"u8"> | PinnedBuffer<"u8">): Promise<void> {
  for (const [i, offset] of EDGES.entries()) await bytes.write(noise("u8", 8, i + 1), { offset });
}

async function expectMarks(bytes: DeviceBuffer<"u8"> | PinnedBuffer<"u8">, shift = 0): Promise<void> {
  const found = new Uint8Array(8);
  for (const [i, offset] of EDGES.entries()) {
    await bytes.read(found, { offset: offset + shift });
    expectBytes(found, noise("u8", 8, i + 1), `at ${offset}`);
  }
}

test("offsets and copies between buffers pass 2^31 and 2^32", async () => {
  using source = DeviceBuffer.alloc("u8", BYTES);
  using target = DeviceBuffer.allocUnsafe("u8", BYTES + 24);
  await mark(source);
  expect(source.subarray(2 ** 32 + 16).address - source.address).toBe(2n ** 32n + 16n);
  expect(await source.subarray(0, 32).toArray()).toEqual(new Uint8Array(32));
  await target.write(source);
  await expectMarks(target);
  await copy(target.subarray(24), target.subarray(0, BYTES));
  await expectMarks(target, 24);

  const rows = new Uint8Array(16);
  await copy2D(rows, { data: source, pitch: GIB, y: 3 }, { width: 8, height: 2 });
  expectBytes(rows, Uint8Array.of(...new Uint8Array(8), ...noise("u8", 8, 4)));
});

test.for([
  ["u8", 0xa5],
  ["u16", 0xa55a],
  ["u32", 0xa55a1234],
  ["u64", 0x0123456789abcdefn],
] as const)("a fill of %s reaches every edge and stops at the end", async ([type, value]) => {
  using bytes = DeviceBuffer.alloc("u8", BYTES + 8);
  bytes.subarray(0, BYTES).reinterpret(type).fill(value);
  for (const offset of [0, ...EDGES]) {
    const found = await bytes
      .subarray(offset, offset + 8)
      .reinterpret(type)
      .toArray();
    expect(new Set<unknown>(found), `at ${offset}`).toEqual(new Set([value]));
  }
  expect(await bytes.subarray(BYTES).toArray()).toEqual(new Uint8Array(8));
});

test("an ordinary array above 4 GiB goes up and comes down", async () => {
  const values = new Float64Array(BYTES / 8);
  const samples = [...Array.from({ length: 4000 }, (_, i) => i * 134_217), ...EDGES.map((offset) => offset / 8)];
  for (const i of samples) values[i] = i + 0.5;
  using buffer = await DeviceBuffer.from(values);
  expect([...(await buffer.subarray(2 ** 29 + 2, 2 ** 29 + 4).toArray())]).toEqual([2 ** 29 + 2.5, 0]);
  const result = await buffer.toArray();
  expect(result.length).toBe(values.length);
  expect(samples.filter((i) => result[i] !== i + 0.5)).toEqual([]);
  if (constants.MAX_LENGTH < BYTES) await expect(buffer.reinterpret("u8").toArray()).rejects.toThrow(/in parts/);
});

test("pinned memory above 4 GiB is copied whole, and viewed at a high offset", async () => {
  using device = DeviceBuffer.allocUnsafe("u8", BYTES);
  await mark(device);
  using pinned = await PinnedBuffer.from(device);
  await expectMarks(pinned);
  const view = await pinned.subarray(2 ** 32 + 16, 2 ** 32 + 24).view();
  expectBytes(view, noise("u8", 8, 5));
  view.fill(7);
  await copy(device, pinned);
  expect([...(await device.subarray(2 ** 32 + 16, 2 ** 32 + 18).toArray())]).toEqual([7, 7]);
  if (constants.MAX_LENGTH < BYTES) await expect(pinned.view()).rejects.toThrow(/View a smaller range/);
  else expect((await pinned.view())[2 ** 32 + 16]).toBe(7);
  pinned.detachViews();
  expect(view.length).toBe(0);
});
