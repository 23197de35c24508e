// Describes a library as the headers of one release declare it.
import type { CFunction, Constant, Description, Skipped } from "../description.js";
import { byPattern, type Library } from "../library.js";
import { Problems, Unmappable } from "../problems.js";
import type { SyntaxNode, Translation } from "./clang.js";
import { describeConstant, describeInitializer } from "./constants.js";
import { type Measure, TypeCollector } from "./types.js";

const INLINE = "an inline function, which has no symbol";
const TAKES_ARGUMENTS = "a macro with arguments";

function describeFunction(node: SyntaxNode, macros: Map<string, string>, types: TypeCollector): CFunction {
  const symbol = node.name as string;
  if (node.variadic) throw new Unmappable("it is variadic");
  const names = [...macros].filter(([name, body]) => body === symbol && name !== symbol).map(([name]) => name);
  const name = names.find((candidate) => candidate === symbol.replace(/_v\d+/, "")) ?? symbol;
  const aliases = [...names, symbol].filter((alias) => alias !== name);
  const inner = node.inner ?? [];
  return {
    name,
    symbol,
    ...(aliases.length > 0 && { aliases }),
    returns: types.use((node.type?.qualType ?? "").split("(")[0].trim(), name),
    parameters: inner
      .filter((child) => child.kind === "ParmVarDecl")
      .map((child, index) => {
        const parameter = child.name ?? `argument${index + 1}`;
        return { name: parameter, type: types.use(child.type?.qualType ?? "", `${name}_${parameter}`) };
      }),
    ...(inner.some((child) => child.kind === "DeprecatedAttr") && { deprecated: true }),
  };
}

/** Whether a macro is for the compiler, or names a function. cuBLAS also renames a few that it does not have. */
function standsForNoValue(name: string, body: string, functionNames: Set<string | undefined>): boolean {
  const isKeyword = /^$|^(__attribute__|extern|static|inline|__inline__)\b/.test(body);
  return isKeyword || functionNames.has(body) || body.replace(/_v\d+/, "") === name;
}

/** Throws an error that names every declaration that cannot be mapped. */
export function describeRelease(library: Library, translation: Translation): Description {
  const problems = new Problems(library.name);
  const questions: Parameters<Measure>[] = [];
  const measure: Measure = (...question) => questions.push(question);
  const nodes = translation.declarations();
  const skipped = new Map<string, string>();
  const isSkipped = (name: string, always?: string): boolean => {
    const reason = byPattern(library.skip, name) ?? always;
    if (reason) skipped.set(name, reason);
    return reason !== undefined;
  };
  const types = new TypeCollector(nodes, measure, { opaque: library.opaque ?? [], isSkipped });

  const names = [...translation.macros()]
    .filter(([name]) => !name.startsWith("_"))
    .filter(([name, { takesArguments }]) => !isSkipped(name, takesArguments ? TAKES_ARGUMENTS : undefined))
    .map(([name]) => name);
  const bodies = translation.expand(names);
  const macros = new Map(names.map((name, index) => [name, bodies[index]]));

  const functions = new Map<string | undefined, CFunction>();
  const own = nodes.filter((node) => node.own);
  for (const node of own) {
    const { name = "an unnamed type", kind, inline } = node;
    if (functions.has(name) || isSkipped(name, inline ? INLINE : undefined)) continue;
    problems.attempt(name, () => {
      if (kind === "VarDecl") throw new Unmappable("it is a variable");
      if (kind === "FunctionDecl") functions.set(name, describeFunction(node, macros, types));
      else types.add(node);
    });
  }

  const functionNames = new Set(own.filter(({ kind }) => kind === "FunctionDecl").map(({ name }) => name));
  const constants: Constant[] = [];
  const bareMembers = own.filter((node) => types.isBareEnum(node)).flatMap(({ inner = [] }) => inner);
  for (const { kind, name = "" } of bareMembers) {
    if (kind === "EnumConstantDecl" && !isSkipped(name)) constants.push(describeConstant(name, name, types, measure));
  }
  for (const [name, body] of macros) {
    const struct = library.initializers?.[name];
    problems.attempt(name, () => {
      if (struct) constants.push(describeInitializer(name, struct, types, measure));
      else if (types.has(body)) types.alias(name, body);
      else if (!standsForNoValue(name, body, functionNames))
        constants.push(describeConstant(name, body, types, measure));
    });
  }

  const values = translation.evaluate(questions.map(([expression]) => expression));
  for (const [index, [expression, store]] of questions.entries()) {
    const value = values[index];
    if (value === undefined) problems.add(expression, "it is not a constant");
    else store(value);
  }
  problems.throwIfAny();
  // An inline overload of a function that has a symbol leaves nothing out.
  const left: Skipped[] = [...skipped].flatMap(([name, reason]) => (functions.has(name) ? [] : { name, reason }));
  return {
    library: library.name,
    types: types.declarations,
    constants,
    functions: [...functions.values()],
    skipped: left,
  };
}
