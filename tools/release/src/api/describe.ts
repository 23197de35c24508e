// Reads declaration files into facts: one line of text for each signature, member and union member, so that
// an addition leaves every earlier fact as it was.
import { sep } from "node:path";
import ts from "typescript";
import type { EntryPoint } from "../repository.js";
import type { Api, Item } from "./snapshot.js";

const printer = ts.createPrinter({ removeComments: true });

function print(node: ts.Node): string {
  return printer
    .printNode(ts.EmitHint.Unspecified, node, node.getSourceFile())
    .replace(/import\("[^"]*"\)\./g, "")
    .replace(/\s+/g, " ")
    .replace(/^(export )?(declare )?|;$/g, "");
}

function isHidden(member: ts.ClassElement | ts.TypeElement): boolean {
  if (member.name && ts.isPrivateIdentifier(member.name)) return true;
  return (ts.getCombinedModifierFlags(member) & ts.ModifierFlags.Private) !== 0;
}

/** The inside of a type that is computed is an implementation, which type tests hold. */
function isComputed(node: ts.Node): boolean {
  return ts.isTypeAliasDeclaration(node) && ts.isConditionalTypeNode(node.type);
}

function factsOfType(head: string, type: ts.TypeNode): string[] {
  if (ts.isTypeLiteralNode(type)) return type.members.map((member) => `${head} { ${print(member)} }`);
  return (ts.isUnionTypeNode(type) ? type.types : [type]).map((member) => `${head} ${print(member)}`);
}

/** The members of a union of strings, such as a checked enum, however they are derived. */
function stringsOf(node: ts.TypeAliasDeclaration, checker: ts.TypeChecker): string[] | undefined {
  const type = checker.getTypeAtLocation(node);
  const members = type.isUnion() ? type.types : [type];
  if (members.every((member) => member.isStringLiteral())) return members.map(({ value }) => value).sort();
  return undefined;
}

function factsOf(node: ts.Declaration, checker: ts.TypeChecker): string[] {
  const parameters = ts.getEffectiveTypeParameterDeclarations(node as ts.DeclarationWithTypeParameters);
  const generic = parameters.length > 0 ? `<${parameters.map(print).join(", ")}>` : "";
  if (ts.isClassDeclaration(node) || ts.isInterfaceDeclaration(node)) {
    const abstract = ts.getCombinedModifierFlags(node) & ts.ModifierFlags.Abstract ? "abstract " : "";
    const bases = (node.heritageClauses ?? []).flatMap((clause) =>
      clause.types.map((type) => `${ts.tokenToString(clause.token)} ${print(type)}`),
    );
    const members = [...node.members].filter((member) => !isHidden(member)).map(print);
    return [`${abstract}${ts.isClassDeclaration(node) ? "class" : "interface"}${generic}`, ...bases, ...members];
  }
  if (isComputed(node)) return [`type${generic} = ...`];
  if (ts.isTypeAliasDeclaration(node)) {
    const head = `type${generic} =`;
    return stringsOf(node, checker)?.map((text) => `${head} "${text}"`) ?? factsOfType(head, node.type);
  }
  if (ts.isVariableDeclaration(node) && node.type) return factsOfType("const:", node.type);
  return [print(node)];
}

/** The API of the package in `folder`: its exports, and under "(reachable)" the types that only they mention. */
export function describeApi(folder: string, entryPoints: EntryPoint[]): Api {
  const program = ts.createProgram(
    entryPoints.map((entry) => entry.types),
    { module: ts.ModuleKind.NodeNext, lib: ["lib.es2023.d.ts"], types: [] },
  );
  const checker = program.getTypeChecker();
  const resolve = (symbol: ts.Symbol) =>
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
  const isOwn = (node: ts.Node) => node.getSourceFile().fileName.startsWith(`${folder.replaceAll(sep, "/")}/`);
  const seen = new Set<ts.Symbol>();

  function describe(symbol: ts.Symbol): Item {
    seen.add(symbol);
    const declarations = symbol.declarations ?? [];
    if (declarations.length === 0) throw new Error(`${symbol.name} is exported, but its declaration is missing.`);
    const own = declarations.filter(isOwn);
    return {
      facts: own.flatMap((node) => factsOf(node, checker)),
      generated: own.some((node) => node.getSourceFile().fileName.includes("/generated/", folder.length)),
    };
  }

  const api: Api = new Map();
  for (const { specifier, types } of entryPoints) {
    const file = program.getSourceFile(types);
    if (!file) throw new Error(`${types} is missing. Run \`npm run build\` first.`);
    const module = checker.getSymbolAtLocation(file);
    const exported = module ? checker.getExportsOfModule(module) : [];
    api.set(specifier, new Map(exported.map((symbol) => [symbol.name, describe(resolve(symbol))])));
  }

  const reachable = new Map<string, Item>();
  function follow(node: ts.Node): void {
    const found = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
    const symbol = found && resolve(found);
    // An unexported class is an internal object, unless an exported one inherits its members.
    const inherited = ts.isExpressionWithTypeArguments(node.parent) ? ts.SymbolFlags.Class : 0;
    const isType = inherited | ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias;
    if (symbol && symbol.flags & isType && !seen.has(symbol) && symbol.declarations?.some(isOwn)) {
      const item = describe(symbol);
      // Unexported types in different files may share a name.
      item.facts.push(...(reachable.get(symbol.name)?.facts ?? []));
      reachable.set(symbol.name, item);
    }
    if (!isComputed(node)) ts.forEachChild(node, follow);
  }
  // The loop also visits what `follow` adds to the set.
  for (const symbol of seen) symbol.declarations?.filter(isOwn).forEach(follow);
  return api.set("(reachable)", reachable);
}
