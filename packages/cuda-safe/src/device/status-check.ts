import { enumName, hasFunction } from "cuda-sys";
import { CUlimit, cuCtxGetLimit } from "cuda-sys/driver";
import { CudaError } from "./errors.js";
import { LibraryError } from "./library-error.js";

/** Throws unless `status`, which the binding `call` returned, is 0. `doing` completes "Could not ...". */
export type StatusCheck = (status: number, call: { name: string }, doing: string) => void;

let lastCall: { name: string } | undefined;
/** Reading a function's name is slow, and the same call often comes again. */
let named: { call: object; name: string } | undefined;

/** The name of the library function that was last checked, if there has been one since this was last asked. */
export function takeLibraryCall(): string | undefined {
  const call = lastCall;
  if (call === undefined) return undefined;
  lastCall = undefined;
  if (named?.call !== call) named = { call, name: call.name };
  return named.name;
}

/** A library reports a kernel's fault as a failure of its own. Then even reading a limit gives the fault. */
function faultBehind(failure: LibraryError): CudaError | undefined {
  if (!hasFunction(cuCtxGetLimit)) return undefined;
  const error = new CudaError(cuCtxGetLimit(new BigUint64Array(1), CUlimit.CU_LIMIT_STACK_SIZE), failure.call, "");
  return error.sticky ? Object.assign(error, { cause: failure }) : undefined;
}

/** The check for a library whose statuses are the enum `statuses`. An error ends with its code's `advice`. */
export function statusCheck<Code extends string>(
  library: string,
  statuses: Readonly<Record<Code, number>>,
  advice: Partial<Record<NoInfer<Code>, string>> = {},
): StatusCheck {
  return (status, call, doing) => {
    lastCall = call;
    if (status === 0) return;
    const code = (enumName(statuses, status) ?? "an unknown status") as Code;
    const failure = new LibraryError({ library, code, status, call: call.name, doing, advice: advice[code] });
    throw faultBehind(failure) ?? failure;
  };
}
