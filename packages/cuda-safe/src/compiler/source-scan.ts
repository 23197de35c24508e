/** A `__global__` function as the text shows it. Macros and `#if` are not applied, so it is a guess. */
export interface Declaration {
  /** The enclosing namespaces, outermost first; an anonymous one is "". */
  scope: string[];
  name: string;
  externC: boolean;
  template: boolean;
  /** The tokens of each parameter, without its default value. */
  parameters: string[][];
}

export interface Scan {
  texts: readonly string[];
  declarations: Declaration[];
  scopes: string[][];
  hasEnums: boolean;
}

export const COMMENT_OR_LITERAL =
  /\/\/(?:.*\\\n)*.*|\/\*[\s\S]*?(?:\*\/|$)|R(?<=\b(?:u8|[uUL])?R)"(\w{0,16})\([\s\S]*?(?:\)\1"|$)|"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?|(?<!\d\w{0,32})'(?:[^'\\\n]|\\.){1,10}'/g;

/** Joins continued lines and blanks out comments. */
export function withoutComments(text: string): string {
  return text
    .replace(/\\\r?\n/g, "")
    .replace(COMMENT_OR_LITERAL, (match) => (match[0] === "/" ? " " : match[0] === "R" ? '""' : match));
}

export const DIRECTIVE_LINE = /^[ \t]*#.*/gm;
export const TOKEN = /"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'(?:[^'\\\n]|\\.){1,2}'|\.?\d[\w.]*|[\w$]+|::|\S/g;
export const tokenize = (code: string): string[] => code.replace(DIRECTIVE_LINE, "").match(TOKEN) ?? [];

/** Deeper namespaces are skipped, since the memory for scopes grows with the square of the depth. */
const MAX_SCOPE = 256;
const identifier = /^[A-Za-z_$][\w$]*$/;
const typeWord = /^(void|bool|char|short|int|long|float|double|signed|unsigned)$/;
const qualifier = /^(const|volatile|struct|class|enum|typename|__\w+__|__restrict)$/;

/** Reads the parameter list that opens at `tokens[open]`. */
function readParameters(tokens: string[], open: number): { parameters: string[][]; end: number } {
  const parameters: string[][] = [[]];
  let depth = 0;
  let inDefault = false;
  let end = open + 1;
  for (; end < tokens.length && tokens[end] !== ";" && (depth > 0 || tokens[end] !== ")"); end++) {
    const text = tokens[end];
    if (depth === 0 && text === ",") {
      parameters.push([]);
      inDefault = false;
      continue;
    }
    inDefault ||= depth === 0 && text === "=";
    if ((inDefault ? "([{" : "([{<").includes(text)) depth++;
    if ((inDefault ? ")]}" : ")]}>").includes(text)) depth = Math.max(0, depth - 1);
    if (!inDefault) parameters[parameters.length - 1].push(text);
  }
  const none = parameters.length === 1 && /^(void)?$/.test(parameters[0].join(""));
  return { parameters: none ? [] : parameters, end };
}

/** The name that a parameter's tokens declare, or "" where there is none. */
export function parameterName(tokens: string[]): string {
  const bracket = tokens.indexOf("[");
  const head = bracket < 0 ? tokens : tokens.slice(0, bracket);
  const words = head.filter((text) => !qualifier.test(text));
  const last = words.at(-1) ?? "";
  return words.length > 1 && words.at(-2) !== "::" && identifier.test(last) && !typeWord.test(last) ? last : "";
}

/** Finds the function that `__global__` at `tokens[start]` belongs to: the last name with a list before the body. */
function readKernel(tokens: string[], start: number) {
  let found: { name: string; parameters: string[][] } | undefined;
  let end = start + 1;
  for (; end < tokens.length && tokens[end] !== "{" && tokens[end] !== ";"; end++) {
    if (tokens[end] !== "(") continue;
    const name = tokens[end - 1];
    const list = readParameters(tokens, end);
    if (identifier.test(name) && !/^(__\w+__|noexcept|requires)$/.test(name)) found = { name, ...list };
    end = tokens[list.end] === ")" ? list.end : list.end - 1;
  }
  return { found, end };
}

function scanText(text: string, scan: Scan): void {
  const code = withoutComments(text);
  scan.hasEnums ||= /\benum\b/.test(code);
  if (!/__global__|namespace/.test(code)) return;
  const tokens = tokenize(code);
  const outermost = { scope: [] as string[], externC: false };
  const blocks = [outermost];
  let statement: string[] = [];
  for (let i = 0; i < tokens.length; i++) {
    const { scope, externC } = blocks.at(-1) ?? outermost;
    if (tokens[i] === "__global__") {
      const { found, end } = readKernel(tokens, i);
      const traits = { externC: externC || statement.includes('"C"'), template: statement.includes("template") };
      if (found && scope.length <= MAX_SCOPE) {
        scan.declarations.push({ scope, name: found.name, parameters: found.parameters, ...traits });
      }
      i = end - 1;
    } else if (tokens[i] === "{") {
      const keyword = statement.indexOf("namespace");
      const names = statement.slice(keyword + 1).filter((name) => name !== "::" && name !== "inline");
      const opens = keyword >= 0 && scope.length <= MAX_SCOPE;
      const inner = opens ? [...scope, ...(names.length > 0 ? names : [""])].slice(0, MAX_SCOPE + 1) : scope;
      if (opens && inner.length <= MAX_SCOPE) scan.scopes.push(inner);
      blocks.push({ scope: inner, externC: externC || statement.at(-1) === '"C"' });
      statement = [];
    } else if (tokens[i] === "}" || tokens[i] === ";") {
      if (tokens[i] === "}") blocks.pop();
      statement = [];
    } else {
      statement.push(tokens[i]);
    }
  }
}

/** Looks for kernels in a source and its headers. */
export function scanSources(texts: readonly string[]): Scan {
  const scan: Scan = { texts, declarations: [], scopes: [], hasEnums: false };
  for (const text of texts) scanText(text, scan);
  return scan;
}
