import { deepStrictEqual } from "node:assert";
import { DeviceBuffer, encode } from "cuda-memory";
import { expect, test, vi } from "vitest";
import { classOf, KINDS } from "./fixtures.js";

const MISTAKES: ((buffer: number[]) => unknown)[] = [
  (buffer) => new Float32Array(buffer),
  (buffer) => Float32Array.from(buffer),
  (buffer) => Array.from(buffer),
  (buffer) => Buffer.from(buffer),
  (buffer) => [...buffer],
  (buffer) => Math.max(...buffer),
  (buffer) => new Float32Array(2).set(buffer),
  (buffer) => Array.prototype.slice.call(buffer),
  (buffer) => encode("f16", buffer),
  (buffer) => buffer[1],
  (buffer) => {
    buffer[1] = 9;
  },
  (buffer) => {
    for (const value of buffer) return value;
  },
  (buffer) => [buffer[Symbol.iterator](), buffer[Symbol.iterator]()].map((each) => each.next()),
];

test.for(KINDS)("using a %s buffer as an array throws, and names toArray()", async (kind, context) => {
  using buffer = await classOf(context, kind).from("f32", [4, 5]);
  for (const mistake of MISTAKES) {
    expect(() => mistake(buffer as never), String(mistake)).toThrow(
      /a \w+Buffer<f32>, which is not an array.*toArray\(\)/,
    );
  }
  expect([...(await buffer.toArray())]).toEqual([4, 5]);
});

test("matchers compare buffers without their contents", () => {
  using buffer = DeviceBuffer.alloc("f32", 2);
  using other = DeviceBuffer.alloc("f32", 2);
  expect(buffer).toBe(buffer);
  expect(buffer).toEqual(buffer);
  expect({ list: [buffer, other] }).toStrictEqual({ list: [buffer, other] });
  expect({ buffer }).toMatchObject({ buffer });
  expect(buffer).not.toBe(other);
  expect(buffer).not.toEqual(other);
  expect(buffer).not.toEqual(new Float32Array(2));
  expect(() => expect(buffer).toEqual(other)).toThrow(/^expected DeviceBuffer<f32>/);
  const spy = vi.fn();
  spy(other);
  spy(buffer);
  expect(spy).toHaveBeenCalledWith(buffer);
  deepStrictEqual({ buffer }, { buffer });
  expect(() => [...(buffer as never as number[])]).toThrow("toArray()");
});
