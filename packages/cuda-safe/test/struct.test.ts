import { expect, test } from "vitest";
import { parseDeclaredType } from "../dist/kernel/declared-type.js";
import { struct } from "../dist/kernel/struct.js";

const Point = struct({ tag: "i8", at: "f64" });
const Scene = struct({ on: "bool", g: "f32x4", points: [Point, 2], grid: [["u16", 2], 2], data: "const f32*" });
const scene = {
  on: true,
  g: [0, -9.5, 0, 1],
  points: [
    { tag: -1, at: 0.1 },
    { tag: 2, at: 1e300 },
  ],
  grid: [
    [1, 2],
    [3, 4],
  ],
  data: 2n ** 63n + 8n,
} as const;

test("fields are aligned and the size is padded", () => {
  const Params = struct({ dt: "f32", g: "f32x4" });
  expect([Params.sizeof, Params.alignof, Params.offsetof("g")]).toEqual([32, 16, 16]);
  expect([...new Float32Array(Params.pack({ dt: 0.5, g: [1, 2, 3, 4] }).bytes.buffer)]).toEqual([
    0.5, 0, 0, 0, 1, 2, 3, 4,
  ]);
  expect([Scene.offsetof("points"), Scene.offsetof("grid"), Scene.offsetof("data"), Scene.sizeof]).toEqual([
    32, 64, 72, 80,
  ]);
  expect(struct({}).sizeof).toBe(1);
});

test("unpack gives back what was packed, from any view", () => {
  const packed = Scene.pack(scene);
  expect(Scene.unpack(packed)).toEqual(scene);
  expect(Scene.unpack(Uint8Array.of(9, ...packed.bytes).subarray(1))).toEqual(scene);
  expect(Scene.pack({ ...scene, points: scene.points.map((point) => Point.pack(point)) })).toEqual(packed);
  expect(() => Scene.unpack(new Uint8Array(79))).toThrow(/takes 80 bytes, but got 79/);
});

test.each([
  [{ on: undefined }, TypeError, /pack: on must be true or false/],
  [{ extra: 1 }, TypeError, /no field extra. The fields are on, g, points, grid, data/],
  [{ g: [1, 2, 3] }, RangeError, /g must have 4 values, but has 3/],
  [{ g: 1 }, TypeError, /g must be an array of 4/],
  [{ points: [scene.points[0], { tag: 200, at: 0 }] }, RangeError, /points\[1\]\.tag must be an integer from -128/],
  [{ points: [struct({}).pack({}), scene.points[0]] }, RangeError, /points\[0\] takes 16 bytes, but got 1/],
  [{ data: new Float32Array(1) }, TypeError, /data is `const float\*`, but got Float32Array/],
])("pack names the field that is wrong: %o", (change, kind, message) => {
  const pack = () => Scene.pack({ ...scene, ...change } as never);
  expect(pack).toThrow(kind);
  expect(pack).toThrow(message);
});

test("bad descriptions are refused", () => {
  for (const type of ["float", "f32x5", "f16x4", "nothing*", {}, null]) {
    expect(() => struct({ x: type as never })).toThrow(/not a type for the field x/);
  }
  for (const length of [0, 1.5, 2 ** 40]) expect(() => struct({ x: ["f32", length] })).toThrow(RangeError);
  expect(() => struct({ b: "f32", 0: "i8" })).toThrow(/cannot be named 0/);
  expect(() => Point.offsetof("z" as never)).toThrow(/The fields are tag, at/);
});

test("declared parameter types are read", () => {
  const pointer = { kind: "pointer", readOnly: false };
  expect(
    ["i32", "bool", "f32x3", "const f32*", "f32x4*", "f16x2*", "void*", "struct", Point].map(parseDeclaredType),
  ).toEqual([
    { text: "int", kind: "scalar", type: "i32" },
    { text: "bool", kind: "scalar", type: "bool" },
    { text: "float3", kind: "vector", type: "f32", lanes: 3 },
    { ...pointer, text: "const float*", readOnly: true, element: "f32", alignment: 4 },
    { ...pointer, text: "float4*", element: "f32", alignment: 16 },
    { ...pointer, text: "__half2*", element: "f16", alignment: 4 },
    { ...pointer, text: "void*", element: null, alignment: 1 },
    { text: "struct", kind: "opaque" },
    { text: "struct { tag, at }", kind: "opaque", size: 16 },
  ]);
  for (const bad of ["float", "void", "f32**", "", 4, null])
    expect(() => parseDeclaredType(bad)).toThrow(/"const f32\*"/);
});
