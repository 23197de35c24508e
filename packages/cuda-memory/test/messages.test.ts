import { inspect } from "node:util";
import { Context, compile, copy, copy2D, copyKind, DeviceBuffer, PinnedBuffer } from "cuda-memory";
import { expect, test } from "vitest";
import { classOf, KINDS } from "./fixtures.js";

const shown = (value: unknown, options = {}) => inspect(value, options).replace(/0x[0-9a-f]+/g, "0x…");

test.for(KINDS)("console.log shows a %s buffer on one line, without its contents", (kind, context) => {
  const Class = classOf(context, kind);
  const buffer = Class.alloc("f32", 3);
  const name = `${Class.name}<f32>`;
  expect(shown(buffer)).toBe(`${name}(3) { byteLength: 12, device: 0, address: '0x…' }`);
  expect(shown(buffer, { compact: false, depth: null })).toBe(shown(buffer));
  expect(inspect(buffer)).toContain(buffer.address.toString(16));
  expect(shown({ buffer }, { depth: 0 })).toBe(`{ buffer: ${name}(3) }`);
  expect(`${buffer}`).toBe(`[object ${name}]`);
  const part = buffer.subarray(1);
  buffer.dispose();
  expect([shown(buffer), shown(part)]).toEqual([`${name}(3) <disposed>`, `${name}(2) <disposed>`]);
});

test("console.log shows a pitched buffer's shape", () => {
  using image = DeviceBuffer.allocPitched("u8", 10, 2);
  expect(shown(image)).toBe(
    "DeviceBuffer<u8>(1024) { width: 10, height: 2, pitch: 512, byteLength: 1024, device: 0, address: '0x…' }",
  );
});

test("a mistake is told with what was done, the values and the fix", async () => {
  using floats = DeviceBuffer.alloc("f32", 4);
  using ints = PinnedBuffer.alloc("i32", 4);
  using memory = Context.default().alloc(16);
  using array = Context.default().createArray({ width: 2, height: 2, format: "i32", channels: 1 });
  const dead = DeviceBuffer.alloc("f32", 4);
  dead.dispose();
  const wrong = (value: unknown) => value as never;
  const cases: [() => unknown, string][] = [
    [
      () => copy(floats, wrong(new Float64Array(4))),
      "TypeError: copy: cannot copy Float64Array to DeviceBuffer<f32>, as copies do not convert. Pass a Float32Array.",
    ],
    [
      () => ints.read(wrong(new Uint8Array(4))),
      "read: cannot copy PinnedBuffer<i32> to Uint8Array, as copies do not convert. Pass an Int32Array.",
    ],
    [
      () => floats.reinterpret("f16").write(wrong(new Float32Array(1))),
      "Uint16Array of bits: see encode() and decode().",
    ],
    [() => floats.write(wrong(ints)), 'To copy the bits, reinterpret("f32") the source.'],
    [() => copy(new Int8Array(1), wrong(new Uint8Array(1))), "Pass two arrays of one type."],
    [() => copy2D(floats, array, { width: 2, height: 2 }), "cannot copy CudaArray<i32> to DeviceBuffer<f32>"],
    [
      () => copy(floats, new Float32Array(3)),
      "RangeError: copy: the target DeviceBuffer<f32> has 4 elements, but the source Float32Array has 3.",
    ],
    [
      () => floats.write(new Float32Array(3), { offset: 2 }),
      "RangeError: write: 3 elements at offset 2 do not fit in DeviceBuffer<f32> of length 4.",
    ],
    [() => floats.write(new Float32Array(1), wrong(2)), "write: expected options such as { offset }, but got 2."],
    [() => floats.read(new Float32Array(1), wrong({ ofset: 1 })), 'read: there is no option "ofset". Use offset,'],
    [() => floats.write(new Float32Array(1), wrong({ stream: 0 })), "copy: stream must be a Stream, but got 0."],
    [() => copy(new Int8Array(1), new Int8Array(1), wrong({ stream: 0 })), "copy: stream must be a Stream"],
    [() => floats.write(wrong([1, 2])), "but got [ 1, 2 ]. Convert it first, as by Float32Array.from(values)."],
    [() => floats.write(wrong(new ArrayBuffer(4))), "but got ArrayBuffer. Wrap its bytes in a typed array."],
    [() => copy(floats, wrong(Promise.resolve(floats))), "but got Promise. Await it first."],
    [() => copy(floats, wrong(memory)), "but got DeviceMemory. Give it a type with over(memory, type)."],
    [() => copyKind(floats, wrong(null)), "copyKind: the source must be a typed array or a buffer, but got null."],
    [() => floats.write(dead), "DisposedError: write: cannot use this DeviceBuffer<f32>, because it or its owner was"],
    [() => DeviceBuffer.from(dead), "DisposedError: from: cannot use this DeviceBuffer<f32>"],
    [() => DeviceBuffer.from(wrong([1, 2])), 'Name the element type, as in from("f32", values).'],
    [() => DeviceBuffer.from(wrong(Promise.resolve())), "but got Promise. Await it first."],
    [() => DeviceBuffer.from("f32", wrong(4)), "from: expected an array or an iterable of values, but got 4."],
    [() => DeviceBuffer.from("f32", wrong(ints)), "from: cannot convert PinnedBuffer<i32> to f32."],
    [
      () => DeviceBuffer.from("f32", wrong(new ArrayBuffer(4))),
      'from: ArrayBuffer has bytes, not values. Use fromBytes("f32", bytes).',
    ],
    [() => DeviceBuffer.fromBytes("f32", wrong([1])), 'but got [ 1 ]. For values, use from("f32", values).'],
    [() => DeviceBuffer.fromBytes("f32", wrong(ints)), 'use from(buffer.reinterpret("f32")).'],
    [() => DeviceBuffer.fromBytes("f32", wrong(Promise.resolve())), "but got Promise. Await it first."],
    [() => DeviceBuffer.fromBytes(wrong(Buffer.alloc(4)), wrong("f32")), "Uint8Array is not an element type."],
    [
      () => PinnedBuffer.fromBytes("u8", Buffer.of(1), wrong({ pooled: false })),
      'fromBytes: there is no option "pooled".',
    ],
    [() => PinnedBuffer.from("u8", [1], wrong({ pooled: false })), 'from: there is no option "pooled".'],
    [() => DeviceBuffer.alloc(wrong("float32"), 1), '"float32" is not an element type. Use one of "i8",'],
    [() => DeviceBuffer.alloc("f32", -1), "RangeError: alloc: the length must be a whole number from 0 to"],
    [() => DeviceBuffer.allocPitched("f32", 2 ** 40, 2 ** 40), "allocPitched: the height must be a whole number"],
    [
      () => Reflect.construct(DeviceBuffer, [4]),
      "Make a DeviceBuffer with its alloc(), from() or over(), not with new.",
    ],
    [() => floats.subarray(-1), "subarray: start must be a whole number from 0 to 4, but got -1."],
    [() => ints.fill(0.5), "fill: the value must be an integer from -2147483648 to 2147483647 (i32), but got 0.5."],
    [() => compile("", wrong({ context: 0 })), "compile: context must be a Context, but got 0."],
  ];
  for (const [mistake, message] of cases)
    expect(await (async () => mistake())().then(() => "accepted", String), String(mistake)).toContain(message);
});
