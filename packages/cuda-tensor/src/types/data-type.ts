import { ELEMENT_TYPES, type ElementType, elementSize } from "cuda-memory";
import { describe } from "cuda-safe/extension";

/** What a tensor's elements are. `c64` is a pair of `f32`, and `c128` a pair of `f64`. */
export type DataType = ElementType | "bool" | "c64" | "c128";

export type Kind = "bool" | "unsigned" | "signed" | "float" | "complex";

export interface Complex {
  re: number;
  im: number;
}

/** One element, as it is given in JavaScript. */
export type Scalar = number | bigint | boolean | Complex;

/** The element type of the buffer that holds a tensor of `T`. */
export type BufferType<T extends DataType> = T extends "bool"
  ? "u8"
  : T extends "c64"
    ? "f32"
    : T extends "c128"
      ? "f64"
      : T;

export interface TypeInfo {
  /** Its position in `DATA_TYPES`. */
  readonly id: number;
  readonly kind: Kind;
  readonly bytes: number;
  readonly buffer: ElementType;
  /** The type that holds its values while a formula runs, in registers and in temporaries. */
  readonly computed: DataType;
}

export const DATA_TYPES: readonly DataType[] = Object.freeze(["bool", ...ELEMENT_TYPES, "c64", "c128"]);

function infoOf(type: DataType, id: number): TypeInfo {
  if (type === "bool") return { id, kind: "bool", bytes: 1, buffer: "u8", computed: type };
  if (type === "c64") return { id, kind: "complex", bytes: 8, buffer: "f32", computed: type };
  if (type === "c128") return { id, kind: "complex", bytes: 16, buffer: "f64", computed: type };
  const kind = type[0] === "i" ? "signed" : type[0] === "u" ? "unsigned" : "float";
  const computed = type === "f16" || type === "bf16" ? "f32" : type;
  return { id, kind, bytes: elementSize(type), buffer: type, computed };
}

export const TYPES = Object.fromEntries(DATA_TYPES.map((type, id) => [type, infoOf(type, id)])) as Readonly<
  Record<DataType, TypeInfo>
>;

export function isInteger(type: DataType): boolean {
  return TYPES[type].kind === "signed" || TYPES[type].kind === "unsigned";
}

export const isHalf = (type: DataType): type is "f16" | "bf16" => type === "f16" || type === "bf16";

export function checkType(doing: string, value: unknown): DataType {
  if (DATA_TYPES.includes(value as DataType)) return value as DataType;
  const choices = DATA_TYPES.map((type) => `"${type}"`).join(", ");
  throw new TypeError(`${doing}: ${describe(value)} is not a type. Use one of ${choices}.`);
}
