import { scalars } from "../c-type.js";
import { type Constant, fieldsOf } from "../description.js";
import { Unmappable } from "../problems.js";
import type { Measure, TypeCollector } from "./types.js";

const exact = (value: bigint) => (Number.isSafeInteger(Number(value)) ? Number(value) : String(value));

/** Describes a macro that stands for a value. `body` is its full expansion. */
export function describeConstant(name: string, body: string, types: TypeCollector, measure: Measure): Constant {
  if (/^"[^"\\]*"$/.test(body)) return { name, type: "const char *", value: body.slice(1, -1) };
  const float = /^\(?(-?\d*\.\d+)f?\)?$/.exec(body);
  if (float) return { name, type: "double", value: Number(float[1]) };
  if (/["'{]|\d\.|\.\d/.test(body)) throw new Unmappable("it is a macro for neither a number nor a string");

  const cast = /^\(\((\w+) ?(\*?)\)/.exec(body);
  const constant: Constant = { name, type: cast ? types.use(`${cast[1]} ${cast[2]}`.trim(), name) : "int", value: 0 };
  // Every value is measured as a `long long`, which hides the sign of an unsigned one.
  let isNegative = false;
  if (!cast) {
    measure(`(${name}) < 0`, (value) => {
      isNegative = value !== 0n;
    });
  }
  measure(name, (measured) => {
    const isUnsigned = cast ? scalars.get(constant.type)?.code === "u64" : !isNegative;
    constant.value = exact(isUnsigned ? BigInt.asUintN(64, measured) : measured);
    const isWide = typeof constant.value === "string" || /\b(0x[\da-f]+|\d+)(u?ll|llu)\b/i.test(body);
    if (isWide && !cast) constant.type = isNegative ? "long long" : "unsigned long long";
  });
  return constant;
}

/** Describes a macro of braces, by the value that it gives to each field of the struct `type`. */
export function describeInitializer(name: string, type: string, types: TypeCollector, measure: Measure): Constant {
  const value: Record<string, number | string> = {};
  for (const field of fieldsOf(types.record(type).fields)) {
    measure(`((${type})${name}).${field.name}`, (measured) => {
      value[field.name] = exact(measured);
    });
  }
  return { name, type, value };
}
