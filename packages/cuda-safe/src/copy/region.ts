// One side of a 2D or 3D copy, checked against the box that is copied.

import type { MemoryOperand } from "../memory/memory-like.js";
import { CudaArray } from "../texture/array.js";
import type { ArrayHandle } from "../texture/array-handle.js";
import { type BoxLayout, checkBox, checkOrigin } from "../values/box.js";
import { checkOptions } from "../values/checks.js";
import { HostBytes, type HostData } from "../values/host-bytes.js";
import { checkSide, findSide, type Side, throughView } from "./memcpy.js";

/** A place in an array, in texels, or in linear memory, where `x` and `pitch` count bytes. */
export interface Region {
  data: CudaArray | MemoryOperand | HostData;
  /** From one row to the next. The default is the width of the copy. */
  pitch?: number;
  /** The rows from one slice to the next. The default is `y` plus the height of the copy. */
  height?: number;
  x?: number;
  y?: number;
  z?: number;
}

/** @internal */
export interface Box {
  widthBytes: number;
  height: number;
  depth: number;
}

/** @internal */
export interface LinearPlace extends BoxLayout {
  side: Side;
  /** Whether the caller gave an array, which for a view is not what `side` is. */
  isArray?: boolean;
}

/** @internal */
export interface ArrayPlace {
  array: CudaArray;
  xBytes: number;
  y: number;
  z: number;
}

/** @internal */
export type Place = LinearPlace | ArrayPlace;

function arrayPlace(what: string, array: CudaArray, [x, y, z]: number[], box: Box): ArrayPlace {
  const { width, height, depth, texelBytes } = array;
  const texels = box.widthBytes / texelBytes;
  if (!Number.isInteger(texels))
    throw new RangeError(`${what} has texels of ${texelBytes} bytes, but the width is ${box.widthBytes} bytes.`);
  if (x + texels > width || y + box.height > height || z + box.depth > depth) {
    throw new RangeError(
      `${what} is ${width} × ${height} × ${depth} texels, too small for ${texels} × ${box.height} × ${box.depth} at (${x}, ${y}, ${z}).`,
    );
  }
  return { array, xBytes: x * texelBytes, y, z };
}

/** @internal */
export function findPlace(doing: string, role: string, value: unknown, box: Box, takesNow = false): Place {
  const what = `${doing}: the ${role}`;
  const plain = typeof value === "object" && value !== null && !(Symbol.toStringTag in value) && "data" in value;
  const region = plain
    ? checkOptions(what, value as Region, ["data", "pitch", "height", "x", "y", "z"])
    : { data: value };
  const { data, pitch, height, x, y, z } = region as Region;
  if (data instanceof CudaArray) {
    if (pitch !== undefined || height !== undefined)
      throw new TypeError(`${what} is an array, which takes no pitch or height.`);
    return arrayPlace(what, data, checkOrigin(what, { x, y, z }), box);
  }
  const given = findSide(doing, role, data);
  const side = throughView(given, takesNow);
  const layout = checkBox(what, { pitch, height, x, y, z }, { ...box, width: box.widthBytes }, side.byteLength);
  return { side, isArray: given instanceof HostBytes, ...layout };
}

/** @internal Checks that a place may be used now, and gives its handle unless it is ordinary memory. */
export function livePlace(doing: string, place: Place, writes: boolean) {
  if ("array" in place) {
    const handle: ArrayHandle = place.array.live(doing);
    handle.checkUsable(doing, handle.driver, writes);
    return handle;
  }
  checkSide(doing, place.side, writes);
  return place.side instanceof HostBytes ? undefined : place.side.held;
}
