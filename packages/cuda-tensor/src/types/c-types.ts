// How each type is written in CUDA C++. The names that are not built in come from the device library.

import { type DataType, isHalf, TYPES } from "./data-type.js";

const NAMES: Record<DataType, string> = {
  bool: "unsigned char",
  i8: "signed char",
  u8: "unsigned char",
  i16: "short",
  u16: "unsigned short",
  i32: "int",
  u32: "unsigned",
  i64: "long long",
  u64: "unsigned long long",
  f16: "unsigned short",
  bf16: "unsigned short",
  f32: "float",
  f64: "double",
  c64: "c64",
  c128: "c128",
};

/** The type of an element in memory. */
export const storedType = (type: DataType): string => NAMES[type];

/** The type of a value while a formula runs. */
export const computedType = (type: DataType): string => (type === "bool" ? "bool" : NAMES[TYPES[type].computed]);

/** From an element in memory to its computed type. Any byte but 0 is a true `bool`. */
export function widen(type: DataType, code: string): string {
  if (type === "bool") return `(${code} != 0)`;
  return isHalf(type) ? `${type}_to_f32(${code})` : code;
}

/** From a computed value to an element in memory. */
export function narrow(type: DataType, code: string): string {
  return isHalf(type) ? `f32_to_${type}(${code})` : code;
}
