import { download, memcpy3D } from "cuda-safe";
import { describe, expect } from "vitest";
import { test } from "./fixture.js";

const boxOf = ({ width, height, depth, texelBytes }) => ({ widthBytes: width * texelBytes, height, depth });

function roundTrip(array) {
  const box = boxOf(array);
  const sent = Buffer.from(
    Uint8Array.from({ length: box.widthBytes * box.height * box.depth }, (_, i) => (i * 7) % 251),
  );
  const received = Buffer.alloc(sent.length);
  memcpy3D(array, sent, box);
  memcpy3D(received, array, box);
  return received.equals(sent);
}

describe("an array", () => {
  for (const shape of [
    { width: 100, format: "u8" },
    { width: 33, height: 7, format: "f16", channels: 2 },
    { width: 5, height: 6, depth: 7, format: "i32", channels: 4 },
    { width: 100_000, format: "f32" },
    { width: 4, height: 4, depth: 32768, format: "u8" },
  ]) {
    test(`${JSON.stringify(shape)} holds what is copied in`, ({ context }) => {
      using array = context.createArray(shape);
      expect(array).toMatchObject(shape);
      expect(roundTrip(array)).toBe(true);
    });
  }

  test("refuses bad shapes", ({ context }) => {
    const create = (options) => () => context.createArray({ width: 4, format: "f32", ...options });
    expect(create({ width: 0 })).toThrow(/width must be a whole number from 1/);
    expect(create({ height: 2 ** 20 })).toThrow(/height must be a whole number from 1 to \d+/);
    expect(create({ depth: 2 })).toThrow(/needs a height/);
    expect(create({ format: "f64" })).toThrow(/not a valid ArrayFormat/);
    expect(create({ channels: 3 })).toThrow(/1, 2 or 4/);
    expect(() => context.createMipmappedArray({ width: 4, format: "u8", levels: 4 })).toThrow(/levels.*from 1 to 3/);
  });

  test("with mipmaps may be as deep as the device's alternate limits allow", ({ context }) => {
    const depth = context.device.attribute("maximumTexture3dDepthAlternate");
    using mipmapped = context.createMipmappedArray({ width: 4, height: 4, depth, format: "u8" });
    expect(mipmapped.levels).toBe(Math.log2(depth) + 1);
    expect([0, 1, mipmapped.levels - 1].every((index) => roundTrip(mipmapped.level(index)))).toBe(true);
  });

  for (const method of ["createArray", "createMipmappedArray"]) {
    test(`from ${method} fits the usual or the alternate limits, not a mix of them`, ({ context }) => {
      const narrow = context.device.attribute("maximumTexture3dWidthAlternate");
      const depth = context.device.attribute("maximumTexture3dDepthAlternate");
      const create = (options) => () => context[method]({ width: 4, height: 4, depth, format: "u8", ...options });
      expect(create({ depth: depth + 1 })).toThrow(`depth must be a whole number from 1 to ${depth}`);
      for (const side of ["width", "height"]) {
        expect(create({ [side]: narrow + 1 })).toThrow(/must fit within \d+ × \d+ × \d+ or \d+ × \d+ × \d+, but is/);
      }
      expect(create({ surface: true })).toThrow(/a surface must fit within .* Leave out \{ surface: true \}/);
      using wide = create({ width: narrow + 1, depth: 1, surface: true })();
      expect(wide.width).toBe(narrow + 1);
    });
  }

  test("with mipmaps has levels of half the size", ({ context }) => {
    using mipmapped = context.createMipmappedArray({ width: 16, height: 4, format: "f32" });
    const levels = Array.from({ length: mipmapped.levels }, (_, index) => mipmapped.level(index));
    expect(levels.map(({ width, height }) => [width, height])).toEqual([
      [16, 4],
      [8, 2],
      [4, 1],
      [2, 1],
      [1, 1],
    ]);
    expect(levels.every(roundTrip)).toBe(true);
    expect(() => mipmapped.level(5)).toThrow(RangeError);
  });
});

describe("deferred mapping", () => {
  test("backs an array with tiles, which it keeps alive", ({ context }) => {
    using array = context.createArray({ width: 1920, height: 1080, format: "f32", channels: 1, deferredMapping: true });
    const { size, alignment } = array.memoryRequirements();
    expect(size).toBeGreaterThanOrEqual(1920 * 1080 * 4);
    expect([alignment, size % alignment]).toEqual([65536, 0]);
    expect(() => roundTrip(array)).toThrow(/Call map\(\) first/);
    expect(() => context.createTexture(array)).toThrow(/Call map\(\) first/);
    const tiles = context.allocPhysical(size + alignment, { tilePool: true });
    array.map(tiles, { offset: alignment });
    expect(() => array.map(tiles)).toThrow(/already mapped/);
    tiles.dispose();
    expect(roundTrip(array)).toBe(true);
  });

  test("backs a mipmapped array", ({ context }) => {
    using mipmapped = context.createMipmappedArray({ width: 1024, height: 1024, format: "f32", deferredMapping: true });
    const { size } = mipmapped.memoryRequirements();
    expect(size).toBeGreaterThan((4 << 20) * 1.33);
    using tiles = context.allocPhysical(size, { tilePool: true });
    mipmapped.map(tiles);
    expect([0, 3, 10].every((index) => roundTrip(mipmapped.level(index)))).toBe(true);
    expect(() => mipmapped.level(1).memoryRequirements()).toThrow(/not its level/);
  });

  test("says what is wrong", ({ context }) => {
    using plain = context.createArray({ width: 4, height: 4, format: "f32" });
    using array = context.createArray({ width: 1920, height: 1080, format: "f32", deferredMapping: true });
    using small = context.allocPhysical(1, { tilePool: true });
    using ordinary = context.allocPhysical(16 << 20);
    expect(() => plain.memoryRequirements()).toThrow(/deferredMapping: true/);
    expect(() => array.map(small)).toThrow(/the array needs \d+ bytes/);
    expect(() => array.map(ordinary)).toThrow(/tilePool: true/);
  });
});

describe("textures and surfaces", () => {
  const SOURCE = `
    __global__ void sample(float* out, cudaTextureObject_t texture, float x, float y) { *out = tex2D<float>(texture, x, y); }
    __global__ void sampleLevel(float* out, cudaTextureObject_t texture, float level) { *out = tex2DLod<float>(texture, 0.5f, 0.5f, level); }
    __global__ void paint(cudaSurfaceObject_t surface) {
      surf2Dwrite(float(10 * threadIdx.y + threadIdx.x), surface, 4 * threadIdx.x, threadIdx.y);
    }`;

  test("a texture on one stream reads what a surface wrote on another", async ({ context }) => {
    using module = await context.compile(SOURCE);
    using stream = context.createStream();
    using out = context.alloc(4);
    using array = context.createArray({ width: 4, height: 2, format: "f32" });
    using surface = context.createSurface(array);
    module.kernel("paint").launch({ grid: 1, block: [4, 2], stream }, surface);
    const sample = (options, x, y) => {
      using texture = context.createTexture(array, options);
      module.kernel("sample").launch({ grid: 1, block: 1 }, out, texture, x, y);
      return download(out, "f32")[0];
    };
    expect(() => module.kernel("sample").launch({ grid: 1, block: 1 }, out, array, 0, 0)).toThrow(
      /argument 2.*createTexture/,
    );
    expect(sample(undefined, 2.5, 1.5)).toBe(12);
    expect(sample({ filter: "linear", addressMode: "clamp" }, 2, 1)).toBe(6.5);
    expect(sample({}, 99, 0.5)).toBe(3);
    expect(sample({ addressMode: "border", borderColor: [7, 0, 0, 0] }, 99, 0.5)).toBe(7);
    expect(sample({ addressMode: ["wrap", "clamp"] }, 1.375, 5)).toBe(11);
  });

  test("a texture keeps its array, scales integers and picks levels", async ({ context }) => {
    using module = await context.compile(SOURCE);
    using out = context.alloc(4);
    const mipmapped = context.createMipmappedArray({ width: 2, height: 2, format: "u8" });
    memcpy3D(mipmapped.level(0), new Uint8Array(4), { widthBytes: 2, height: 2 });
    memcpy3D(mipmapped.level(1), Uint8Array.of(255), { widthBytes: 1 });
    using texture = context.createTexture(mipmapped, { readMode: "normalizedFloat" });
    mipmapped.dispose();
    const at = (level) => {
      module.kernel("sampleLevel").launch({ grid: 1, block: 1 }, out, texture, level);
      return download(out, "f32")[0];
    };
    expect([at(0), at(1)]).toEqual([0, 1]);
  });

  test("refuses settings that the hardware would ignore or fault on", ({ context }) => {
    using array = context.createArray({ width: 4, height: 4, format: "u32", surface: false });
    expect(() => context.createTexture(array, { filter: "linear" })).toThrow(/gives floats.*Use an "f32" array/);
    expect(() => context.createTexture(array, { readMode: "normalizedFloat" })).toThrow(/8-bit and 16-bit/);
    expect(() => context.createTexture(array, { addressMode: "wrap", normalizedCoordinates: false })).toThrow(
      /need normalizedCoordinates/,
    );
    expect(() => context.createTexture(array, { addressMode: "repeat" })).toThrow(
      /"wrap", "clamp", "mirror", "border"/,
    );
    expect(() => context.createSurface(array)).toThrow(/surface: false/);
    expect(() => context.createTexture({})).toThrow(TypeError);
  });
});
