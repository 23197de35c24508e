import { inspect } from "node:util";

/** A short name for any value, for an error message. */
export function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.length > 60 ? `${value.slice(0, 60)}...` : value);
  if (typeof value === "function") return "a function";
  if (typeof value === "object" && value !== null && Symbol.toStringTag in value) {
    return String(value[Symbol.toStringTag]);
  }
  return inspect(value, { depth: 0, maxArrayLength: 4, maxStringLength: 20, breakLength: Infinity, compact: true });
}
