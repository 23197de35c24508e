import { execFileSync } from "node:child_process";
import { basename } from "node:path";
import type { Library } from "../libraries.js";

export interface Toolchain {
  clang: string;
  include: string;
}

/** The parts of a node of clang's JSON syntax tree that are read. */
export interface SyntaxNode {
  id: string;
  kind: string;
  name?: string;
  type?: { qualType: string };
  inner?: SyntaxNode[];
  tagUsed?: "struct" | "union";
  completeDefinition?: boolean;
  isImplicit?: boolean;
  isBitfield?: boolean;
  variadic?: boolean;
  inline?: boolean;
  decl?: { id: string };
  /** Added here: the name of the header that a top-level declaration is in. */
  header?: string;
}

/** One library's header, as clang sees it. */
export class Translation {
  readonly #toolchain: Toolchain;
  readonly #library: Library;

  constructor(toolchain: Toolchain, library: Library) {
    this.#toolchain = toolchain;
    this.#library = library;
  }

  #run(flags: string[], appended = ""): string {
    const { cppPrelude, headers } = this.#library;
    const common = ["-x", cppPrelude ? "c++" : "c", "-w", "-I", this.#toolchain.include, "-o", "-", "-"];
    const input = `${cppPrelude ?? ""}\n#include <stddef.h>\n#include <${headers[0]}>\n${appended}`;
    return execFileSync(this.#toolchain.clang, [...flags, ...common], { input, encoding: "utf8", maxBuffer: 1 << 29 });
  }

  declarations(): SyntaxNode[] {
    // clang names a file only where it differs from the last one that it printed.
    let file = "";
    const follow = (value: object): void => {
      for (const [key, child] of Object.entries(value)) {
        if (key === "file") file = child;
        else if (typeof child === "object" && child && key !== "includedFrom") follow(child);
      }
    };
    const flatten = (node: SyntaxNode): SyntaxNode[] => {
      const { inner = [], ...own } = node;
      follow(own);
      if (node.kind === "LinkageSpecDecl" || node.kind === "TranslationUnitDecl") return inner.flatMap(flatten);
      const header = basename(file);
      follow(inner);
      return [{ ...node, header }];
    };
    return flatten(JSON.parse(this.#run(["-fsyntax-only", "-Xclang", "-ast-dump=json"])));
  }

  /** The object-like macros that the library's headers leave defined, with their bodies. */
  macros(): Map<string, string> {
    const macros = new Map<string, string>();
    let own = false;
    for (const line of this.#run(["-E", "-dD"]).split("\n")) {
      const marker = /^# \d+ "(.*)"/.exec(line);
      if (marker) own = this.#library.headers.includes(basename(marker[1]));
      const [, directive, name, body] = /^#(define|undef) (\w+)(?: (.*))?$/.exec(line) ?? [];
      if (directive === "undef") macros.delete(name);
      else if (own && body?.trim()) macros.set(name, body.trim());
    }
    return macros;
  }

  /** What each macro expands to in the end. */
  expand(names: string[]): string[] {
    const text = this.#run(["-E", "-P"], names.map((name) => `@ ${name}`).join("\n"));
    return text
      .split("@")
      .slice(-names.length)
      .map((body) => body.trim());
  }

  /** The values of integer constant expressions. */
  evaluate(expressions: string[]): number[] {
    const lines = expressions.map((expression, index) => `long long probe_${index} = (long long)(${expression});`);
    const assembly = this.#run(["-S", "-emit-llvm"], lines.join("\n"));
    const values = new Map(
      [...assembly.matchAll(/^@probe_(\d+) = .*global i64 (-?\d+)/gm)].map((match) => [+match[1], +match[2]]),
    );
    return expressions.map((expression, index) => {
      const value = values.get(index);
      if (!Number.isSafeInteger(value)) throw new Error(`Cannot map the value of ${expression}.`);
      return value as number;
    });
  }
}
