// What calls do with error marks, which say that a tensor's contents are wrong.

import { carryErrorMark, errorMarkOf, isCapturing } from "cuda-safe/extension";
import type { Call } from "../calls/call.js";
import { RECEIVE, SEND } from "../calls/collectives.js";

/** In a capture, a replay may find a mark where there is none yet. */
export function mayHaveMarks({ source, target }: Call): boolean {
  if (source !== undefined && errorMarkOf(source) !== undefined) return true;
  return (target !== undefined && errorMarkOf(target) !== undefined) || isCapturing();
}

/** Gives each result the mark of this rank's data, as a copy would. */
export function carryMarks(calls: readonly Call[]): void {
  const toSelf = calls.filter(({ collective, peer, member }) => collective === SEND && peer === member.rank);
  for (const call of calls) {
    const { collective, member, peer, target, stream } = call;
    let { source } = call;
    if (collective === RECEIVE && peer === member.rank)
      [{ source }] = toSelf.splice(
        toSelf.findIndex((send) => send.member === member),
        1,
      );
    if (target) carryErrorMark(target, source, stream);
  }
}
