// The addresses through which native code calls the driver.
import { type BindingFunction, hasFunction, symbolAddress } from "../symbols.js";

/** The addresses of `functions`, for one of the tables in native/host/driver_calls.h. */
export function callTable(...functions: BindingFunction[]): BigUint64Array {
  return BigUint64Array.from(functions, (fn) => symbolAddress(fn));
}

/** The address of a function that native code can do without: 0 if it is missing or disabled. */
export function optionalCall(fn: BindingFunction): bigint {
  return hasFunction(fn) ? symbolAddress(fn) : 0n;
}
