import {
  Context,
  compile,
  copy2D,
  copy2DSync,
  copy3D,
  copy3DSync,
  DeviceBuffer,
  DisposedError,
  PinnedBuffer,
  trim,
} from "cuda-memory";
import { describe, expect, test } from "vitest";
import { contents, expectBytes, noise, PAIRS, PLACES, placed } from "./fixtures.js";

type Layout = { pitch: number; height?: number; x?: number; y?: number; z?: number };
type Box = { width: number; height: number; depth?: number };

function model(target: Uint16Array, to: Layout, source: Uint16Array, from: Layout, box: Box): void {
  const before = source.slice();
  const start = ({ pitch, height = 0, x = 0, y = 0, z = 0 }: Layout, row: number, slice: number) =>
    ((z + slice) * height + y + row) * pitch + x;
  for (let z = 0; z < (box.depth ?? 1); z++) {
    for (let y = 0; y < box.height; y++)
      target.set(before.subarray(start(from, y, z), start(from, y, z) + box.width), start(to, y, z));
  }
}

describe.each(PAIRS)("from $from to $to", ({ from, to }) => {
  test("a rectangle and a box arrive, and nothing around them changes", async (context) => {
    const values = noise("u16", 37 * 11 * 6);
    const source = placed(context, from, "u16", values);
    const cases = [
      [[copy2D, copy2DSync], { pitch: 23, x: 3, y: 2 }, { pitch: 37, x: 5, y: 1 }, { width: 17, height: 7 }],
      [
        [copy3D, copy3DSync],
        { pitch: 23, height: 9, x: 6, y: 2, z: 2 },
        { pitch: 37, height: 11, x: 1, y: 3, z: 1 },
        { width: 17, height: 7, depth: 5 },
      ],
    ] as const;
    for (const [forms, inTarget, inSource, box] of cases) {
      for (const form of forms) {
        const expected = noise("u16", 23 * 9 * 7, 2);
        const target = placed(context, to, "u16", expected);
        await form({ data: target, ...inTarget }, { data: source, ...inSource }, box as never);
        model(expected, inTarget, values, inSource, box);
        expectBytes(contents(target), expected, form.name);
      }
    }
  });
});

describe.each(PLACES)("%s memory", (place) => {
  test("boxes may overlap", async (context) => {
    const expected = noise("u16", 20 * 10 * 5);
    const data = placed(context, place, "u16", expected);
    const low = { pitch: 20, height: 10 };
    const high = { ...low, x: 2, y: 1, z: 1 };
    const box = { width: 15, height: 8, depth: 4 };
    await copy3D({ data, ...high }, { data, ...low }, box);
    model(expected, high, expected, low, box);
    copy3DSync({ data, ...low, x: 1 }, { data, ...high }, box);
    model(expected, { ...low, x: 1 }, expected, high, box);
    expectBytes(contents(data), expected);
  });

  test.for([
    { width: 33, height: 1, depth: 1, shape: { width: 33, channels: 1 } },
    { width: 33, height: 5, depth: 1, shape: { width: 33, height: 5, channels: 4 } },
    { width: 9, height: 5, depth: 3, shape: { width: 9, height: 5, depth: 3, channels: 2 } },
  ] as const)("goes to an array of $width × $height × $depth and back", async ({ shape, ...box }, context) => {
    const values = noise("f32", box.width * box.height * box.depth * shape.channels);
    const [source, target] = [values, new Float32Array(values.length)].map((array) =>
      placed(context, place, "f32", array),
    );
    using first = Context.default().createArray({ ...shape, format: "f32" });
    using second = Context.default().createArray({ ...shape, format: "f32" });
    await copy3D(first, source, box);
    await copy3D(second, first, box);
    copy3DSync(target, second, box);
    expectBytes(contents(target), values);
  });
});

test("parts of an array are counted in texels, and may overlap", async () => {
  using array = Context.default().createArray({ width: 16, height: 8, format: "f16", channels: 2 });
  const [expected, patch] = [noise("u16", 32 * 8), noise("u16", 10 * 4, 2)];
  await copy2D(array, expected, { width: 16, height: 8 });
  await copy2D({ data: array, x: 3, y: 2 }, { data: patch, pitch: 10, x: 2, y: 1 }, { width: 4, height: 3 });
  model(expected, { pitch: 32, x: 6, y: 2 }, patch, { pitch: 10, x: 2, y: 1 }, { width: 8, height: 3 });
  await copy2D({ data: array, x: 1, y: 1 }, array, { width: 12, height: 6 });
  model(expected, { pitch: 32, x: 2, y: 1 }, expected, { pitch: 32 }, { width: 24, height: 6 });
  const result = new Uint16Array(expected.length);
  await copy2D(result, array, { width: 16, height: 8 });
  expectBytes(result, expected);
});

test("a size that is left out is the rest of an array, or of a pitched buffer", async () => {
  using volume = Context.default().createArray({ width: 3, height: 2, depth: 2, format: "u8", channels: 2 });
  using image = DeviceBuffer.allocPitched("u8", 4, 3);
  const [corner, rows] = [new Uint8Array(4), new Uint8Array(12)];
  await copy3D(
    volume,
    Uint8Array.from({ length: 24 }, (_, i) => i),
  );
  copy3DSync(corner, { data: volume, x: 1, y: 1, z: 1 });
  expect([...corner]).toEqual([20, 21, 22, 23]);
  await copy2D(image, { data: volume, x: 1 });
  await copy2D({ data: image, x: 2, y: 2 }, corner);
  await copy2D({ data: image, x: 3 }, corner, { height: 1 });
  copy2DSync(rows, image);
  expect([...rows]).toEqual([2, 3, 4, 20, 8, 9, 10, 11, 0, 0, 20, 21]);
  await expect(copy2D(rows, corner, { width: 2 })).rejects.toThrow("copy2D: pass { height }, since neither side has");
  await expect(copy3D(rows, image)).rejects.toThrow(TypeError);
  await expect(copy2D(rows, { data: image, x: 5 })).rejects.toThrow("x must be a whole number from 0 to 4");
});

test("a box overlaps its buffer's own view", async () => {
  const expected = noise("u16", 200);
  using buffer = await PinnedBuffer.from(expected);
  const [view, box] = [await buffer.view(), { width: 15, height: 8 }];
  await copy2D({ data: buffer, pitch: 20, x: 1, y: 1 }, { data: view, pitch: 20 }, box);
  model(expected, { pitch: 20, x: 1, y: 1 }, expected, { pitch: 20 }, box);
  expectBytes(view, expected);
});

test.for([
  { width: 1500, height: 3000, depth: 1 },
  { width: 300, height: 200, depth: 80 },
  { width: 1500, height: 1500, depth: 2 },
])("a box of $width × $height × $depth takes several steps", async (box) => {
  const values = noise("u16", box.width * box.height * box.depth);
  using buffer = DeviceBuffer.allocPitched("u16", box.width, box.height * box.depth);
  const [result, expected] = [new Uint16Array(values.length), new Uint16Array(buffer.length)];
  await Promise.all([copy3D(buffer, values, box), copy3D(result, buffer, box)]);
  expectBytes(result, values);
  model(expected, { pitch: buffer.pitch, height: box.height }, values, { pitch: box.width, height: box.height }, box);
  expectBytes(await buffer.toArray(), expected);
});

test("a kernel finds the rows of a pitched buffer by its pitch", async () => {
  using module = await compile(
    "__global__ void number(int* image, int pitch) { image[threadIdx.y * pitch + threadIdx.x] += 10 * threadIdx.y + threadIdx.x; }",
  );
  using image = DeviceBuffer.allocPitched("i32", 3, 2);
  expect(image).toBeInstanceOf(DeviceBuffer);
  expect(image).toMatchObject({ width: 3, height: 2, pitch: 128, length: 256 });
  module.kernel("number").launch({ grid: 1, block: [3, 2] }, image, image.pitch);
  const result = new Int32Array(6);
  await copy2D(result, image, { width: 3, height: 2 });
  expect([...result]).toEqual([0, 1, 2, 10, 11, 12]);
});

test("the last row needs no padding, and an empty box copies nothing", async () => {
  using buffer = DeviceBuffer.alloc("u8", 6);
  await copy2D({ data: buffer, pitch: 4 }, Uint8Array.of(1, 2, 3, 4), { width: 2, height: 2 });
  using none = DeviceBuffer.allocPitched("u8", 0, 5);
  await copy2D(buffer, none, { width: 0, height: 5 });
  copy3DSync(buffer, new Uint8Array(0), { width: 2, height: 2, depth: 0 });
  expect([...(await buffer.toArray())]).toEqual([1, 2, 0, 0, 3, 4]);
});

test("a bad box is refused before a byte moves", async () => {
  using data = DeviceBuffer.alloc("f32", 12);
  using array = Context.default().createArray({ width: 4, height: 3, format: "f32", channels: 1 });
  using pairs = Context.default().createArray({ width: 4, height: 3, format: "f32", channels: 2 });
  const [ones, box] = [new Float32Array(12).fill(1), { width: 4, height: 3 }];
  const cases = [
    [{ data, pitch: 3 }, ones, box, RangeError],
    [{ data, pitch: 5 }, ones, box, RangeError],
    [{ data, pitch: 4, x: 1 }, ones, box, RangeError],
    [{ data, y: 1 }, ones, box, RangeError],
    [{ data, x: -1 }, ones, box, RangeError],
    [{ data, y: 0.5 }, ones, box, RangeError],
    [data, ones.subarray(1), box, RangeError],
    [data, { data: array, x: 1 }, box, RangeError],
    [data, { data: array, y: 1 }, box, RangeError],
    [data, ones, { width: Number.NaN, height: 1 }, RangeError],
    [data, ones, { width: 2 ** 52, height: 2 ** 52 }, RangeError],
    [data, ones, { width: 4 }, TypeError],
    [data, ones, undefined, TypeError],
    [data, ones, { ...box, depth: 1 }, TypeError],
    [{ data, z: 1 }, ones, box, TypeError],
    [data, { data: array, pitch: 4 }, box, TypeError],
    [data, new Int32Array(12), box, TypeError],
    [array, new Int32Array(12), box, TypeError],
    [array, pairs, box, TypeError],
  ] as [never, never, never, ErrorConstructor][];
  for (const [i, [target, source, options, Failure]] of cases.entries()) {
    expect(() => copy2DSync(target, source, options), `case ${i}`).toThrow(Failure);
    await expect(copy2D(target, source, options), `case ${i}`).rejects.toThrow(Failure);
  }
  array.dispose();
  await expect(copy2D(data, array, box)).rejects.toThrow(DisposedError);
  expect(await data.toArray()).toEqual(new Float32Array(12));
});

test("range errors count elements", async () => {
  using data = DeviceBuffer.alloc("f64", 12);
  using pairs = Context.default().createArray({ width: 4, height: 3, format: "f32", channels: 2 });
  const [values, box] = [new Float64Array(12), { width: 4, height: 3 }];
  await expect(copy2D({ data, pitch: 5, x: 2 }, values, box)).rejects.toThrow(
    new RangeError("copy2D: the target's pitch is 5 elements, too small for rows of 4 from x = 2."),
  );
  expect(() => copy2DSync(data, { data: values, pitch: 5, x: 1 }, box)).toThrow(
    new RangeError("copy2D: the source has 12 elements, but the copy needs 15."),
  );
  expect(() => copy2DSync({ data, pitch: 2 ** 28 }, values, box)).toThrow(
    `pitch must be a whole number from 0 to ${2 ** 28 - 1}, but got ${2 ** 28}.`,
  );
  expect(() => copy2DSync(new Float32Array(23), pairs)).toThrow("the target has 23 elements, but the copy needs 24.");
  expect(() => copy3DSync({ data, height: 2, z: 1 }, values, { width: 4, height: 1, depth: 2 })).toThrow(
    "copy3D: the target has 12 elements, but the copy needs 20.",
  );
});

test("a pitched buffer keeps its rows as another type", async () => {
  using image = DeviceBuffer.allocPitched("i16", 3, 2);
  await copy2D(image, Int16Array.of(1, 2, 3, 4, 5, 6));
  const [same, wider] = [new Uint16Array(6), new Uint32Array(4)];
  await copy2D(same, image.reinterpret("u16"));
  await copy2D(wider, image.reinterpret("u32"));
  expect([[...same], [...wider]]).toEqual([
    [1, 2, 3, 4, 5, 6],
    [0x20001, 3, 0x50004, 6],
  ]);
});

test("a pitched buffer's padding is copied only when the pitch is named", () => {
  using image = DeviceBuffer.allocPitched("f32", 3, 2);
  const [row, size] = [Float32Array.of(1, 1), { width: 2, height: 1 }];
  expect(() => copy2DSync({ data: image, x: 2 }, row, size)).toThrow(/target is 3 elements wide, too narrow for 2/);
  expect(() => copy2DSync(row, { data: image, x: 2 }, size)).toThrow(/source is 3 elements wide/);
  copy2DSync(row, { data: image, x: 2, pitch: image.pitch }, size);
  expect([...row]).toEqual([0, 0]);
});

test.for([
  [2, 0, [1, 2, 1, 2, 3, 4, 3, 4]],
  [1, 16, [1, 1, 2, 0, 3, 3, 4, 0]],
])("a captured copy moved by %i columns takes %i bytes of scratch memory", async ([x, scratch, expected]) => {
  using context = Context.open(0);
  using data = await DeviceBuffer.from(Int32Array.of(1, 2, 0, 0, 3, 4, 0, 0), { context });
  using graph = data.stream.capture(() =>
    copy2DSync({ data, pitch: 4, x }, { data, pitch: 4 }, { width: 2, height: 2 }),
  );
  graph.launch();
  expect([...(await data.toArray())]).toEqual(expected);
  trim();
  expect(context.pool.usedBytes).toBe(32 + scratch);
});
