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
import { checkInteger, checkOptions, rejectInsteadOfThrow } from "cuda-safe/extension";
import type { SourceFor } from "./copy.js";
import { PitchedBuffer } from "./device-buffer.js";
import { type CopyOperand, matchTypes, type Typed, typed } from "./operand.js";

/** What a pitched copy reads or writes. */
export type SideData = CopyOperand | CudaArray;

/** What can be copied to `Data`. A `CudaArray`'s format is checked only at run time. */
export type SourceDataFor<Data extends SideData> = Data extends CopyOperand ? SourceFor<Data> | CudaArray : SideData;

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

/** A size that is left out is the rest of a side that has a shape: a `CudaArray`, or in 2D a pitched buffer. */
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

type Doing = keyof typeof PLACE;

function placeOf(doing: Doing, role: string, side: Side3D): Placed3D {
  const placed = typeof side === "object" && side !== null && !(Symbol.toStringTag in side) && "data" in side;
  return (placed ? { ...checkOptions(`${doing}: the ${role}`, side, PLACE[doing]) } : { data: side }) as Placed3D;
}

const START = { width: "x", height: "y", depth: "z" } as const;

/** What is left along one axis of the first of `places` that has a shape. Arrays come first, as they set the unit. */
function rest(doing: Doing, axis: keyof typeof START, places: Placed3D[]): number {
  const shaped =
    places.find(({ data }) => data instanceof CudaArray) ??
    places.find(({ data }) => doing === "copy2D" && data instanceof PitchedBuffer);
  if (!shaped) throw new TypeError(`${doing}: pass { ${axis} }, since neither side has a shape to take it from.`);
  const extent = (shaped.data as CudaArray)[axis];
  return extent - checkInteger(`${doing}: ${START[axis]}`, shaped[START[axis]] ?? 0, 0, extent);
}

function resolve(doing: Doing, role: string, place: Placed3D): [Region, Typed] {
  const { data } = place;
  if (data instanceof CudaArray) return [place, { type: data.format as ElementType, ordinary: false, value: data }];
  const found = typed(doing, role, data);
  const bytes = (name: string, count: number) =>
    checkInteger(`${doing}: the ${role}'s ${name}`, count) * elementSize(found.type);
  const pitch = place.pitch ?? (data instanceof PitchedBuffer ? data.pitch : undefined);
  return [
    { ...place, x: bytes("x", place.x ?? 0), pitch: pitch === undefined ? undefined : bytes("pitch", pitch) },
    found,
  ];
}

/** A pitched buffer's padding is copied only by those who name the pitch. */
function checkWidth(doing: Doing, role: string, { data, pitch, x = 0 }: Placed3D, widthBytes: number): void {
  if (!(data instanceof PitchedBuffer) || pitch !== undefined) return;
  const width = widthBytes / elementSize(data.type);
  if (x + width <= data.width) return;
  throw new RangeError(`${doing}: the ${role} is ${data.width} elements wide, too narrow for ${width} from x = ${x}.`);
}

function inBytes(doing: Doing, to: Side3D, from: Side3D, options?: Copy3DOptions): [Region, Region, Memcpy3DOptions] {
  const { width, height, depth, ...transfer } = checkOptions(doing, options, SIZE[doing]);
  const places = [placeOf(doing, "source", from), placeOf(doing, "target", to)];
  const [source, sourceType] = resolve(doing, "source", places[0]);
  const [target, targetType] = resolve(doing, "target", places[1]);
  matchTypes(doing, targetType, sourceType);
  const arrays = [target.data, source.data].filter((data) => data instanceof CudaArray);
  if (arrays.length === 2 && arrays[0].channels !== arrays[1].channels) {
    throw new TypeError(
      `${doing}: the target has ${arrays[0].channels} channels, but the source has ${arrays[1].channels}.`,
    );
  }
  const size = (axis: keyof typeof START, given: number | undefined) =>
    given === undefined ? rest(doing, axis, places) : checkInteger(`${doing}: ${axis}`, given);
  const box = {
    widthBytes: size("width", width) * (arrays[0]?.texelBytes ?? elementSize(targetType.type)),
    height: size("height", height),
    depth: doing === "copy3D" ? size("depth", depth) : 1,
  };
  checkWidth(doing, "source", places[0], box.widthBytes);
  checkWidth(doing, "target", places[1], box.widthBytes);
  return [target, source, { ...box, ...transfer }];
}

/** Copies a rectangle between any two of typed array, buffer and `CudaArray`, of equal element type. */
export function copy2D<Data extends SideData>(
  target: Side2D<Data>,
  source: Side2D<NoInfer<SourceDataFor<Data>>>,
  options?: Copy2DOptions,
): Promise<void> {
  return rejectInsteadOfThrow(() => memcpy3DAsync(...inBytes("copy2D", target, source, options)));
}

/** The blocking twin of `copy2D`. */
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

/** The blocking twin of `copy3D`. */
export function copy3DSync<Data extends SideData>(
  target: Side3D<Data>,
  source: Side3D<NoInfer<SourceDataFor<Data>>>,
  options?: Copy3DOptions,
): void {
  memcpy3D(...inBytes("copy3D", target, source, options));
}
