import * as cu from "cuda-sys/driver";
import { ask, attempt, make, openContext } from "../ask.js";
import { arrayOf, arrayResource, newArray, newTexture } from "../resources.js";

openContext();
const square = { Width: 4, Height: 4 };
const floats = newArray(square);
const devPtr = make(cu.cuMemAlloc, 4096);
const texture = (resource, fields) => attempt(cu.cuTexObjectCreate, resource, new cu.CUDA_TEXTURE_DESC(fields), null);
const resourceOf = (resType, res) => new cu.CUDA_RESOURCE_DESC({ resType, res });
const linear = (change) =>
  resourceOf(2, { linear: { devPtr, format: 0x20, numChannels: 1, sizeInBytes: 4096, ...change } });
const pitched = (change) =>
  resourceOf(3, {
    pitch2D: { devPtr, format: 0x20, numChannels: 1, width: 8, height: 8, pitchInBytes: 64, ...change },
  });
const mipmapped = resourceOf(1, {
  mipmap: { hMipmappedArray: make(cu.cuMipmappedArrayCreate, arrayOf({ ...square, Flags: 2 }), 2) },
});

for (const [name, resource] of Object.entries({
  "an array": arrayResource(floats),
  "an array made for surfaces": arrayResource(newArray({ ...square, Flags: 2 })),
  "a null array": arrayResource(null),
  "a mipmapped array": mipmapped,
  "linear memory": linear(),
  "misaligned linear memory": linear({ devPtr: devPtr + 4n, sizeInBytes: 16 }),
  "linear memory at null": linear({ devPtr: 0n }),
  "empty linear memory": linear({ sizeInBytes: 0 }),
  "more linear memory than there is": linear({ sizeInBytes: 8192 }),
  "linear memory of three channels": linear({ numChannels: 3 }),
  "pitched memory": pitched(),
  "a misaligned pitch": pitched({ pitchInBytes: 36 }),
  "rows wider than their pitch": pitched({ width: 17 }),
  "pitched memory of no rows": pitched({ height: 0 }),
  "resource type 9": resourceOf(9, {}),
})) {
  ask(`a texture over ${name}`, () => texture(resource));
  ask(`a surface over ${name}`, () => attempt(cu.cuSurfObjectCreate, resource));
}
for (const Format of [1, 3, 0x10, 0x20]) {
  for (const flags of [0, 1]) {
    ask(`linear filtering of format ${Format} with flags ${flags}`, () =>
      texture(arrayResource(newArray({ ...square, Format })), { filterMode: 1, flags }),
    );
  }
}
for (const fields of [
  { filterMode: 2 },
  { addressMode: [4, 0, 0] },
  { addressMode: [3, 2, 1], flags: 2 },
  { flags: 0x1000 },
]) {
  ask(`a texture with ${JSON.stringify(fields)}`, () => texture(arrayResource(floats), fields));
}
ask("a texture with no description", () => attempt(cu.cuTexObjectCreate, arrayResource(floats), null, null));
const handle = newTexture(floats);
ask("cuTexObjectGetResourceDesc names the array", () => {
  const resource = new cu.CUDA_RESOURCE_DESC();
  return [cu.cuTexObjectGetResourceDesc(resource, handle), resource.res.array.hArray === floats];
});
ask("cuTexObjectDestroy", () => cu.cuTexObjectDestroy(handle));
ask("cuTexObjectDestroy 0", () => cu.cuTexObjectDestroy(0n));
ask("cuSurfObjectDestroy 0", () => cu.cuSurfObjectDestroy(0n));
