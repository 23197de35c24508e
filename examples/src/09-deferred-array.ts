// Arrays made without memory: ask what each needs, then place them side by side in one physical allocation.
import assert from "node:assert/strict";
import { Context, copy2D } from "cuda-memory";

const context = Context.default();
using frame = context.createArray({ width: 1920, height: 1080, format: "f32", deferredMapping: true });
using thumbnail = context.createArray({ width: 160, height: 90, format: "f32", deferredMapping: true });

const [first, second] = [frame.memoryRequirements(), thumbnail.memoryRequirements()];
console.log("The frame needs", first, "and the thumbnail", second);
const offset = Math.ceil(first.size / second.alignment) * second.alignment;

using tiles = context.allocPhysical(offset + second.size, { tilePool: true });
frame.map(tiles);
thumbnail.map(tiles, { offset });

// Both are written before either is read, which would show if they overlapped.
const arrays = [frame, thumbnail];
const sent = arrays.map(({ width, height }) => Float32Array.from({ length: width * height }, (_, i) => i + width));
await Promise.all(arrays.map((array, i) => copy2D(array, sent[i], { width: array.width, height: array.height })));
for (const [i, array] of arrays.entries()) {
  const received = new Float32Array(sent[i].length);
  await copy2D(received, array, { width: array.width, height: array.height });
  assert.deepEqual(received, sent[i]);
}
console.log(`OK: two arrays share ${tiles.byteLength} bytes, and each kept its texels`);
