import * as cu from "cuda-sys/driver";
import { expect, test } from "vitest";
import { check, evaluate, result, sequence } from "./kernels/device.js";

const { CU_AD_FORMAT_FLOAT: float, CU_AD_FORMAT_UNSIGNED_INT8: u8, CU_AD_FORMAT_SIGNED_INT16: i16 } = cu.CUarray_format;
const { CU_TR_FILTER_MODE_LINEAR: linear } = cu.CUfilter_mode;
const { CU_TRSF_NORMALIZED_COORDINATES: normalized, CU_TRSF_READ_AS_INTEGER: asInteger } = cu;
const modes = cu.CUaddress_mode;

type Description = ConstructorParameters<typeof cu.CUDA_TEXTURE_DESC>[0];
type Resource = ConstructorParameters<typeof cu.CUDA_RESOURCE_DESC>[0];

function fill(dstArray: bigint, data: ArrayBufferView, Height: number, Depth = 1): void {
  const { CU_MEMORYTYPE_HOST: srcMemoryType, CU_MEMORYTYPE_ARRAY: dstMemoryType } = cu.CUmemorytype;
  const WidthInBytes = data.byteLength / Height / Depth;
  const source = { srcMemoryType, srcHost: data, srcPitch: WidthInBytes, srcHeight: Height };
  check(cu.cuMemcpy3D(new cu.CUDA_MEMCPY3D({ ...source, dstMemoryType, dstArray, WidthInBytes, Height, Depth })));
}

function array(
  data: ArrayBufferView,
  [Width, Height = 0, Depth = 0]: number[],
  Format = float,
  NumChannels = 1,
): Resource {
  const Flags = cu.CUDA_ARRAY3D_SURFACE_LDST;
  const descriptor = new cu.CUDA_ARRAY3D_DESCRIPTOR({ Width, Height, Depth, Format, NumChannels, Flags });
  const hArray = result((handle) => cu.cuArray3DCreate(handle, descriptor));
  fill(hArray, data, Height || 1, Depth || 1);
  return { resType: cu.CUresourcetype.CU_RESOURCE_TYPE_ARRAY, res: { array: { hArray } } };
}

/** The handle of a new texture, as a C++ literal. */
function texture(resource: Resource, description: Description = {}): string {
  const [what, how] = [new cu.CUDA_RESOURCE_DESC(resource), new cu.CUDA_TEXTURE_DESC(description)];
  return `handle(${result((handle) => cu.cuTexObjectCreate(handle, what, how, null))})`;
}

// Adding the thread's index, which is 0, keeps the compiler from treating a handle as a constant.
const declarations = "__device__ unsigned long long handle(unsigned long long value) { return value + threadIdx.x; }";
const read = (...expressions: string[]) => evaluate(expressions, { declarations }).flat();

// Texel (x, y) holds 10 y + x + 1.
const image = () => array(Float32Array.of(1, 2, 3, 4, 11, 12, 13, 14), [4, 2]);

test("point and linear filters", () => {
  const addressMode = sequence(3, () => modes.CU_TR_ADDRESS_MODE_CLAMP);
  const [point, smooth] = [texture(image(), { addressMode }), texture(image(), { addressMode, filterMode: linear })];
  const at = (handle: string, place: string) => `tex2D<float>(${handle}, ${place})`;
  expect(read(at(point, "2.9f, 1"), at(point, "-5, 9"))).toEqual([13, 11]);
  const places = ["1.5f, 0.5f", "1.75f, 1", "0, 0", "9, 1.25f", "0.6f, 0.5f"];
  expect(read(...places.map((place) => at(smooth, place)))).toEqual([2, 7.25, 1, 11.5, 1 + 26 / 256]);
});

test("address modes, with normalized coordinates and without", () => {
  const names = ["WRAP", "CLAMP", "MIRROR", "BORDER"] as const;
  const expressions = names.flatMap((name) => {
    const description = {
      addressMode: sequence(3, () => modes[`CU_TR_ADDRESS_MODE_${name}`]),
      borderColor: [7, 0, 0, 0],
    };
    const [scaled, plain] = [texture(image(), { ...description, flags: normalized }), texture(image(), description)];
    return [
      `tex2D<float>(${scaled}, 1.375f, 0.25f)`,
      `tex2D<float>(${scaled}, -0.125f, 0.25f)`,
      `tex2D<float>(${plain}, 5, 0)`,
    ];
  });
  expect(read(...expressions)).toEqual([2, 4, 4, 4, 1, 4, 3, 1, 4, 7, 7, 7]);
});

test("integers are read as they are, or as fractions", () => {
  const color = array(Uint8Array.of(255, 51, 0, 102), [1, 1], u8, 4);
  const signed = array(Int16Array.of(-32768, -7), [2], i16);
  const halves = array(Uint16Array.of(0x3e00), [1], cu.CUarray_format.CU_AD_FORMAT_HALF);
  expect(
    read(
      `tex2D<uchar4>(${texture(color, { flags: asInteger })}, 0, 0).w`,
      `tex2D<float4>(${texture(color)}, 0, 0).y`,
      `tex1D<short>(${texture(signed, { flags: asInteger })}, 1)`,
      `tex1D<float>(${texture(signed)}, 0)`,
      `tex1D<float>(${texture(halves)}, 0)`,
    ),
  ).toEqual([102, Math.fround(0.2), -7, -1, 1.5]);
});

test("three dimensions, and linear memory", () => {
  const cube = texture(array(Float32Array.of(0, 1, 2, 3, 4, 5, 6, 7), [2, 2, 2]), { filterMode: linear });
  const devPtr = result((address) => cu.cuMemAlloc(address, 12));
  check(cu.cuMemcpyHtoD(devPtr, Float32Array.of(5, 6, 7), 12));
  const res = { linear: { devPtr, format: float, numChannels: 1, sizeInBytes: 12 } };
  const line = texture({ resType: cu.CUresourcetype.CU_RESOURCE_TYPE_LINEAR, res });
  const fetches = [2, 3].map((index) => `tex1Dfetch<float>(${line}, ${index})`);
  expect(read(`tex3D<float>(${cube}, 1, 1.5f, 1)`, ...fetches)).toEqual([4.5, 7, 0]);
});

test("mipmap levels are chosen and blended", () => {
  const descriptor = new cu.CUDA_ARRAY3D_DESCRIPTOR({ Width: 4, Height: 4, Format: float, NumChannels: 1 });
  const hMipmappedArray = result((handle) => cu.cuMipmappedArrayCreate(handle, descriptor, 3));
  for (const level of [0, 1, 2]) {
    const part = result((handle) => cu.cuMipmappedArrayGetLevel(handle, hMipmappedArray, level));
    fill(part, new Float32Array(16 >> (2 * level)).fill(8 * level), 4 >> level);
  }
  const resource = {
    resType: cu.CUresourcetype.CU_RESOURCE_TYPE_MIPMAPPED_ARRAY,
    res: { mipmap: { hMipmappedArray } },
  };
  const description = { flags: normalized, maxMipmapLevelClamp: 2 };
  const nearest = texture(resource, description);
  const blended = texture(resource, { ...description, mipmapFilterMode: linear, filterMode: linear });
  const at = (handle: string, level: number) => `tex2DLod<float>(${handle}, 0.5f, 0.5f, ${level})`;
  expect(read(at(nearest, 1), at(nearest, 9), at(blended, 1.5))).toEqual([8, 16, 12]);
});

test("surfaces count x in bytes, and keep to their boundary mode", () => {
  const resource = image();
  const surface = `handle(${result((handle) => cu.cuSurfObjectCreate(handle, new cu.CUDA_RESOURCE_DESC(resource)))})`;
  expect(
    read(
      `surf2Dread<float>(${surface}, 8, 1)`,
      `surf2Dread<float>(${surface}, 400, 0, cudaBoundaryModeClamp)`,
      `surf2Dread<float>(${surface}, 0, 2, cudaBoundaryModeZero)`,
      `surf2Dwrite(99.f, ${surface}, 4, 1), surf2Dwrite(5.f, ${surface}, 16, 0, cudaBoundaryModeZero), 0`,
    ),
  ).toEqual([13, 4, 0, 0]);
  const written = texture(resource);
  expect(read(`tex2D<float>(${written}, 1, 1)`, `tex2D<float>(${written}, 0, 1)`)).toEqual([99, 11]);
});
