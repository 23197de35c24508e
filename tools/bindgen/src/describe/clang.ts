import { spawnSync } from "node:child_process";
import { basename } from "node:path";
import { includeLines, type Library } from "../library.js";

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
  /** Added here: whether a top-level declaration is in one of the library's own headers. */
  own?: boolean;
}

export interface Macro {
  body: string;
  takesArguments: boolean;
}

/** One library's headers in one release, as clang sees them. */
export class Translation {
  readonly #clang: string;
  readonly #includes: string[];
  readonly #library: Library;

  constructor(clang: string, includes: string[], library: Library) {
    this.#clang = clang;
    this.#includes = includes;
    this.#library = library;
  }

  #spawn(flags: string[], appended: string): { ok: boolean; stdout: string; stderr: string } {
    const { cppPrelude = "", prototypes = [] } = this.#library;
    const folders = this.#includes.flatMap((folder) => ["-I", folder]);
    const common = ["-x", cppPrelude ? "c++" : "c", "-w", ...folders, "-o", "-", "-"];
    const own = prototypes.map((prototype) => `${prototype};`);
    const input = [cppPrelude, "#include <stddef.h>", includeLines(this.#library), ...own, appended].join("\n");
    const options = { input, encoding: "utf8", maxBuffer: 1 << 29 } as const;
    const { status, stdout, stderr, error } = spawnSync(this.#clang, [...flags, ...common], options);
    if (error) throw error;
    return { ok: status === 0, stdout, stderr };
  }

  #run(flags: string[], appended = ""): string {
    const { ok, stdout, stderr } = this.#spawn(flags, appended);
    if (!ok) throw new Error(`clang cannot read the headers of ${this.#library.name}:\n${stderr}`);
    return stdout;
  }

  #isOwn(file: string): boolean {
    return this.#library.headers.some((header) => basename(header) === basename(file));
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
      const { inner = [], ...rest } = node;
      follow(rest);
      if (node.kind === "LinkageSpecDecl" || node.kind === "TranslationUnitDecl") return inner.flatMap(flatten);
      const own = this.#isOwn(file) || (file === "<stdin>" && node.kind === "FunctionDecl");
      follow(inner);
      return [{ ...node, own }];
    };
    return flatten(JSON.parse(this.#run(["-fsyntax-only", "-Xclang", "-ast-dump=json"])));
  }

  /** Every name that is followed by a parenthesis. It is a quick way to tell which functions a release has. */
  calledNames(): Set<string> {
    return new Set(this.#run(["-E", "-P"]).match(/\w+(?=\s*\()/g));
  }

  /** The macros that the library's headers leave defined, and that are not empty. */
  macros(): Map<string, Macro> {
    const macros = new Map<string, Macro>();
    let own = false;
    for (const line of this.#run(["-E", "-dD"]).split("\n")) {
      const marker = /^# \d+ "(.*)"/.exec(line);
      if (marker) own = this.#isOwn(marker[1]);
      const [, directive, name, parameters, body] = /^#(define|undef) (\w+)(\(.*?\))?(?: (.*))?$/.exec(line) ?? [];
      if (directive === "undef") macros.delete(name);
      else if (own && body?.trim()) macros.set(name, { body: body.trim(), takesArguments: parameters !== undefined });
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

  /** The values of integer constant expressions, as `long long`. One that is no such expression gives `undefined`. */
  evaluate(expressions: string[]): (bigint | undefined)[] {
    const probes = (wrong: Set<number>) =>
      expressions
        .map((text, index) =>
          wrong.has(index) ? "" : `#line 1 "probe_${index}"\nlong long probe_${index} = (long long)(${text});`,
        )
        .join("\n");
    const flags = ["-S", "-emit-llvm", "-ferror-limit=0"];
    const first = this.#spawn(flags, probes(new Set()));
    const wrong = new Set([...first.stderr.matchAll(/^probe_(\d+):.*error/gm)].map((match) => +match[1]));
    const assembly = first.ok ? first.stdout : this.#run(flags, probes(wrong));
    const values = new Map(
      [...assembly.matchAll(/^@probe_(\d+) = .*global i64 (-?\d+)/gm)].map((match) => [+match[1], BigInt(match[2])]),
    );
    return expressions.map((_, index) => values.get(index));
  }
}
