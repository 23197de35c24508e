import { DeviceBuffer, encode, memoryStats } from "cuda-memory";
import { type DataType, Tensor } from "cuda-tensor";
import { describe, expect, test } from "vitest";

type Options = { type?: DataType; shape?: number[] };

const from = (data: unknown, options?: Options): Promise<Tensor> => Tensor.from(data as number[], options);

async function roundTrip(data: unknown, options?: Options): Promise<unknown[]> {
  using tensor = await from(data, options);
  return [tensor.type, tensor.shape, await tensor.toList()];
}

const i = { re: 0, im: 1 };
const real = (re: number) => ({ re, im: 0 });

describe("the default type", () => {
  // biome-ignore format: one case a line
  test.for<[string, unknown, DataType, number[], unknown]>([
    ["a number", 1.5, "f32", [], 1.5],
    ["a complex value", i, "c64", [], i],
    ["nested numbers", [[1, -0], [Number.NaN, 0.1]], "f32", [2, 2], [[1, -0], [Number.NaN, Math.fround(0.1)]]],
    ["booleans", [true, false], "bool", [2], [true, false]],
    ["bigints", [-(2n ** 63n)], "i64", [1], [-(2n ** 63n)]],
    ["numbers among complex values", [1, i, 2], "c64", [3], [real(1), i, real(2)]],
    ["no values", [[], []], "f32", [2, 0], [[], []]],
    ["a Float64Array", Float64Array.of(0.1), "f64", [1], [0.1]],
    ["an empty Int8Array", new Int8Array(0), "i8", [0], []],
    ["a part of a Buffer", Buffer.from([1, 2, 3]).subarray(1), "u8", [2], [2, 3]],
    ["a Uint8ClampedArray", Uint8ClampedArray.of(7), "u8", [1], [7]],
    ["a Uint16Array", Uint16Array.of(7), "u16", [1], [7]],
    ["encoded bits", encode("bf16", [1.5]), "bf16", [1], [1.5]],
    ["rows of encoded bits", [encode("f16", [1.5]), encode("f16", [2])], "f16", [2, 1], [[1.5], [2]]],
    ["typed rows", [BigUint64Array.of(1n), BigUint64Array.of(2n)], "u64", [2, 1], [[1n], [2n]]],
  ])("of %s", async ([, data, ...expected]) => {
    expect(await roundTrip(data)).toEqual(expected);
  });
});

describe("a named type", () => {
  test.for<[string, DataType, unknown, unknown]>([
    ["any real value", "f64", [true, 2n, 0.1], [1, 2, 0.1]],
    ["its limits", "i8", [-128, 127n], [-128, 127]],
    ["numbers and bigints", "u64", [1, 2n ** 64n - 1n], [1n, 2n ** 64n - 1n]],
    ["whole floats", "i32", Float64Array.of(-3), [-3]],
    ["a BigInt64Array", "f32", BigInt64Array.of(5n), [5]],
    ["0 and 1", "bool", [0, 1, true], [false, true, true]],
    ["bytes", "bool", Uint8Array.of(1, 0), [true, false]],
    ["a double, rounded once", "f16", [1 + 2 ** -11 + 2 ** -40], [1 + 2 ** -10]],
    ["the other 16-bit float", "f16", encode("bf16", [1.5]), [1.5]],
    ["encoded bits as their values", "u16", encode("f16", [3]), [3]],
    ["a float array as pairs", "c64", Float32Array.of(0, 1, 2, 0), [i, real(2)]],
    ["a narrower float array as pairs", "c128", Float32Array.of(0, 1), [i]],
    ["an integer array as real values", "c64", Int8Array.of(1, 2), [real(1), real(2)]],
    ["rows of several kinds", "i16", [Int8Array.of(1), [2]], [[1], [2]]],
  ])("%s becomes %s", async ([, type, data, expected]) => {
    expect(await roundTrip(data, { type })).toEqual([type, expect.anything(), expected]);
  });
});

test("a shape rearranges the values, and may leave one length open", async () => {
  expect(await roundTrip(Int32Array.of(1, 2), { shape: [-1, 1] })).toEqual(["i32", [2, 1], [[1], [2]]]);
  expect(await roundTrip([[7]], { shape: [] })).toEqual(["f32", [], 7]);
  expect(await roundTrip(Float64Array.of(0, 1), { type: "c128", shape: [1, 1] })).toEqual(["c128", [1, 1], [[i]]]);
});

test("toArray gives what from takes", async () => {
  using first = await Tensor.from([[i, real(2)]]);
  expect(await roundTrip(await first.toArray(), { type: "c64", shape: [1, 2] })).toEqual([
    "c64",
    [1, 2],
    [[i, real(2)]],
  ]);
});

test("a million nested values keep their order", async () => {
  using tensor = await Tensor.from(Array.from({ length: 500_000 }, (_, row) => [2 * row, 2 * row + 1]));
  expect((await tensor.toArray()).findIndex((value, index) => value !== index)).toBe(-1);
});

describe("refusals", () => {
  const cyclic: unknown[] = [];
  cyclic.push(cyclic);
  const nest = (depth: number, width: number): unknown => (depth === 0 ? 1 : Array(width).fill(nest(depth - 1, width)));

  // biome-ignore format: one case a line
  test.for<[string, unknown, Options, RegExp]>([
    ["a short row", [[1, 2], [3]], {}, /data\[1\] must be an array of length 2 .* \[2, 2\], but it is an array of length 1/],
    ["a value among rows", [[1], 2], {}, /data\[1\] must be an array of length 1 .* but it is 2/],
    ["a row among values", [[1, 2], [3, [4]]], {}, /data\[1\]\[1\] must be one value/],
    ["a hole", Array(2).fill(1, 0, 1), {}, /data\[1\] .* got undefined.*holes/],
    ["a cycle", cyclic, {}, /data\[0\] contains itself/],
    ["a later cycle", [[1], cyclic], {}, /data\[1\]\[0\] must be one value/],
    ["deep nesting", nest(65, 1), {}, /more than 64 deep/],
    ["an array that is listed too often", nest(45, 2), {}, /too large for nested arrays/],
    ["a string", [["1"]], {}, /data\[0\]\[0\] .* got "1".*Number\(text\)/],
    ["null", null, {}, /expected a value, nested arrays or a typed array, but got null/],
    ["half a complex value", [{ re: 1 }], {}, /\{ re, im \} with two numbers/],
    ["mixed values", [1, true], {}, /data\[1\] would be bool, but the values before it f32.*\{ type \}/],
    ["a fraction", [1, 0.5], { type: "i32" }, /data\[1\] must be an integer .* but got 0.5/],
    ["an integer that does not fit", Int32Array.of(256), { type: "u8" }, /data\[0\] must be an integer from 0 to 255/],
    ["a bigint that does not fit", [2n ** 63n], {}, /data\[0\] must be an integer from -9223372036854775808/],
    ["an inexact integer", [2 ** 60], { type: "i64" }, /pass a bigint/],
    ["2 as bool", Uint8Array.of(0, 2), { type: "bool" }, /data\[1\] must be true, false, 0 or 1/],
    ["a complex value as real", [i], { type: "f64" }, /data\[0\] is complex/],
    ["half a pair", Float32Array.of(1, 2, 3), { type: "c64" }, /pairs .* its length is 3/],
    ["unknown bits", Uint16Array.of(1), { type: "f16" }, /ambiguous for f16.*decode\("f16", array\)/],
    ["another size", [1, 2, 3], { shape: [2, -1] }, /3 elements of the shape \[3\] do not fit the shape \[2, -1\]/],
    ["an unknown type", [1], { type: "float32" as DataType }, /"float32" is not a type/],
    ["a promise", Promise.resolve([1]), {}, /Await it first/],
    ["an ArrayBuffer", new ArrayBuffer(4), {}, /Wrap its bytes in a typed array/],
    ["a Set", new Set([1]), {}, /Array\.from\(values\)/],
  ])("%s", async ([, data, options, message]) => {
    const before = memoryStats().device.live;
    await expect(from(data, options)).rejects.toThrow(message);
    expect(memoryStats().device.live).toBe(before);
  });

  test("what is on the device already", async () => {
    using buffer = DeviceBuffer.alloc("f32", 1);
    const tensor = Tensor.over(buffer, [1]);
    await expect(from(buffer)).rejects.toThrow(/Tensor\.over\(buffer, shape\)/);
    await expect(from(tensor.add(1))).rejects.toThrow(/eval\(\)/);
    await expect(from([tensor, tensor])).rejects.toThrow(/data\[0\].*stack\(list\)/);
  });
});
