// JavaScript values as elements of a type.

import { decode } from "cuda-memory";
import { describe, scalarError, scalarWriter } from "cuda-safe/extension";
import { type Complex, type DataType, type Scalar, TYPES } from "./data-type.js";

const scratch = new DataView(new ArrayBuffer(8));
const halfValues: { f16?: Float32Array; bf16?: Float32Array } = {};

export function isComplex(value: unknown): value is Complex {
  return typeof (value as Complex | undefined)?.re === "number" && typeof (value as Complex).im === "number";
}

function notScalar(doing: string, value: unknown): TypeError {
  return new TypeError(`${doing}: expected a number, a bigint, a boolean or { re, im }, but got ${describe(value)}.`);
}

export function isScalar(value: unknown): value is Scalar {
  return typeof value === "number" || typeof value === "bigint" || typeof value === "boolean" || isComplex(value);
}

/** The type of a value that has no tensor to take one from. */
export function typeOfScalar(doing: string, value: unknown): DataType {
  if (typeof value === "number") return "f32";
  if (typeof value === "bigint") return "i64";
  if (typeof value === "boolean") return "bool";
  if (isComplex(value)) return "c64";
  throw notScalar(doing, value);
}

function roundToHalf(value: number, type: "f16" | "bf16"): number {
  halfValues[type] ??= decode(
    type,
    new Uint16Array(1 << 16).map((_, bits) => bits),
  );
  scalarWriter(type)(scratch, 0, value);
  return halfValues[type][scratch.getUint16(0, true)];
}

/** `type` is a float type, or a complex one for which `value` is a part. */
function fitFloat(doing: string, value: number | bigint | boolean, type: DataType): number {
  const number = Number(value);
  const single = type === "f32" || type === "c64";
  const rounded = single ? Math.fround(number) : type === "f16" || type === "bf16" ? roundToHalf(number, type) : number;
  if (Number.isFinite(rounded) || (typeof value === "number" && !Number.isFinite(value))) return rounded;
  const wider = TYPES[type].kind === "complex" ? "c128" : type === "f16" ? "f32" : "f64";
  throw new RangeError(
    `${doing}: ${describe(value)} is too large for ${type}. Use a wider type, as by astype("${wider}").`,
  );
}

function fitInteger(doing: string, value: number | bigint | boolean, type: DataType): number | bigint {
  const { buffer, bytes } = TYPES[type];
  const given = bytes === 8 && typeof value === "bigint" ? value : Number(value);
  // Adding 0 turns -0 into 0.
  if (scalarWriter(buffer)(scratch, 0, given)) return bytes === 8 ? BigInt(given) : (given as number) + 0;
  const { message } = scalarError(`${doing}: the number`, buffer, given);
  const other = bytes < 8 && Number.isSafeInteger(given) ? "i64" : "f32";
  throw new RangeError(`${message} For other numbers use another type, as by astype("${other}").`);
}

function fitBool(doing: string, value: number | bigint | boolean): boolean {
  if (Number(value) === 0 || Number(value) === 1) return Boolean(value);
  throw new RangeError(
    `${doing}: a bool is true, false, 0 or 1, but got ${describe(value)}. For other numbers use another type, as by ` +
      'astype("f32").',
  );
}

/** `value` as a constant of `type` holds it. Floats are rounded, and any other loss throws. */
export function fitScalar(doing: string, value: unknown, type: DataType): Scalar {
  if (!isScalar(value)) throw notScalar(doing, value);
  const { kind } = TYPES[type];
  if (typeof value === "object") {
    if (kind === "complex") return { re: fitFloat(doing, value.re, type), im: fitFloat(doing, value.im, type) };
    throw new TypeError(`${doing}: ${describe(value)} does not fit ${type}. Use a complex type, as by astype("c64").`);
  }
  if (kind === "float") return fitFloat(doing, value, type);
  if (kind === "complex") return { re: fitFloat(doing, value, type), im: 0 };
  return kind === "bool" ? fitBool(doing, value) : fitInteger(doing, value, type);
}
