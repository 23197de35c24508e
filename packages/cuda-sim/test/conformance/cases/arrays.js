import * as cu from "cuda-sys/driver";
import { ask, askOfHopper, attempt, MiB, make, newStream, openContext } from "../ask.js";
import { arrayOf, newArray, newPhysical } from "../resources.js";

openContext();
const stream = newStream();
const shapeOf = ([Width, Height = 0, Depth = 0, Flags = 0]) => ({ Width, Height, Depth, Flags });
const [layered, cubemap, gather, deferred] = [1, 4, 8, 128];

for (const shape of [
  [0],
  [1],
  [131072],
  [131073],
  [131072, 1],
  [131073, 1],
  [1, 65536],
  [1, 65537],
  [4, 0, 4],
  [4, 4, 4],
  [16385, 1, 1],
  [1, 1, 16385],
  [1, 1, 32769],
  [4, 0, 4, layered],
  [4, 4, 0, layered],
  [4, 4, 2049, layered],
  [4, 4, 6, cubemap],
  [4, 4, 5, cubemap],
  [4, 8, 6, cubemap],
  [4, 4, 12, cubemap],
  [4, 4, 12, cubemap | layered],
  [4, 4, 0, gather],
  [4, 4, 4, gather],
  [4, 4, 0, 2],
  [4, 4, 0, 0x10000],
]) {
  askOfHopper(`cuArray3DCreate ${shape}`, () => attempt(cu.cuArray3DCreate, arrayOf(shapeOf(shape))));
}
for (const NumChannels of [0, 2, 3, 4, 5])
  ask(`${NumChannels} channels`, () => attempt(cu.cuArray3DCreate, arrayOf({ Width: 4, NumChannels })));
for (const Format of [0, 1, 4, 0x10])
  ask(`format ${Format}`, () => attempt(cu.cuArray3DCreate, arrayOf({ Width: 4, Format })));
ask("cuArrayDestroy null", () => cu.cuArrayDestroy(null));
ask("cuArrayGetDescriptor of a volume", () =>
  cu.cuArrayGetDescriptor(new cu.CUDA_ARRAY_DESCRIPTOR(), newArray(shapeOf([2, 2, 2]))),
);

function requirementsOf(query, array, device = 0) {
  const requirements = new cu.CUDA_ARRAY_MEMORY_REQUIREMENTS();
  return [query(requirements, array, device), requirements.size, requirements.alignment];
}
function askRequirements([Width, Height = 0, Depth = 0, flags = 0], Format = 0x20, NumChannels = 1, levels = 0) {
  const description = arrayOf({ Width, Height, Depth, Flags: flags | deferred, Format, NumChannels });
  askOfHopper(
    `requirements of ${[Width, Height, Depth, flags]}, format ${Format} x ${NumChannels}, ${levels} levels`,
    () =>
      levels
        ? requirementsOf(cu.cuMipmappedArrayGetMemoryRequirements, make(cu.cuMipmappedArrayCreate, description, levels))
        : requirementsOf(cu.cuArrayGetMemoryRequirements, make(cu.cuArray3DCreate, description)),
  );
}
for (const shape of [
  [1],
  [100000],
  [64, 64],
  [1000, 1000],
  [1920, 1080],
  [17, 60000],
  [64, 64, 64],
  [100, 100, 100],
  [300, 200, 5],
  [500, 500, 3, layered],
  [5000, 0, 70, layered],
  [100, 100, 6, cubemap],
]) {
  askRequirements(shape);
}
for (const height of [1, 8, 9, 11, 12, 17, 24, 33, 48, 65, 85, 86, 96, 129, 200, 257]) askRequirements([16384, height]);
for (const depth of [1, 2, 3, 5, 9, 17, 33, 65]) askRequirements([2048, 8, depth]);
for (const height of [1, 9, 33, 129]) for (const depth of [1, 2, 33]) askRequirements([2048, height, depth]);
for (const [format, channels] of [
  [1, 1],
  [1, 4],
  [0x10, 1],
  [0x20, 4],
])
  askRequirements([1000, 1000], format, channels);
for (const [shape, levels] of [
  [[1024, 1024], 11],
  [[1024, 1024], 1],
  [[1920, 1080], 2],
  [[1920, 1080], 11],
  [[16384, 200], 4],
  [[30000], 15],
  [[128, 128, 128], 8],
  [[300, 300, 7, layered], 9],
]) {
  askRequirements(shape, 0x20, 1, levels);
}
ask("requirements without deferred mapping", () =>
  requirementsOf(cu.cuArrayGetMemoryRequirements, newArray(shapeOf([4, 4]))),
);
ask("requirements on device 99", () =>
  requirementsOf(cu.cuArrayGetMemoryRequirements, newArray(shapeOf([4, 4, 0, deferred])), 99),
);

for (const levels of [0, 3, 99]) {
  ask(`the levels of a 20 x 6 array asked to have ${levels}`, () => {
    const mipmapped = make(cu.cuMipmappedArrayCreate, arrayOf(shapeOf([20, 6])), levels);
    const [level, description, sizes] = [new BigUint64Array(1), arrayOf(), []];
    while (sizes.length < 9 && cu.cuMipmappedArrayGetLevel(level, mipmapped, sizes.length) === 0) {
      cu.cuArray3DGetDescriptor(description, level[0]);
      sizes.push(`${description.Width}x${description.Height}x${description.Depth}`);
    }
    return [cu.cuMipmappedArrayDestroy(mipmapped), ...sizes];
  });
}
const mipmapped = make(cu.cuMipmappedArrayCreate, arrayOf(shapeOf([8, 8])), 2);
ask("a level past the last", () => attempt(cu.cuMipmappedArrayGetLevel, mipmapped, 2));
ask("cuArrayDestroy of a level", () => cu.cuArrayDestroy(make(cu.cuMipmappedArrayGetLevel, mipmapped, 1)));

const values = Float32Array.from({ length: 64 }, (_, index) => index);
const upload = (dstArray, change) =>
  cu.cuMemcpy2D(
    new cu.CUDA_MEMCPY2D({
      srcMemoryType: 1,
      srcHost: values,
      srcPitch: 32,
      dstMemoryType: 3,
      dstArray,
      WidthInBytes: 16,
      Height: 4,
      ...change,
    }),
  );
function corner(srcArray) {
  const dstHost = new Float32Array(4);
  const copy = {
    srcMemoryType: 3,
    srcArray,
    srcXInBytes: 4,
    srcY: 2,
    dstMemoryType: 1,
    dstHost,
    dstPitch: 8,
    WidthInBytes: 8,
    Height: 2,
  };
  return [cu.cuMemcpy2D(new cu.CUDA_MEMCPY2D(copy)), ...dstHost];
}
const square = newArray(shapeOf([4, 4]));
ask("a round trip through an array", () => upload(square) || corner(square));
ask("a copy wider than the array", () => upload(square, { WidthInBytes: 20 }));
ask("a copy taller than the array", () => upload(square, { dstY: 1 }));
ask("a copy of part of an element", () => upload(square, { WidthInBytes: 6 }));
ask("a copy to the middle of an element", () => upload(square, { dstXInBytes: 2, WidthInBytes: 4 }));
ask("a copy to a null array", () => upload(null));
const line = newArray(shapeOf([8]));
ask("cuMemcpyHtoA and back", () => {
  const back = new Float32Array(2);
  return [cu.cuMemcpyHtoA(line, 4, values, 28) || cu.cuMemcpyAtoH(back, line, 12, 8), ...back];
});
ask("cuMemcpyHtoA past the end", () => cu.cuMemcpyHtoA(line, 8, values, 28));

const tiles = newPhysical(2 * MiB, { allocFlags: { usage: 1 } });
const target = newArray(shapeOf([4, 4, 0, deferred]));
function map(change) {
  const info = {
    resource: { array: target },
    memOperationType: 1,
    memHandle: { memHandle: tiles },
    deviceBitMask: 1,
    ...change,
  };
  return cu.cuMemMapArrayAsync(new cu.CUarrayMapInfo(info), 1, stream) || cu.cuStreamSynchronize(stream);
}
ask("mapping an array that is not deferred", () => map({ resource: { array: square } }));
ask("mapping memory that is no tile pool", () => map({ memHandle: { memHandle: newPhysical(2 * MiB) } }));
ask("mapping with no device", () => map({ deviceBitMask: 0 }));
ask("mapping with flags", () => map({ flags: 1 }));
ask("mapping", () => map({ offset: 65536 }));
ask("a round trip through the mapped array", () => upload(target) || corner(target));
ask("another array on the same tiles holds the same", () => {
  const alias = newArray(shapeOf([4, 4, 0, deferred]));
  return map({ resource: { array: alias }, offset: 65536 }) || corner(alias);
});
ask("unmapping", () => map({ memOperationType: 2, memHandle: { memHandle: 0n } }));
ask("mapping at a misaligned offset", () => map({ offset: 4096 }));
ask("mapping past the end of the tiles", () => map({ offset: 2 * MiB }));
