import {
  CU_TRSF_NORMALIZED_COORDINATES,
  CU_TRSF_READ_AS_INTEGER,
  CUDA_RESOURCE_DESC,
  CUDA_TEXTURE_DESC,
  CUresourcetype,
  cuSurfObjectCreate,
  cuSurfObjectDestroy,
  cuTexObjectCreate,
  cuTexObjectDestroy,
} from "cuda-sys/driver";
import type { Context } from "../context/context.js";
import { AddressMode, FilterMode, ReadMode } from "../device/enums.js";
import { check } from "../device/errors.js";
import { NativeResource } from "../ordering/native-resource.js";
import { checkFlag, checkOptions } from "../values/checks.js";
import { describe } from "../values/describe.js";
import { CudaArray, MipmappedArray } from "./array.js";

export interface TextureOptions {
  /** The default is `"point"`. */
  filter?: FilterMode;
  /** One for all dimensions, or one for each. The default is `"clamp"`. */
  addressMode?: AddressMode | readonly AddressMode[];
  /** Coordinates from 0 to 1. The default is true for `"wrap"`, `"mirror"` and mipmaps, which need it. */
  normalizedCoordinates?: boolean;
  /** `"normalizedFloat"` reads 8-bit and 16-bit integers as floats up to 1. The default is `"elementType"`. */
  readMode?: ReadMode;
  /** What `"border"` reads outside the array. */
  borderColor?: readonly [number, number, number, number];
  /** How a mipmapped array's levels are blended. The default is `"point"`. */
  mipmapFilter?: FilterMode;
}

const DOING = "createTexture";

function describeTexture(array: CudaArray | MipmappedArray, options: TextureOptions | undefined): CUDA_TEXTURE_DESC {
  const given = checkOptions(DOING, options, [
    "filter",
    "addressMode",
    "normalizedCoordinates",
    "readMode",
    "borderColor",
    "mipmapFilter",
  ]);
  const {
    filter = "point",
    mipmapFilter = "point",
    addressMode = "clamp",
    readMode = "elementType",
    borderColor = [0, 0, 0, 0],
  } = given;
  const dimensions = array.shape.extent.length;
  if (Array.isArray(addressMode) && addressMode.length !== dimensions) {
    throw new RangeError(
      `${DOING}: addressMode has ${addressMode.length} entries, but the array has ${dimensions} dimensions.`,
    );
  }
  const modes = [0, 1, 2].map((i) =>
    AddressMode.parse(Array.isArray(addressMode) ? addressMode[i % dimensions] : addressMode),
  );
  const mipmapped = array instanceof MipmappedArray;
  const needsNormalized = mipmapped || modes.includes("wrap") || modes.includes("mirror");
  const normalized = checkFlag(`${DOING}: normalizedCoordinates`, given.normalizedCoordinates, needsNormalized);
  if (needsNormalized && !normalized)
    throw new TypeError(`${DOING}: "wrap", "mirror" and mipmaps need normalizedCoordinates.`);

  const { format } = array;
  const asFloat = ReadMode.parse(readMode) === "normalizedFloat";
  const canNormalize = /^[iu](8|16)$/.test(format);
  if (asFloat && !canNormalize)
    throw new TypeError(`${DOING}: "normalizedFloat" is for 8-bit and 16-bit integers, not ${format}.`);
  const asInteger = format[0] !== "f" && !asFloat;
  if (asInteger && (filter === "linear" || mipmapFilter === "linear")) {
    const fix = canNormalize ? 'needs { readMode: "normalizedFloat" }' : 'cannot have it. Use an "f32" array';
    throw new TypeError(`${DOING}: linear filtering gives floats, so a ${format} array ${fix}.`);
  }
  if (
    !Array.isArray(borderColor) ||
    borderColor.length !== 4 ||
    !borderColor.every((value) => typeof value === "number")
  ) {
    throw new TypeError(`${DOING}: borderColor must be four numbers, but got ${describe(borderColor)}.`);
  }
  return new CUDA_TEXTURE_DESC({
    addressMode: modes.map(AddressMode.toRaw),
    filterMode: FilterMode.toRaw(filter),
    mipmapFilterMode: FilterMode.toRaw(mipmapFilter),
    maxMipmapLevelClamp: mipmapped ? array.levels - 1 : 0,
    flags: (normalized ? CU_TRSF_NORMALIZED_COORDINATES : 0) | (asInteger ? CU_TRSF_READ_AS_INTEGER : 0),
    borderColor,
  });
}

function describeResource(array: CudaArray | MipmappedArray): CUDA_RESOURCE_DESC {
  return new CUDA_RESOURCE_DESC(
    array instanceof CudaArray
      ? { resType: CUresourcetype.CU_RESOURCE_TYPE_ARRAY, res: { array: { hArray: array.raw } } }
      : {
          resType: CUresourcetype.CU_RESOURCE_TYPE_MIPMAPPED_ARRAY,
          res: { mipmap: { hMipmappedArray: array.held.raw } },
        },
  );
}

/** A kernel's way into an array, passed as a 64-bit argument. It keeps the array alive. */
export abstract class ArrayAccessor extends NativeResource {}

/** Reads an array with filtering and edge handling: a `cudaTextureObject_t`. */
export class Texture extends ArrayAccessor {
  /** @internal */
  constructor(context: Context, array: CudaArray | MipmappedArray, options: TextureOptions | undefined) {
    if (!(array instanceof CudaArray || array instanceof MipmappedArray)) {
      throw new TypeError(
        `${DOING}: expected an array from createArray() or createMipmappedArray(), but got ${describe(array)}.`,
      );
    }
    const description = describeTexture(array, options);
    super({
      kind: "texture",
      context,
      accesses: array,
      create: (slot) =>
        check(
          cuTexObjectCreate(slot, describeResource(array), description, null),
          cuTexObjectCreate,
          "create a texture",
        ),
      destroy: cuTexObjectDestroy,
      destroyBlocks: false,
    });
  }
}

/** Reads and writes an array's texels: a `cudaSurfaceObject_t`. A launch that is given one counts as a write. */
export class Surface extends ArrayAccessor {
  /** @internal */
  constructor(context: Context, array: CudaArray) {
    if (!(array instanceof CudaArray)) {
      throw new TypeError(
        `createSurface: expected an array, or one level of a mipmapped array, but got ${describe(array)}.`,
      );
    }
    if (!array.shape.surface)
      throw new TypeError("createSurface: the array was made with { surface: false }, or is too large for one.");
    super({
      kind: "surface",
      context,
      accesses: array,
      readsCountAsWrites: true,
      create: (slot) =>
        check(cuSurfObjectCreate(slot, describeResource(array)), cuSurfObjectCreate, "create a surface"),
      destroy: cuSurfObjectDestroy,
      destroyBlocks: false,
    });
  }
}
