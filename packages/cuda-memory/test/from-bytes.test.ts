import { Context, DeviceBuffer, ELEMENT_TYPES, memoryStats, PinnedBuffer } from "cuda-memory";
import { createLatch } from "cuda-testing/latch";
import { describe, expect, test } from "vitest";
import { ARRAYS, bytesOf, classOf, detach, expectBytes, KINDS, noise } from "./fixtures.js";

describe.each(KINDS)("a %s buffer from bytes", (kind) => {
  test.for(ELEMENT_TYPES)("holds them as %s, at any alignment", async (type, context) => {
    const Class = classOf(context, kind);
    const bytes = bytesOf(noise("u8", 100)).subarray(3, 83);
    using awaited = await Class.fromBytes(type, bytes);
    using blocking = Class.fromBytesSync(type, bytes);
    for (const buffer of [awaited, blocking]) {
      expect(buffer).toBeInstanceOf(Class);
      expect(buffer).toMatchObject({ type, length: 80 / ARRAYS[type].BYTES_PER_ELEMENT });
      expectBytes(await buffer.toArray(), bytes);
    }
  });

  test("takes any view or ArrayBuffer, little-endian", async (context) => {
    const Class = classOf(context, kind);
    const bytes = Uint8Array.of(0, 0, 0xc0, 0x3f);
    const shared = new SharedArrayBuffer(4);
    new Uint8Array(shared).set(bytes);
    const offset = new DataView(Uint8Array.of(9, ...bytes, 9).buffer, 1, 4);
    for (const source of [bytes.buffer, shared, offset, new Int16Array(bytes.buffer)]) {
      using buffer = await Class.fromBytes("f32", source);
      expect([...(await buffer.toArray())]).toEqual([1.5]);
    }
    using empty = await Class.fromBytes("f64", new ArrayBuffer(0));
    expect(empty.length).toBe(0);
  });

  test("refuses a partial element, detached memory and an aborted signal, and keeps nothing", async (context) => {
    const Class = classOf(context, kind);
    const { live } = memoryStats()[kind];
    expect(() => Class.fromBytesSync("f32", Buffer.alloc(6))).toThrow(RangeError);
    await expect(Class.fromBytes("f16", new ArrayBuffer(3))).rejects.toThrow("3 bytes are not a whole number of f16");
    const gone = new Uint8Array(8);
    const sources = [gone, gone.buffer, new DataView(gone.buffer)];
    detach(gone);
    for (const source of sources) await expect(Class.fromBytes("f32", source)).rejects.toThrow(/detached/);
    await expect(Class.fromBytes("u8", Buffer.of(1), { signal: AbortSignal.abort() })).rejects.toThrow(/aborted/);
    expect(memoryStats()[kind].live).toBe(live);
  });
});

test("a large unaligned source arrives whole, on the stream that is named", async () => {
  using stream = Context.default().createStream();
  const bytes = noise("u8", (8 << 20) + 1).subarray(1);
  using buffer = await DeviceBuffer.fromBytes("f64", bytes, { stream });
  expect(buffer.stream).toBe(stream);
  expectBytes(await buffer.toArray(), bytes);
});

test("a view of a buffer is copied after that buffer's earlier work", async () => {
  using stream = Context.default().createStream();
  using pinned = PinnedBuffer.alloc("u8", 8, { stream });
  using latch = await createLatch(Context.default());
  const view = await pinned.view();
  latch.hold(stream);
  pinned.fill(1);
  const made = DeviceBuffer.fromBytes("u16", view.subarray(1, 5));
  latch.release();
  using buffer = await made;
  expect([...(await buffer.toArray())]).toEqual([257, 257]);
});
