import type { CFunction, Constant, Description } from "../description.js";
import type { Library } from "../libraries.js";
import { type SyntaxNode, type Toolchain, Translation } from "./clang.js";
import { type Measure, TypeCollector } from "./types.js";
import { addVersions } from "./versions.js";

function describeFunction(node: SyntaxNode, macros: Map<string, string>, types: TypeCollector): CFunction {
  const symbol = node.name as string;
  if (node.variadic) throw new Error(`Cannot map ${symbol}, which is variadic.`);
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

function firstVersion(name: string, functions: CFunction[]): CFunction {
  const current = functions.find((entry) => entry.name === name);
  if (!current) throw new Error(`${name} is listed under firstVersions, but the header does not declare it.`);
  return { name: `${name}_v1`, symbol: name, returns: current.returns, parameters: current.parameters };
}

/** Reads a library's headers. Throws on anything that it cannot map. */
export function describe(library: Library, toolchain: Toolchain): Description {
  const translation = new Translation(toolchain, library);
  const questions: Parameters<Measure>[] = [];
  const measure: Measure = (...question) => questions.push(question);
  const nodes = translation.declarations();
  const types = new TypeCollector(nodes, measure);

  const names = [...translation.macros().keys()].filter((name) => !name.startsWith("_"));
  const bodies = translation.expand(names);
  const macros = new Map(names.map((name, index) => [name, bodies[index]]));

  const functions: CFunction[] = [];
  for (const node of nodes.filter(({ header }) => library.headers.includes(header as string))) {
    if (node.kind === "VarDecl") throw new Error(`Cannot map the variable ${node.name}.`);
    if (node.kind !== "FunctionDecl") types.add(node);
    // An inline function has no symbol in the library.
    else if (!node.inline && !functions.some(({ symbol }) => symbol === node.name)) {
      functions.push(describeFunction(node, macros, types));
    }
  }

  const constants: Constant[] = [];
  for (const [name, body] of macros) {
    const isAttribute = body === "" || body.startsWith("__attribute__");
    // cuBLAS also renames a few functions that it does not have.
    const isRenaming = body.replace(/_v\d+/, "") === name && !types.has(body);
    if (isAttribute || isRenaming || functions.some(({ symbol }) => symbol === body)) continue;
    if (types.has(body)) {
      types.alias(name, body);
      continue;
    }
    if (/["']|\d\.|\.\d/.test(body)) throw new Error(`Cannot map the macro ${name}, which is not an integer.`);
    const cast = /^\(\((\w+) ?(\*?)\)/.exec(body);
    const constant = { name, type: cast ? types.use(`${cast[1]} ${cast[2]}`.trim(), name) : "int", value: 0 };
    measure(name, (value) => Object.assign(constant, { value }));
    constants.push(constant);
  }

  const values = translation.evaluate(questions.map(([expression]) => expression));
  for (const [index, [, store]] of questions.entries()) store(values[index]);
  functions.push(...(library.firstVersions ?? []).map((name) => firstVersion(name, functions)));
  addVersions(functions, library, toolchain.include);
  return { library: library.name, types: types.declarations, constants, functions };
}
