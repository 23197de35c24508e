import {
  CudaArray,
  type ElementType,
  elementSize,
  type Memcpy3DOptions,
  memcpy3D,
  memcpy3DAsync,
  type Region,
  type TransferOptions,
} from "cuda-safe";
import { checkBox, checkInteger, checkOptions, rejectInsteadOfThrow, resolveBuffer } from "cuda-safe/extension";
import { PitchedBuffer } from "./device-buffer.js";
import {
  type CheckedOperand,
  type CopyArgument,
  type CopyOperand,
  checkOperand,
  matchTypes,
  type SameElements,
  type SameInGenericCode,
} from "./operand.js";

/** What a pitched copy reads or writes. */
export type SideData = CopyArgument | CudaArray;

/** What can be copied to `Data`. A `CudaArray`'s format is checked only at run time. */
export type SourceDataFor<Data extends SideData> =
  CudaArray | (Data extends CudaArray ? CopyArgument : SameElements<Data>) | SameInGenericCode<Data>;

/** A place in linear data, counted in its elements, or in a `CudaArray`, counted in its texels. */
export interface Placed2D<Data = SideData> {
  data: Data;
  /** The elements from one row to the next. The default is a pitched buffer's own, or else the length of a copied row. */
  pitch?: number;
  x?: number;
  y?: number;
}

export interface Placed3D<Data = SideData> extends Placed2D<Data> {
  /** The rows from one slice to the next. The default is `y` plus the height of the copy. */
  height?: number;
  z?: number;
}

export type Side2D<Data = SideData> = Placed2D<Data> | Data;
export type Side3D<Data = SideData> = Placed3D<Data> | Data;

/** An omitted size reaches to the edge of a `CudaArray`, or in 2D of a pitched buffer. */
export interface Copy2DOptions extends TransferOptions {
  /** In texels if a side is a `CudaArray`, and otherwise in elements. */
  width?: number;
  height?: number;
}

export interface Copy3DOptions extends Copy2DOptions {
  depth?: number;
}

const PLACE = { copy2D: ["data", "pitch", "x", "y"], copy3D: ["data", "pitch", "x", "y", "z", "height"] };
const SIZE = {
  copy2D: ["width", "height", "stream", "context", "signal"],
  copy3D: ["width", "height", "depth", "stream", "context", "signal"],
};

type Operation = keyof typeof PLACE;

type Place = Placed3D<CopyOperand | CudaArray>;

function placeOf(doing: Operation, role: string, side: Side3D): Place {
  const placed = typeof side === "object" && side !== null && !(Symbol.toStringTag in side) && "data" in side;
  const place = (
    placed ? { ...checkOptions(`${doing}: the ${role}`, side, PLACE[doing]) } : { data: side }
  ) as Placed3D;
  return { ...place, data: resolveBuffer(place.data) };
}

const START = { width: "x", height: "y", depth: "z" } as const;
type Axis = keyof typeof START;

/** The default size along an axis. A `CudaArray` takes precedence, since sizes then count its texels. */
function remaining(doing: Operation, axis: Axis, places: Place[]): number {
  const shaped =
    places.find(({ data }) => data instanceof CudaArray) ??
    places.find(({ data }) => doing === "copy2D" && data instanceof PitchedBuffer);
  if (!shaped) throw new TypeError(`${doing}: pass { ${axis} }, since neither side has a shape to take it from.`);
  const extent = (shaped.data as CudaArray)[axis];
  return extent - checkInteger(`${doing}: ${START[axis]}`, shaped[START[axis]] ?? 0, 0, extent);
}

function typeOf(doing: Operation, role: string, { data }: Place): CheckedOperand {
  return data instanceof CudaArray
    ? { type: data.format as ElementType, isArray: false, value: data }
    : checkOperand(doing, role, data);
}

/** A size in elements. */
type Box = Record<Axis, number>;

/** Converts a place to bytes. The ranges are checked first, since cuda-safe's errors would count bytes. */
function toRegion(what: string, place: Place, box: Box, elementBytes: number): Region {
  const { data } = place;
  if (data instanceof CudaArray) return place;
  const x = checkInteger(`${what}'s x`, place.x ?? 0);
  const pitched = data instanceof PitchedBuffer ? data : undefined;
  // A pitched buffer's padding is copied only if the pitch is given.
  if (pitched && place.pitch === undefined && x + box.width > pitched.width) {
    throw new RangeError(`${what} is ${pitched.width} elements wide, too narrow for ${box.width} from x = ${x}.`);
  }
  const { pitch } = checkBox(what, { ...place, pitch: place.pitch ?? pitched?.pitch }, box, data.length, elementBytes);
  return { ...place, x: x * elementBytes, pitch: pitch * elementBytes };
}

function inBytes(
  doing: Operation,
  to: Side3D,
  from: Side3D,
  options?: Copy3DOptions,
): [Region, Region, Memcpy3DOptions] {
  const { width, height, depth, ...transfer } = checkOptions(doing, options, SIZE[doing]);
  const [source, target] = [placeOf(doing, "source", from), placeOf(doing, "target", to)];
  const [sourceType, targetType] = [typeOf(doing, "source", source), typeOf(doing, "target", target)];
  matchTypes(doing, targetType, sourceType);
  const arrays = [target.data, source.data].filter((data) => data instanceof CudaArray);
  if (arrays.length === 2 && arrays[0].channels !== arrays[1].channels) {
    throw new TypeError(
      `${doing}: the target has ${arrays[0].channels} channels, but the source has ${arrays[1].channels}.`,
    );
  }
  const size = (axis: Axis, given: number | undefined) =>
    given === undefined ? remaining(doing, axis, [source, target]) : checkInteger(`${doing}: ${axis}`, given);
  const box = {
    width: size("width", width) * (arrays[0]?.channels ?? 1),
    height: size("height", height),
    depth: doing === "copy3D" ? size("depth", depth) : 1,
  };
  const elementBytes = elementSize(targetType.type);
  return [
    toRegion(`${doing}: the target`, target, box, elementBytes),
    toRegion(`${doing}: the source`, source, box, elementBytes),
    { widthBytes: box.width * elementBytes, height: box.height, depth: box.depth, ...transfer },
  ];
}

/** Copies a rectangle between any two of typed array, buffer and `CudaArray`, of equal element type. */
export function copy2D<Data extends SideData>(
  target: Side2D<Data>,
  source: Side2D<NoInfer<SourceDataFor<Data>>>,
  options?: Copy2DOptions,
): Promise<void> {
  return rejectInsteadOfThrow(() => memcpy3DAsync(...inBytes("copy2D", target, source, options)));
}

/** The blocking form of `copy2D`. */
export function copy2DSync<Data extends SideData>(
  target: Side2D<Data>,
  source: Side2D<NoInfer<SourceDataFor<Data>>>,
  options?: Copy2DOptions,
): void {
  memcpy3D(...inBytes("copy2D", target, source, options));
}

/** Copies a box between any two of typed array, buffer and `CudaArray`, of equal element type. */
export function copy3D<Data extends SideData>(
  target: Side3D<Data>,
  source: Side3D<NoInfer<SourceDataFor<Data>>>,
  options?: Copy3DOptions,
): Promise<void> {
  return rejectInsteadOfThrow(() => memcpy3DAsync(...inBytes("copy3D", target, source, options)));
}

/** The blocking form of `copy3D`. */
export function copy3DSync<Data extends SideData>(
  target: Side3D<Data>,
  source: Side3D<NoInfer<SourceDataFor<Data>>>,
  options?: Copy3DOptions,
): void {
  memcpy3D(...inBytes("copy3D", target, source, options));
}
