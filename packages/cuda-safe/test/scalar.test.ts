import { expect, test } from "vitest";
import { arrayConstructor, ELEMENT_TYPES, elementSize, parseElementType } from "../dist/values/element-type.js";
import { readScalar, type ScalarType, scalarError, scalarWriter } from "../dist/values/scalar.js";

const UNTOUCHED = 0xa5;

function write(type: ScalarType, value: unknown) {
  const bytes = new Uint8Array(16).fill(UNTOUCHED);
  const view = new DataView(bytes.buffer);
  return { fits: scalarWriter(type)(view, 3, value), bytes, stored: readScalar(type, view, 3) };
}

function refusal(type: ScalarType, value: unknown): Error {
  const { fits, bytes } = write(type, value);
  expect(fits).toBe(false);
  expect(bytes.every((byte) => byte === UNTOUCHED)).toBe(true);
  return scalarError("k: argument 1", type, value);
}

test.each([
  ["i8", -128, 127],
  ["u8", 0, 255],
  ["i16", -32768, 32767],
  ["u16", 0, 65535],
  ["i32", -(2 ** 31), 2 ** 31 - 1],
  ["u32", 0, 2 ** 32 - 1],
  ["i64", -(2n ** 63n), 2n ** 63n - 1n],
  ["u64", 0n, 2n ** 64n - 1n],
] as const)("%s takes exactly its range", (type, least, greatest) => {
  for (const value of [least, greatest]) {
    const { bytes, stored } = write(type, value);
    expect(stored).toBe(value);
    expect([bytes[2], bytes[3 + elementSize(type)]]).toEqual([UNTOUCHED, UNTOUCHED]);
  }
  const outside = typeof least === "bigint" ? [least - 1n, BigInt(greatest) + 1n] : [least - 1, Number(greatest) + 1];
  for (const value of [...outside, 1.5, Number.NaN, Infinity]) {
    const error = refusal(type, value);
    expect(error).toBeInstanceOf(RangeError);
    expect(error.message).toContain(`k: argument 1 must be an integer from ${least} to ${greatest}`);
  }
});

test("64-bit integers take safe numbers, and ask for a bigint beyond them", () => {
  for (const value of [-1, -(2 ** 32), 2 ** 32 + 16, Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER]) {
    expect(write("i64", value).stored).toBe(BigInt(value));
  }
  expect(refusal("u64", -1)).toBeInstanceOf(RangeError);
  expect(refusal("u64", 2 ** 53).message).toMatch(/pass a bigint/);
});

test("floats are rounded, and booleans are bytes", () => {
  const tenths = (["f16", "bf16", "f32", "f64"] as const).map((type) => write(type, 0.1).stored);
  expect(tenths).toEqual([0.0999755859375, 0.10009765625, Math.fround(0.1), 0.1]);
  expect(write("f32", Number.NaN).stored).toBeNaN();
  expect([write("bool", true).bytes[3], write("bool", false).bytes[3]]).toEqual([1, 0]);
});

test("another JavaScript type is a TypeError", () => {
  for (const type of [...ELEMENT_TYPES, "bool"] as const) {
    const other = type === "bool" ? 1 : true;
    for (const value of ["1", null, undefined, [1], other]) expect(refusal(type, value)).toBeInstanceOf(TypeError);
  }
  expect(refusal("i32", 1n)).toBeInstanceOf(TypeError);
});

test("the twelve element types have their sizes and arrays", () => {
  expect(ELEMENT_TYPES.map(elementSize)).toEqual([1, 1, 2, 2, 4, 4, 8, 8, 2, 2, 4, 8]);
  expect(arrayConstructor("bf16")).toBe(Uint16Array);
  expect(parseElementType("f16")).toBe("f16");
  for (const bad of ["float", "toString", 4]) expect(() => parseElementType(bad)).toThrow(/"i8", "u8", .*"f64"/);
});
