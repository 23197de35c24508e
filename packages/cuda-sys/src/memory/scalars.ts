// Checks numbers and handles. `owner` and `name` are the function and parameter, or struct and field, for messages.

/** A pointer-sized C handle. A plain bigint passes too; another kind of handle does not. */
export type Handle<Name extends string> = bigint & { readonly __handle?: Name };

/** A short description of any value, for messages. */
export function show(value: unknown): string {
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value === "string") return JSON.stringify(value.length > 40 ? `${value.slice(0, 40)}...` : value);
  if (typeof value === "function") return "a function";
  if (typeof value !== "object" || value === null) return String(value);
  try {
    return `an instance of ${Object.getPrototypeOf(value).constructor.name}`;
  } catch {
    return "an object";
  }
}

export function expected(what: string, value: unknown, owner: string, name: string): string {
  return `${owner}: \`${name}\` must be ${what}, but got ${show(value)}.`;
}

export function rejectInteger(value: unknown, min: number, max: number, owner: string, name: string): never {
  if (typeof value !== "number") throw new TypeError(expected("a number", value, owner, name));
  throw new RangeError(expected(`an integer from ${min} to ${max}`, value, owner, name));
}

export function checkInteger(value: unknown, min: number, max: number, owner: string, name: string): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= min && value <= max) return value;
  return rejectInteger(value, min, max, owner, name);
}

export function checkFloat(value: unknown, owner: string, name: string): number {
  if (typeof value === "number") return value;
  throw new TypeError(expected("a number", value, owner, name));
}

export function checkWide(value: unknown, signed: boolean, owner: string, name: string): bigint {
  if (typeof value === "bigint") {
    if ((signed ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value)) === value) return value;
  } else if (typeof value !== "number") {
    throw new TypeError(expected("a number or a bigint", value, owner, name));
  } else if (Number.isSafeInteger(value) && (signed || value >= 0)) {
    return BigInt(value);
  }
  const range = signed ? "-2^63 to 2^63 - 1" : "0 to 2^64 - 1";
  throw new RangeError(expected(`an integer from ${range} (a bigint, beyond 2^53 - 1)`, value, owner, name));
}

function rejectHandle(value: unknown, owner: string, name: string): never {
  if (typeof value === "bigint") throw new RangeError(expected("from 0n to 2^64 - 1", value, owner, name));
  throw new TypeError(expected("a bigint or null", value, owner, name));
}

export function checkHandle(value: unknown, owner: string, name: string): bigint {
  if (typeof value === "bigint" && BigInt.asUintN(64, value) === value) return value;
  return value === null ? 0n : rejectHandle(value, owner, name);
}
