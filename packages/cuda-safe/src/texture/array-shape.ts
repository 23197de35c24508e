import {
  CUarray_format,
  CUDA_ARRAY3D_DEFERRED_MAPPING,
  CUDA_ARRAY3D_DESCRIPTOR,
  CUDA_ARRAY3D_SURFACE_LDST,
} from "cuda-sys/driver";
import type { Device } from "../device/device.js";
import type { DeviceAttribute } from "../device/enums.js";
import { type CheckedEnum, checkedEnum } from "../values/checked-enum.js";
import { checkFlag, checkInteger } from "../values/checks.js";
import { describe } from "../values/describe.js";
import { elementSize } from "../values/element-type.js";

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

/** The largest size of each side, from the device's attributes that are named `maximum<kind><side><suffix>`. */
function limits(device: Device, dimensions: number, kind: string, suffix = ""): number[] {
  const sides = ["Width", "Height", "Depth"].slice(0, dimensions);
  return sides.map((side) => device.constant(`maximum${kind}${side}${suffix}` as DeviceAttribute));
}

/** An array must fit one of these. A volume may trade width and height for depth, where the device has such limits. */
function textureLimits(device: Device, dimensions: number, mipmapped: boolean): number[][] {
  if (dimensions < 3) return [limits(device, dimensions, `Texture${dimensions}d${mipmapped ? "Mipmapped" : ""}`)];
  return ["", "Alternate"].map((suffix) => limits(device, 3, "Texture3d", suffix)).filter(([width]) => width > 0);
}

function fits(extent: number[], most: number[]): boolean {
  return extent.every((size, i) => size <= most[i]);
}

function checkExtent(doing: string, sizes: unknown[], choices: number[][]): number[] {
  const extent = sizes.map((size, i) =>
    checkInteger(`${doing}: ${ARRAY_OPTIONS[i]}`, size, 1, Math.max(...choices.map((most) => most[i]))),
  );
  if (choices.some((most) => fits(extent, most))) return extent;
  const allowed = choices.map((most) => most.join(" × ")).join(" or ");
  throw new RangeError(`${doing}: the array must fit within ${allowed}, but is ${extent.join(" × ")}.`);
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
  const extent = checkExtent(doing, sizes, textureLimits(device, sizes.length, mipmapped));
  const surfaceLimits = limits(device, sizes.length, `Surface${sizes.length}d`);
  const isSurface = checkFlag(`${doing}: surface`, surface, fits(extent, surfaceLimits));
  if (isSurface && !fits(extent, surfaceLimits)) {
    throw new RangeError(
      `${doing}: a surface must fit within ${surfaceLimits.join(" × ")}, but the array is ${extent.join(" × ")}. ` +
        "Leave out { surface: true } to use it through textures only.",
    );
  }
  if (channels !== 1 && channels !== 2 && channels !== 4) {
    throw new RangeError(`${doing}: channels must be 1, 2 or 4, but got ${describe(channels)}.`);
  }
  return {
    extent,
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
