import {
  CUarray_format,
  CUDA_ARRAY3D_DEFERRED_MAPPING,
  CUDA_ARRAY3D_DESCRIPTOR,
  CUDA_ARRAY3D_SURFACE_LDST,
} from "cuda-sys/driver";
import { type CheckedEnum, checkedEnum } from "./checked-enum.js";
import type { Device } from "./device.js";
import type { DeviceAttribute } from "./enums.js";
import { checkFlag, checkInteger } from "./values/checks.js";
import { describe } from "./values/describe.js";
import { elementSize } from "./values/element-type.js";

const formats = {
  u8: CUarray_format.CU_AD_FORMAT_UNSIGNED_INT8,
  u16: CUarray_format.CU_AD_FORMAT_UNSIGNED_INT16,
  u32: CUarray_format.CU_AD_FORMAT_UNSIGNED_INT32,
  i8: CUarray_format.CU_AD_FORMAT_SIGNED_INT8,
  i16: CUarray_format.CU_AD_FORMAT_SIGNED_INT16,
  i32: CUarray_format.CU_AD_FORMAT_SIGNED_INT32,
  f16: CUarray_format.CU_AD_FORMAT_HALF,
  f32: CUarray_format.CU_AD_FORMAT_FLOAT,
};

/** The type of each channel of a texel. */
export type ArrayFormat = keyof typeof formats;
export const ArrayFormat: CheckedEnum<ArrayFormat> = checkedEnum("ArrayFormat", formats, "");

export interface ArrayOptions {
  width: number;
  /** Leave it out for a 1D array. */
  height?: number;
  /** Leave it out for a 1D or 2D array. */
  depth?: number;
  format: ArrayFormat;
  /** The default is 1. */
  channels?: 1 | 2 | 4;
  /** Leaves the array without memory until `map`. */
  deferredMapping?: boolean;
  /** Whether `createSurface` may be used. The default is true, unless the array is too large for a surface. */
  surface?: boolean;
}

/** @internal */
export const ARRAY_OPTIONS = ["width", "height", "depth", "format", "channels", "deferredMapping", "surface"];

/** @internal */
export interface ArrayShape {
  /** One to three sizes. */
  extent: number[];
  format: ArrayFormat;
  channels: number;
  deferred: boolean;
  surface: boolean;
}

function limits(device: Device, kind: "Texture" | "Surface", dimensions: number, mipmapped: boolean): number[] {
  const infix = kind === "Texture" && mipmapped && dimensions < 3 ? "Mipmapped" : "";
  const sides = ["Width", "Height", "Depth"].slice(0, dimensions);
  return sides.map((side) => device.constant(`maximum${kind}${dimensions}d${infix}${side}` as DeviceAttribute));
}

/** @internal */
export function parseShape(
  doing: string,
  device: Device,
  options: Partial<ArrayOptions>,
  mipmapped: boolean,
): ArrayShape {
  const { width, height, depth, format, channels = 1, deferredMapping, surface } = options;
  // As in C, a height or depth of 0 leaves that dimension out.
  const absent = (size: unknown) => size === undefined || size === 0;
  if (absent(height) && !absent(depth)) throw new TypeError(`${doing}: an array with a depth needs a height too.`);
  const sizes = [width, height, depth].slice(0, absent(height) ? 1 : absent(depth) ? 2 : 3);
  const fits = (most: number[]) => sizes.every((size, i) => Number(size) <= most[i]);
  const surfaceLimits = limits(device, "Surface", sizes.length, mipmapped);
  const isSurface = checkFlag(`${doing}: surface`, surface, fits(surfaceLimits));
  const most = limits(device, "Texture", sizes.length, mipmapped).map((limit, i) =>
    isSurface ? Math.min(limit, surfaceLimits[i]) : limit,
  );
  if (channels !== 1 && channels !== 2 && channels !== 4) {
    throw new RangeError(`${doing}: channels must be 1, 2 or 4, but got ${describe(channels)}.`);
  }
  return {
    extent: sizes.map((size, i) => checkInteger(`${doing}: ${ARRAY_OPTIONS[i]}`, size, 1, most[i])),
    format: ArrayFormat.parse(format),
    channels,
    deferred: checkFlag(`${doing}: deferredMapping`, deferredMapping, false),
    surface: isSurface,
  };
}

/** @internal */
export function levelShape(shape: ArrayShape, level: number): ArrayShape {
  return { ...shape, extent: shape.extent.map((size) => Math.max(1, size >> level)) };
}

/** @internal The bytes of its texels. The driver may take more. */
export function shapeBytes({ extent, format, channels }: ArrayShape): number {
  return extent.reduce((product, size) => product * size, elementSize(format) * channels);
}

/** @internal */
export function descriptorOf({ extent, format, channels, deferred, surface }: ArrayShape): CUDA_ARRAY3D_DESCRIPTOR {
  const [Width, Height = 0, Depth = 0] = extent;
  const Flags = (deferred ? CUDA_ARRAY3D_DEFERRED_MAPPING : 0) | (surface ? CUDA_ARRAY3D_SURFACE_LDST : 0);
  return new CUDA_ARRAY3D_DESCRIPTOR({
    Width,
    Height,
    Depth,
    Format: ArrayFormat.toRaw(format),
    NumChannels: channels,
    Flags,
  });
}
