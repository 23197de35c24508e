// Compiles a source and learns every kernel's parameter types, in one run of the compiler wherever the text shows
// which kernels there are. A C++ kernel's symbol spells its types; the others are asked for with a probe.

import { groupBy } from "./group-by.js";
import { parseKernelSymbol, parseSymbolName } from "./mangled-name.js";
import { type Compiled, type Input, type Output, runNvrtc, sinceVersion } from "./nvrtc.js";
import type { ParameterType } from "./parameter-type.js";
import { askFor, buildProbe, PROBE, type Question, readAnswers } from "./probe.js";
import type { Program, ProgramKernel } from "./program.js";
import { listSymbols } from "./ptx-symbols.js";
import { type Declaration, parameterName, type Scan } from "./source-scan.js";
import { standardHeader } from "./standard-headers.js";
import type { Steps } from "./steps.js";
import { askForLayouts } from "./struct-layouts.js";

type Answers = (ParameterType[] | undefined)[];

/** The header that a failed compile could not find. */
export function missingHeader(log: string): string | undefined {
  return /(?:cannot|could not) open source file "([^"]+)"/.exec(log)?.[1];
}

/** The toolkit has a `cuda.h`, but it declares host functions, which NVRTC refuses. */
const refusedHeader = (log: string) =>
  /[/\\](cuda\.h)\(\d+\): error: A function without execution space/.exec(log)?.[1];

/** Stand-ins are added to `input` only once a header proves missing or useless, so they never hide a real one. */
function* run(input: Input, questions: Question[]): Steps<Output> {
  const probe = questions.length > 0 ? buildProbe(questions) : undefined;
  const source = input.source + (probe?.suffix ?? "");
  const expressions = probe ? [...input.expressions, probe.expression] : input.expressions;
  for (;;) {
    const output = yield* runNvrtc({ ...input, source, expressions });
    const name = output.compiled ? undefined : (missingHeader(output.log) ?? refusedHeader(output.log));
    const text = name && standardHeader(name);
    if (!text || input.headers.some((header) => header[0] === name)) return output;
    input.headers.push([name, text]);
  }
}

const answersIn = (output: Compiled): Answers => readAnswers(output.symbols.at(-1) ?? "");

/** Asks in a compile of its own. A question that the compiler refuses does not cost the others their answers. */
function* ask(input: Input, questions: Question[]): Steps<Answers> {
  if (questions.length === 0) return [];
  const output = yield* run(input, questions);
  if (output.compiled) return answersIn(output);
  if (questions.length === 1) return [undefined];
  const half = questions.length >> 1;
  return [...(yield* ask(input, questions.slice(0, half))), ...(yield* ask(input, questions.slice(half)))];
}

const qualifiedName = ({ scope, name }: Declaration) => [...scope.filter(Boolean), name].join("::");
const isMangled = (symbol: string) => symbol.startsWith("_Z");

/** Gives the declarations that look like that of the kernel with a symbol. */
type FindDeclarations = (symbol: string) => Declaration[];

function indexDeclarations({ declarations }: Scan): FindDeclarations {
  const plain = groupBy(declarations, ({ name }) => [name]);
  const qualified = groupBy(declarations, (declaration) => [qualifiedName(declaration)]);
  return (symbol) =>
    (isMangled(symbol) ? qualified.get(parseSymbolName(symbol)?.replace(/<.*/, "") ?? "") : plain.get(symbol)) ?? [];
}

/** The kernels in the text whose symbols will not tell all: `extern "C"` ones, and any that may take an enum. */
function guess(scan: Scan, listed: string[]): Map<string, Question> {
  // A stand-in would make the unqualified names in these expressions ambiguous.
  const taken = new Set(listed.flatMap((expression) => expression.split(/\W+/)));
  const namesakes = groupBy(scan.declarations, (declaration) => [qualifiedName(declaration)]);
  const guesses = new Map<string, Question>();
  for (const declaration of scan.declarations) {
    const { scope, name, externC, template } = declaration;
    const qualified = qualifiedName(declaration);
    if (template || taken.has(name) || scope.includes("")) continue;
    if (externC || (scan.hasEnums && namesakes.get(qualified)?.length === 1)) {
      guesses.set(externC ? name : qualified, askFor(scope, name));
    }
  }
  return guesses;
}

/** The ways to name a kernel that is known to exist, likeliest first. Each round is tried if the last gave nothing. */
function* rounds(
  { name, symbol, parameters }: ProgramKernel,
  scan: Scan,
  find: FindDeclarations,
): Generator<Question[], undefined> {
  if (isMangled(symbol)) {
    const expression = name === symbol ? (parseSymbolName(symbol) ?? name) : name;
    const overload = parameters && `(void (*)(${parameters.map(({ text }) => text).join(", ")}))${expression}`;
    yield [{ expression }];
    if (overload) yield [{ expression: overload }];
    return;
  }
  const declarations = find(symbol).filter(({ externC }) => externC);
  const named = (scope: string[]) => ["", ...scope.filter(Boolean), symbol].join("::");
  yield [{ expression: named(declarations[0]?.scope ?? []) }];
  // Picks it out from the functions that share its name.
  yield declarations.map(({ scope, parameters }) => ({
    expression: `(void (*)(${parameters.map((tokens) => tokens.join(" ")).join(", ")}))${named(scope)}`,
  }));
  yield [...new Set(scan.scopes.map(named))].map((expression) => askFor(expression.split("::").slice(1, -1), symbol));
}

/** Only the front end's answers are needed, so the assembler is spared, and where NVRTC can do so the optimizer too. */
function forQuestions(input: Input): Input {
  // The user's precompiled header must not be replaced by one that was made with these options.
  const options = input.options
    .filter((option) => !/^--?(pch$|create-pch=)/.test(option))
    .map((option) => option.replace(/^(--gpu-architecture=)sm_/, "$1compute_"));
  return { ...input, options: [...options, ...sinceVersion(12090, "--fdevice-syntax-only")], expressions: [] };
}

function* askForTheRest(input: Input, kernels: ProgramKernel[], scan: Scan, find: FindDeclarations): Steps<void> {
  let open = kernels.map((kernel) => ({ kernel, rounds: rounds(kernel, scan, find) }));
  while (open.length > 0) {
    const round = open.map((entry) => ({ ...entry, questions: entry.rounds.next().value }));
    const asked = round.flatMap(({ kernel, questions = [] }) => questions.map((question) => ({ kernel, question })));
    const answers = yield* ask(
      input,
      asked.map(({ question }) => question),
    );
    const answered = new Set<ProgramKernel>();
    for (const [i, { kernel }] of asked.entries()) {
      if (!answers[i] || answered.has(kernel)) continue;
      kernel.parameters = answers[i];
      answered.add(kernel);
    }
    open = round.filter(({ kernel, questions }) => questions && !answered.has(kernel));
  }
}

/** Names are given only where every declaration that fits agrees on them. */
function parameterNames({ symbol, parameters }: ProgramKernel, find: FindDeclarations): string[] | undefined {
  const lists = find(symbol)
    .filter((declaration) => declaration.parameters.length === parameters?.length)
    .map((declaration) => declaration.parameters.map(parameterName))
    .filter((names) => names.some(Boolean));
  return lists.every((names) => names.join() === lists[0].join()) ? lists[0] : undefined;
}

/** `input.expressions` are the listed kernels. A failure's log comes from a compile of the user's source alone. */
export function* buildProgram(original: Input, scan: Scan): Steps<Program | { failure: string }> {
  const input = { ...original, headers: [...original.headers] };
  const listed = input.expressions;
  const guesses = guess(scan, listed);
  const questions = [...listed.map((expression) => ({ expression })), ...guesses.values()];
  let output = yield* run(input, questions);
  const answers = output.compiled && questions.length > 0 ? answersIn(output) : [];
  if (questions.length > 0 && (!output.compiled || output.log.includes(PROBE))) output = yield* run(input, []);
  if (!output.compiled) return { failure: output.log };

  const { symbols, cubin, ptx, log } = output;
  const defined = listSymbols(ptx);
  const guessed = new Map([...guesses.keys()].map((name, i) => [name, answers[listed.length + i]]));
  const named = (symbol: string) => ({ name: parseSymbolName(symbol) ?? symbol, symbol });
  const [listedSymbols, variables] = [new Set(symbols), new Set(defined.variables)];
  const unlisted = (symbol: string) => !listedSymbols.has(symbol) && !symbol.includes(PROBE);
  const listedEntries = listed.map((name, i) => ({ name, symbol: symbols[i], parameters: answers[i] }));
  const isVariable = ({ symbol }: { symbol: string }) => variables.has(symbol);
  const found = defined.kernels.filter(unlisted).map(named);
  const namesakes = groupBy(found, ({ name }) => [name]);
  const alone = (name: string) => namesakes.get(name)?.length === 1;
  const kernels: ProgramKernel[] = [
    ...listedEntries.filter((entry) => !isVariable(entry)),
    ...found.map((kernel) => ({ ...kernel, parameters: alone(kernel.name) ? guessed.get(kernel.name) : undefined })),
  ];

  const unanswered = kernels.filter((kernel) => !kernel.parameters);
  for (const kernel of unanswered) kernel.parameters = parseKernelSymbol(kernel.symbol)?.parameters;
  // The toolkit's headers are not scanned, so any of its types may be an enum.
  const mayTakeEnum = ({ parameters }: ProgramKernel) =>
    parameters?.some(({ kind, text }) => kind === "opaque" && (scan.hasEnums || /^(cuda|CU|__nv)/.test(text)));
  const doubtful = unanswered.filter((kernel) => !kernel.parameters || mayTakeEnum(kernel));
  const find = indexDeclarations(scan);
  yield* askForTheRest(forQuestions(input), doubtful, scan, find);
  for (const kernel of kernels) {
    const names = parameterNames(kernel, find);
    if (names) kernel.parameterNames = names;
  }

  const structs = yield* askForLayouts(forQuestions(input), kernels, scan.texts);
  const globals = [
    ...listedEntries.filter(isVariable).map(({ name, symbol }) => ({ name, symbol })),
    ...defined.variables.filter(unlisted).map(named),
  ];
  const image =
    cubin.length > 0 ? ({ image: cubin, format: "cubin" } as const) : ({ image: ptx, format: "ptx" } as const);
  return { ...image, log, fromCache: false, kernels, globals, structs };
}
