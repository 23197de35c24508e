// Blurs a PNG through a texture, whose hardware does the edge handling and most of the arithmetic.
// Usage: 06-image-filter.js [input.png [output.png]]
import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Context, compile, copy2D, DeviceBuffer } from "cuda-memory";
import { PNG } from "pngjs";

const scratchFile = (name: string) => join(mkdtempSync(join(tmpdir(), "image-filter-")), name);

function drawSample(): string {
  const image = new PNG({ width: 320, height: 200 });
  for (let i = 0; i < image.width * image.height; i++) {
    const [x, y] = [i % image.width, Math.floor(i / image.width)];
    image.data.set([(x ^ y) & 8 ? 255 : 0, y, x % 256, 255], 4 * i);
  }
  const path = scratchFile("sample.png");
  writeFileSync(path, PNG.sync.write(image));
  return path;
}

const [inputPath = drawSample(), outputPath = scratchFile("blurred.png")] = process.argv.slice(2);
const { width, height, data: pixels } = PNG.sync.read(readFileSync(inputPath));

// A fetch at a pixel's corner averages the four pixels around it, so four fetches make a 3 × 3 Gaussian blur.
using module = await compile(`
  __global__ void blur(cudaTextureObject_t image, int width, int height, uchar4* blurred) {
    int x = blockIdx.x * blockDim.x + threadIdx.x;
    int y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    float4 sum = make_float4(0, 0, 0, 0);
    for (int corner = 0; corner < 4; corner++) {
      float4 texel = tex2D<float4>(image, x + corner % 2, y + corner / 2);
      sum = make_float4(sum.x + texel.x, sum.y + texel.y, sum.z + texel.z, sum.w + texel.w);
    }
    auto byte = [](float channel) { return (unsigned char)rintf(channel * 255 / 4); };
    blurred[y * width + x] = make_uchar4(byte(sum.x), byte(sum.y), byte(sum.z), byte(sum.w));
  }`);

const context = Context.default();
using array = context.createArray({ width, height, format: "u8", channels: 4 });
await copy2D(array, pixels, { width, height });
using texture = context.createTexture(array, { filter: "linear", addressMode: "clamp", readMode: "normalizedFloat" });
using blurred = DeviceBuffer.allocUnsafe("u8", pixels.length);
module.kernel("blur").launch({ threads: [width, height] }, texture, width, height, blurred);

const output = new PNG({ width, height });
await blurred.read(output.data);
writeFileSync(outputPath, PNG.sync.write(output));

const clamp = (value: number, size: number) => Math.min(Math.max(value, 0), size - 1);
output.data.forEach((actual, i) => {
  const [x, y] = [(i >> 2) % width, Math.floor((i >> 2) / width)];
  const at = (dx: number, dy: number) => pixels[4 * (clamp(y + dy, height) * width + clamp(x + dx, width)) + (i % 4)];
  const row = (dy: number) => at(-1, dy) + 2 * at(0, dy) + at(1, dy);
  if (Math.abs(actual - (row(-1) + 2 * row(0) + row(1)) / 16) > 1) assert.fail(`Pixel (${x}, ${y}) is not the CPU's.`);
});
console.log(`OK: blurred ${inputPath} (${width} × ${height}) into ${outputPath}`);
