// What each C type of a library means to JavaScript.
import { parseType, type Scalar, scalars } from "./c-type.js";
import type { CallbackDeclaration, Description, RecordDeclaration, TypeDeclaration } from "./description.js";
import type { Library } from "./library.js";
import { Unmappable } from "./problems.js";

/** `name` is the TypeScript type, as near as possible to how the header spelled it. */
export type Resolved =
  | { kind: "void" }
  | { kind: "opaque"; tag: string }
  | ({ kind: "scalar"; name: string; character: boolean } & Scalar)
  | { kind: "handle"; name: string; tag: string }
  | { kind: "record"; name: string; record: RecordDeclaration }
  | { kind: "callback"; name: string; callback: CallbackDeclaration }
  | { kind: "pointer"; to: Resolved; constant: boolean; image?: true }
  | { kind: "array"; of: Resolved; length: number };

const isInternal = (name: string) => /_(st|enum|union)$/.test(name);

export class Model {
  readonly library: Library;
  readonly description: Description;
  readonly #types: Map<string, TypeDeclaration>;

  constructor(library: Library, description: Description) {
    this.library = library;
    this.description = description;
    this.#types = new Map(description.types.map((type) => [type.name, type]));
  }

  /** The struct, enum or other declaration that a chain of plain typedefs ends in. */
  definition(name: string): TypeDeclaration | undefined {
    const type = this.#types.get(name);
    return type?.kind === "typedef" && this.#types.has(type.type) ? this.definition(type.type) : type;
  }

  /** The names under which an enum or record is exported. The first is the one that messages use. */
  names(tag: string): string[] {
    const all = this.description.types.map(({ name }) => name).filter((name) => this.definition(name)?.name === tag);
    const rank = (name: string) => (isInternal(name) ? 2 : /_v\d+$/.test(name) ? 1 : 0);
    return all.sort((a, b) => rank(a) - rank(b)).filter((name, index) => index === 0 || !isInternal(name));
  }

  resolve(text: string): Resolved {
    const { base, pointers, length } = parseType(text);
    let type = this.#named(base);
    for (const constant of pointers) {
      type =
        type.kind === "opaque"
          ? { kind: "handle", name: `Handle<"${type.tag}">`, tag: type.tag }
          : { kind: "pointer", to: type, constant };
    }
    if (length === undefined) return type;
    // An array of arrays is flat.
    return type.kind === "array" ? { ...type, length: length * type.length } : { kind: "array", of: type, length };
  }

  /** The type of a function's parameter, with what the library's configuration says of it. */
  resolveParameter(owner: string, parameter: { name: string; type: string }): Resolved {
    const type = this.resolve(parameter.type);
    if (this.library.images?.[owner] !== parameter.name) return type;
    return type.kind === "pointer" && type.to.kind === "void"
      ? { ...type, image: true }
      : cannotMap(type, `${owner}'s image`);
  }

  #named(name: string): Resolved {
    if (name === "void") return { kind: "void" };
    const scalar = scalars.get(name);
    if (scalar) {
      const wide = scalar.code === "i64" || scalar.code === "u64";
      return { kind: "scalar", name: wide ? "bigint" : "number", character: name === "char", ...scalar };
    }
    const type = this.#types.get(name);
    const exported = () => (isInternal(name) ? this.names(this.definition(name)?.name as string)[0] : name);
    if (!type) throw new Error(`${this.library.name}: the description lacks the type ${name}.`);
    switch (type.kind) {
      case "opaque":
        return { kind: "opaque", tag: name };
      case "callback":
        return { kind: "callback", name, callback: type };
      case "enum": {
        const code = Object.values(type.members).some((value) => value >= 2 ** 31) ? "u32" : "i32";
        return { kind: "scalar", name: exported(), character: false, code, size: 4 };
      }
      case "typedef": {
        if (this.library.handles?.includes(name)) return { kind: "handle", name, tag: name };
        const target = this.resolve(type.type);
        return "name" in target ? { ...target, name: exported() } : target;
      }
      default:
        return { kind: "record", name: exported(), record: type };
    }
  }

  /** Whether a pointer takes an array: of strings, of pointers, or none. */
  listOf(type: Resolved, name: string): "strings" | "pointers" | undefined {
    if (type.kind !== "pointer" || type.to.kind !== "pointer") return undefined;
    const goesIn = type.constant || this.library.pointerLists?.test(name);
    if (goesIn && isText(type.to)) return "strings";
    return goesIn && type.to.to.kind === "void" ? "pointers" : undefined;
  }
}

export function isText(type: Resolved): boolean {
  return type.kind === "pointer" && type.constant && type.to.kind === "scalar" && type.to.character;
}

export function sizeOf(type: Resolved): number {
  if (type.kind === "void" || type.kind === "opaque") return 0;
  if (type.kind === "scalar") return type.size;
  if (type.kind === "record") return type.record.size;
  return type.kind === "array" ? type.length * sizeOf(type.of) : 8;
}

export function cannotMap(type: Resolved, where: string): never {
  throw new Unmappable(`${where} has a type of the kind "${type.kind}"`);
}
