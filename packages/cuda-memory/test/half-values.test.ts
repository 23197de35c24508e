// A Uint16Array may hold integers or the bits of either 16-bit float. None may be taken for another.
import {
  copy,
  copy2D,
  DeviceBuffer,
  decode,
  download,
  downloadAsync,
  encode,
  type HalfType,
  memoryStats,
  PinnedBuffer,
} from "cuda-memory";
import { describe, expect, test } from "vitest";
import { classOf, expectBytes, KINDS } from "./fixtures.js";

const VALUES = [1.5, -2, 3, 96];

async function convert(type: "f32" | "f64" | "u16" | "i64" | HalfType, array: Uint16Array): Promise<number[]> {
  using buffer = await DeviceBuffer.from(type, array);
  const result = await buffer.toArray();
  return Array.from(type === "f16" || type === "bf16" ? decode(type, result as Uint16Array) : result, Number);
}

const MAKERS: Record<string, (buffer: PinnedBuffer<HalfType>) => Uint16Array | Promise<Uint16Array>> = {
  toArray: (buffer) => buffer.toArray(),
  toArraySync: (buffer) => buffer.toArraySync(),
  download: (buffer) => download(buffer.memory, buffer.type),
  downloadAsync: (buffer) => downloadAsync(buffer.memory, buffer.type),
  view: (buffer) => buffer.view(),
  viewSync: (buffer) => buffer.viewSync(),
  encode: (buffer) => encode(buffer.type, VALUES),
};

describe.each([
  ["f16", "bf16"],
  ["bf16", "f16"],
] as const)("%s", (type, other) => {
  test.for(Object.keys(MAKERS))("bits from %s, and their subarrays, count as values", async (maker) => {
    using source = await PinnedBuffer.from(type, VALUES);
    const bits = await MAKERS[maker](source);
    for (const target of ["f32", "f64", type, other] as const) {
      expect(await convert(target, bits), target).toEqual(VALUES);
      expect(await convert(target, bits.subarray(1, 3)), target).toEqual([-2, 3]);
      expect(await convert(target, bits.subarray(4)), target).toEqual([]);
    }
    expect(await convert("u16", bits.subarray(2))).toEqual([3, 96]);
    expect(await convert("i64", bits.subarray(1))).toEqual([-2, 3, 96]);
    await expect(convert("u16", bits)).rejects.toThrow(/value 0 must be an integer .* but got 1\.5/);

    using inferred = DeviceBuffer.fromSync(bits);
    expect(inferred.type).toBe(type);
    expectBytes(await inferred.toArray(), bits);
    expect([...decode(other, encode(other, bits))]).toEqual(VALUES);
    expect(() => decode(other, bits.subarray(1))).toThrow(`holds ${type} bits, not ${other}`);
    expect(decode(other, bits.slice())).toHaveLength(4);
  });

  test.for(KINDS)("every bit pattern survives a round trip through a %s buffer", async (kind, context) => {
    const Class = classOf(context, kind);
    const patterns = Uint16Array.from({ length: 65536 }, (_, bits) => bits);
    using first = await Class.fromBytes(type, patterns);
    using second = await Class.from(type, await first.toArray());
    expectBytes(await second.toArray(), patterns);
  });

  test("empty arrays keep their type", async () => {
    using empty = PinnedBuffer.alloc(type, 0);
    for (const bits of [await empty.view(), await empty.toArray(), encode(type, [])]) {
      expect(await convert(type, bits)).toEqual([]);
    }
  });

  test("from refuses any other Uint16Array, while write, read and copy take it as bits", async () => {
    using integers = await PinnedBuffer.from("u16", [1000]);
    using buffer = DeviceBuffer.alloc(type, 1);
    const { live } = memoryStats().device;
    for (const array of [Uint16Array.of(1000), await integers.toArray(), await integers.view()]) {
      await expect(convert(type, array)).rejects.toThrow(`Use fromBytes("${type}", array) for bits`);
      expect(await convert("f32", array)).toEqual([1000]);
      await buffer.fill(0).write(array);
      const back = new Uint16Array(1);
      await copy(back, buffer);
      expect([...back]).toEqual([1000]);
    }
    expect(memoryStats().device.live).toBe(live);
  });

  test.for([other, "u16"] as const)("a view keeps its type when the same bytes are viewed as %s", async (second) => {
    using buffer = await PinnedBuffer.from(type, VALUES);
    const before = await buffer.reinterpret(second).view();
    const bits = await buffer.view();
    const after = await buffer.reinterpret(second).view();
    expect(await convert("f32", bits)).toEqual(VALUES);
    const reinterpreted = [...(second === "u16" ? bits : decode(second, bits.slice()))];
    for (const view of [before, after]) expect(await convert("f32", view)).toEqual(reinterpreted);

    const part = bits.subarray(1);
    await expect(convert("f32", part)).rejects.toThrow(/ambiguous.*decode.*fromBytes/);
    expect(() => DeviceBuffer.fromSync(part)).toThrow(/ambiguous/);
    expect(() => encode(type, part)).toThrow(/ambiguous/);
    expect([...decode(type, part)]).toEqual(VALUES.slice(1));
  });

  test("the parts of one allocation each have their own type, in whatever order they are viewed", async () => {
    const types = [type, "u16", type, type, other, type, "u16", other] as const;
    using arena = PinnedBuffer.alloc("u8", 8 * types.length);
    const views = [5, 0, 3, 7, 1, 2, 6, 4, 3].map((i) =>
      arena
        .subarray(8 * i, 8 * i + 8)
        .reinterpret(types[i])
        .fill(7)
        .viewSync(),
    );
    for (const view of views) expect(await convert("f32", view.subarray())).toEqual([7, 7, 7, 7]);
  });

  test.for([other, "u16"] as const)(
    "an array that was refilled with %s is not taken for what it was",
    async (second) => {
      using same = await DeviceBuffer.from(type, [5, 6]);
      using different = await DeviceBuffer.from(second, [5, 6]);
      const refills = [
        (array: Uint16Array, from: typeof different) => from.read(array),
        (array: Uint16Array, from: typeof different) => from.readSync(array),
        (array: Uint16Array, from: typeof different) => from.read(array.subarray(1)),
        (array: Uint16Array, from: typeof different) => copy(array, from),
        (array: Uint16Array, from: typeof different) => copy2D(array, from, { width: 2, height: 1 }),
      ];
      for (const refill of refills) {
        const array = encode(type, [5, 0]);
        await refill(array, same as never);
        expect((await convert("f32", array))[0]).toBe(5);
        await refill(array, different);
        await expect(convert("f32", array)).rejects.toThrow(/ambiguous/);
        expect(decode(other, array)).toHaveLength(2);
      }
    },
  );
});
