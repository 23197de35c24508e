// The steps that a call takes before and after NCCL has it.

import { scope } from "cuda-memory";
import type { Call } from "../calls/call.js";
import { checkAgreement, needsAgreement } from "./agreement.js";
import { issueAll, prepareOne } from "./issue.js";
import { carryMarks, mayHaveMarks, replaceMarkedData } from "./marks.js";
import { needsStaging, stage } from "./staging.js";

export function submitAll(calls: readonly Call[]): void {
  checkAgreement(calls);
  calls.forEach(replaceMarkedData);
  scope((own) => {
    const staged = calls.map((call) => stage(call, own));
    issueAll(staged.map(({ call }) => call));
    for (const { finish } of staged) finish?.();
  });
  carryMarks(calls);
}

/** Whether `call` is one call of NCCL's, with nothing to do before or after. */
export function isPlain(call: Call): boolean {
  return !(needsAgreement(call) || needsStaging(call) || mayHaveMarks(call) || call.collective.needsGroup);
}

export function submitOne(call: Call): void {
  if (isPlain(call)) prepareOne(call)();
  else submitAll([call]);
}
