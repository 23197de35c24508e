import type { Term } from "./kernel.js";

const CALL_OR_DIVISION = /\w\(|[/%]/;

function costOfTerm(term: Term): number {
  if (term.kind === "apply") return CALL_OR_DIVISION.test(term.instruction.code) ? 12 : 1;
  if (term.kind === "digit") return 8;
  return "array" in term && term.array?.kind === "random" ? 30 : 0;
}

/** Roughly how many machine instructions these take for each element. */
export const costOf = (terms: readonly Term[]): number => terms.reduce((sum, term) => sum + costOfTerm(term), 0);
