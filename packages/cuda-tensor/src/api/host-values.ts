// JavaScript values to the contents of a tensor, for `Tensor.from`.

import { isTypedArray } from "node:util/types";
import { ELEMENT_TYPES, type ElementType, encode, type HostArray, type TypeOfArray } from "cuda-memory";
import { arrayConstructor, describe, recordedHalfType, scalarError, scalarWriter, valuesOf } from "cuda-safe/extension";
import { resolveShape } from "../formula/reshape.js";
import { type Complex, checkType, type DataType, isHalf, type Scalar, TYPES } from "../types/data-type.js";
import { isComplex, isScalar, typeOfScalar } from "../types/scalar.js";
import { type Shape, sizeOf } from "../types/shape.js";
import {
  forEachRow,
  isList,
  mistakenDataFix,
  nestedShape,
  type Row,
  raggedError,
  showPosition,
} from "./nested-data.js";

/** What `Tensor.from` takes: one value, a typed array, or nested arrays of either. */
export type HostValues = Scalar | HostArray | readonly HostValues[];

/** The types that the innermost items of `D` would each have. `Depth` ends the search in a recursive type. */
type ItemTypes<D, Depth extends unknown[] = []> = D extends HostArray
  ? TypeOfArray<D>
  : D extends readonly (infer Item)[]
    ? Depth["length"] extends 12
      ? never
      : ItemTypes<Item, [...Depth, 0]>
    : D extends number
      ? "f32"
      : D extends boolean
        ? "bool"
        : D extends bigint
          ? "i64"
          : D extends Complex
            ? "c64"
            : DataType;

type OneType<T extends DataType> = [T] extends [never]
  ? "f32"
  : [T] extends ["f32"]
    ? T
    : [T] extends ["f32" | "c64"]
      ? "c64"
      : T;

/** The type that `Tensor.from` gives data of type `D`, when none is named. */
export type TypeOfData<D> = 0 extends 1 & D ? DataType : OneType<Extract<ItemTypes<D>, DataType>>;

interface Contents {
  type: DataType;
  shape: Shape;
  /** Ready for `DeviceBuffer.from(TYPES[type].buffer, array)`. It may be the caller's own array. */
  array: HostArray;
}

const DOING = "Tensor.from";

const ARRAY_TYPES = new Map<string, ElementType>([
  ...ELEMENT_TYPES.filter((type) => !isHalf(type)).map((type) => [arrayConstructor(type).name, type] as const),
  ["Uint8ClampedArray", "u8"],
  ["Float16Array", "f16"],
]);

const isWide = (type: DataType): boolean => type === "i64" || type === "u64";

/** The type of the values in a typed array, and undefined for anything else. */
function typeOfArray(value: unknown): ElementType | undefined {
  if (!isTypedArray(value)) return undefined;
  const half = recordedHalfType(value);
  return half === "f16" || half === "bf16" ? half : ARRAY_TYPES.get(value[Symbol.toStringTag]);
}

const typeOfValue = (value: unknown): DataType | undefined =>
  isScalar(value) ? typeOfScalar(DOING, value) : undefined;

/** The one type that all the values have. Numbers may stand among complex values. */
function inferType(data: unknown, shape: Shape): DataType {
  let type: DataType | undefined;
  function meet(next: DataType | undefined, index: number): void {
    if (next === undefined || next === type || (next === "f32" && type === "c64")) return;
    if (type !== undefined && !(next === "c64" && type === "f32")) {
      throw new TypeError(
        `${DOING}: ${showPosition(shape, shape.length, index)} would be ${next}, but the values before it ${type}. ` +
          "Choose a type for all of them with { type }.",
      );
    }
    type = next;
  }
  forEachRow(DOING, data, shape, (row, start) => {
    if (!Array.isArray(row)) meet(typeOfArray(row), start);
    else for (let i = 0; i < row.length; i++) meet(typeOfValue(row[i]), start + i);
  });
  return type ?? "f32";
}

function valueError(type: DataType, shape: Shape, index: number, value: unknown): Error {
  if (isList(value)) return raggedError(DOING, shape, shape.length, index, value);
  const what = `${DOING}: ${showPosition(shape, shape.length, index)}`;
  if (type === "bool" && isScalar(value) && !isComplex(value)) {
    return new RangeError(
      `${what} must be true, false, 0 or 1 (bool), but got ${value}. Upload numbers, and use ne(0).`,
    );
  }
  if (isComplex(value)) return new TypeError(`${what} is complex, which ${type} cannot hold. Use { type: "c64" }.`);
  if (!isScalar(value)) {
    return new TypeError(
      `${what} must be a number, a bigint, a boolean or { re, im }, but got ${describe(value)}.${mistakenDataFix(value)}`,
    );
  }
  const error = scalarError(what, TYPES[type].buffer, isWide(type) ? value : Number(value));
  if (!error.message.includes("bigint"))
    error.message += " Choose another { type }, and astype() it if you mean to lose digits.";
  return error;
}

/** Stores an element and returns true, or returns false if the value does not fit. */
type Store = (index: number, value: unknown) => boolean;

function storeInto(type: DataType, array: HostArray): Store {
  const view = new DataView(array.buffer);
  const write = scalarWriter(typeOfArray(array) as ElementType);
  const bytes = (array as Uint8Array).BYTES_PER_ELEMENT;
  const wide = isWide(type);
  const plain = (value: unknown) =>
    typeof value === "boolean" || (typeof value === "bigint" && !wide) ? Number(value) : value;
  if (type === "bool") {
    return (index, value) => (plain(value) === 0 || plain(value) === 1) && write(view, index, plain(value));
  }
  if (TYPES[type].kind !== "complex") return (index, value) => write(view, index * bytes, plain(value));
  return (index, value) =>
    isComplex(value)
      ? write(view, 2 * index * bytes, value.re) && write(view, (2 * index + 1) * bytes, value.im)
      : write(view, 2 * index * bytes, plain(value));
}

function allocate(type: DataType, shape: Shape): HostArray {
  // 16-bit floats are rounded once, from doubles.
  const HostType = arrayConstructor(isHalf(type) ? "f64" : TYPES[type].buffer);
  return new HostType(sizeOf(shape) * (TYPES[type].kind === "complex" ? 2 : 1));
}

function refuseUnknownBits(type: DataType, row: Row): void {
  if (!isHalf(type) || typeOfArray(row) !== "u16") return;
  throw new TypeError(
    `${DOING}: a Uint16Array is ambiguous for ${type}, since it may hold bits or integers. Pass ` +
      `decode("${type}", array) for bits, or Float32Array.from(array) for integers.`,
  );
}

function convert(data: unknown, shape: Shape, type: DataType, array: HostArray): HostArray {
  const store = storeInto(type, array);
  forEachRow(DOING, data, shape, (given, start) => {
    refuseUnknownBits(type, given);
    const row = valuesOf(DOING, given);
    const own = typeOfArray(row);
    if (own === type || (own && !isWide(own) && TYPES[type].kind === "float")) {
      (array as Float64Array).set(row as Float64Array, start);
      return;
    }
    for (let i = 0; i < row.length; i++)
      if (!store(start + i, row[i])) throw valueError(type, shape, start + i, row[i]);
  });
  return isHalf(type) ? encode(type, array as Float64Array) : array;
}

function readTypedArray(data: HostArray, own: ElementType, type: DataType): Contents {
  const { kind, buffer } = TYPES[type];
  if (kind === "complex" && TYPES[own].kind === "float") {
    if (data.length % 2 === 0) return { ...readTypedArray(data, own, buffer), type, shape: [data.length / 2] };
    throw new RangeError(
      `${DOING}: for ${type}, a typed array holds pairs of real and imaginary parts, but its length is ${data.length}. ` +
        `For real values, upload them as they are and use astype("${type}").`,
    );
  }
  const shape = [data.length];
  const fits = own === buffer && (type !== "bool" || (data as Uint8Array).every((value) => value <= 1));
  return { type, shape, array: fits ? data : convert(data, shape, type, allocate(type, shape)) };
}

function readNested(data: unknown, named: DataType | undefined): Contents {
  if (!isList(data) && !isScalar(data)) {
    throw new TypeError(
      `${DOING}: expected a value, nested arrays or a typed array, but got ${describe(data)}.` +
        (data === undefined ? "" : mistakenDataFix(data)),
    );
  }
  const shape = nestedShape(DOING, data);
  const type = named ?? inferType(data, shape);
  return { type, shape, array: convert(data, shape, type, allocate(type, shape)) };
}

/** Checks and converts the arguments of `Tensor.from(data, { shape, type })`. */
export function readHostValues(data: unknown, shape: unknown, type: unknown): Contents {
  const named = type === undefined ? undefined : checkType(DOING, type);
  const own = typeOfArray(data);
  const contents = own ? readTypedArray(data as HostArray, own, named ?? own) : readNested(data, named);
  if (shape !== undefined) contents.shape = resolveShape(DOING, shape, sizeOf(contents.shape), contents.shape);
  return contents;
}
