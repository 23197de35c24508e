import { enumName } from "cuda-sys";

export interface LibraryFailure<Code extends string = string> {
  library: string;
  /** The name of `status`. */
  code: Code;
  status: number;
  call: string;
  /** Completes "Could not ...". */
  doing: string;
  advice?: string | undefined;
}

/** A call of a C library returned a status other than success. */
export class LibraryError<Code extends string = string> extends Error {
  override name = "LibraryError";
  readonly library: string;
  readonly code: Code;
  /** The C function that reported it. */
  readonly call: string;

  constructor({ library, code, status, call, doing, advice }: LibraryFailure<Code>) {
    super(`Could not ${doing}: ${call} returned ${code} (${status}).${advice ? ` ${advice}` : ""}`);
    this.library = library;
    this.code = code;
    this.call = call;
  }
}

/** Throws unless `status`, which the binding `call` returned, is 0. `doing` completes "Could not ...". */
export type StatusCheck = (status: number, call: { name: string }, doing: string) => void;

/** The check for a library whose statuses are the enum `statuses`. An error ends with its code's `advice`. */
export function statusCheck<Code extends string>(
  library: string,
  statuses: Readonly<Record<Code, number>>,
  advice: Partial<Record<NoInfer<Code>, string>> = {},
): StatusCheck {
  return (status, call, doing) => {
    if (status === 0) return;
    const code = (enumName(statuses, status) ?? "an unknown status") as Code;
    throw new LibraryError({ library, code, status, call: call.name, doing, advice: advice[code] });
  };
}
