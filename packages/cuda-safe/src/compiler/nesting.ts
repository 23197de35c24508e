// NVRTC recurses once for each level of nesting, with up to 2.7 KiB of stack, and has no limit of its own. After a
// stack overflow it is unusable until the process restarts, so a source that is too deep is refused beforehand.

import { DIRECTIVE_LINE, TOKEN, withoutComments } from "./source-scan.js";

/** About half of what the compiler's thread has stack for. */
export const MAX_DEPTH = 100_000;
/** An operator in a chain such as `a + b + c` takes a tenth of the stack that other levels do. */
const CHAINED = 0.1;

const token = new RegExp(`[=!<>]=|&&|\\|\\||<<|>>|->|${TOKEN.source}`, "g");
const word = /^(?:[\w$"']|\.\d)/;
const statements = new Set(["if", "for", "while", "do", "switch", "case"]);

/** The levels that are open inside one pair of brackets. */
interface Levels {
  outer: number;
  statements: number;
  operators: number;
  prefixes: number;
}

const levelsIn = (outer: number): Levels => ({ outer, statements: 0, operators: 0, prefixes: 0 });
const depthOf = (levels: Levels) => levels.outer + levels.statements + levels.operators + levels.prefixes;

function goesTooDeep(code: string): boolean {
  if (code.length <= MAX_DEPTH) return false;
  const enclosing: Levels[] = [];
  let levels = levelsIn(0);
  let previous = ";";
  for (const [text] of code.matchAll(token)) {
    const followsOperand = word.test(previous) || ")]}".includes(previous);
    if (previous === ";" || (previous === "}" && (word.test(text) || text === "{"))) {
      levels = { ...levelsIn(levels.outer), statements: text === "else" ? levels.statements : 0 };
    }
    if ("([{".includes(text)) {
      if (previous === ")" && text === "(") levels.prefixes++;
      else if (previous === "]") levels.operators += CHAINED;
      enclosing.push(levels);
      levels = levelsIn(depthOf(levels) + 1);
    } else if (")]}".includes(text)) {
      levels = enclosing.pop() ?? levels;
    } else if (text === ",") {
      levels = { ...levels, operators: 0, prefixes: 0 };
    } else if (word.test(text)) {
      if (statements.has(text)) levels.statements++;
    } else if (followsOperand) {
      levels.operators += text === "=" || text === "?" ? 1 : CHAINED;
      levels.prefixes = 0;
    } else {
      levels.prefixes++;
    }
    if (depthOf(levels) > MAX_DEPTH) return true;
    previous = text;
  }
  return false;
}

/** Whether a source or header is nested more than `MAX_DEPTH` levels deep, before its macros are expanded. */
export function isTooDeep(text: string): boolean {
  if (text.length <= MAX_DEPTH) return false;
  const code = withoutComments(text);
  return [code.replace(DIRECTIVE_LINE, ""), ...(code.match(DIRECTIVE_LINE) ?? [])].some(goesTooDeep);
}
