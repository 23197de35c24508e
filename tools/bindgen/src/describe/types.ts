import { parseType, scalars } from "../c-type.js";
import type { EnumDeclaration, Member, RecordDeclaration, TypeDeclaration } from "../description.js";
import { Unmappable } from "../problems.js";
import type { SyntaxNode } from "./clang.js";

/** Asks for the value of a C expression, which arrives once all have been asked for. */
export type Measure = (expression: string, store: (value: bigint) => void) => void;

interface Omissions {
  opaque: string[];
  /** Asked of a type's name, or of `Type.field`. */
  isSkipped(name: string): boolean;
}

const isRecord = (node: SyntaxNode) => node.kind === "RecordDecl" || node.kind === "CXXRecordDecl";
const isDefinition = (node: SyntaxNode) => node.kind === "EnumDecl" || (isRecord(node) && node.completeDefinition);
const typeText = (node: SyntaxNode) => node.type?.qualType ?? "";

function referencedId(node: SyntaxNode): string | undefined {
  return node.decl?.id ?? (node.inner?.[0] && referencedId(node.inner[0]));
}

/** Collects type declarations on demand, each after those that it uses. */
export class TypeCollector {
  readonly declarations: TypeDeclaration[] = [];
  readonly #seen = new Set<string>();
  readonly #nodes = new Map<string, SyntaxNode>();
  /** The ids of the untagged types that a typedef names. */
  readonly #named = new Set<string>();
  readonly #untagged = new Map<string, SyntaxNode>();
  readonly #omissions: Omissions;
  readonly #measure: (expression: string, store: (value: number) => void) => void;

  constructor(nodes: SyntaxNode[], measure: Measure, omissions: Omissions) {
    this.#omissions = omissions;
    this.#measure = (expression, store) => measure(expression, (value) => store(Number(value)));
    const index = (node: SyntaxNode): void => {
      if (!isDefinition(node)) return;
      if (node.name) this.#nodes.set(node.name, node);
      else this.#untagged.set(node.id, node);
      node.inner?.forEach(index);
    };
    for (const node of nodes) if (node.kind === "TypedefDecl") this.#nodes.set(node.name as string, node);
    // A tag wins over a typedef of the same name.
    nodes.forEach(index);
  }

  has(name: string): boolean {
    return this.#nodes.has(name);
  }

  /** Whether a node is an enum that neither a tag nor a typedef names, so that its members are plain constants. */
  isBareEnum(node: SyntaxNode): boolean {
    return node.kind === "EnumDecl" && !node.name && !this.#named.has(node.id);
  }

  /** The struct that a name stands for. */
  record(name: string): RecordDeclaration {
    this.#require(name);
    const type = this.declarations.find((each) => each.name === name);
    if (type?.kind === "typedef") return this.record(type.type);
    if (type?.kind !== "struct") throw new Unmappable(`${name} is not a struct`);
    return type;
  }

  /** Describes a declaration of the library's own, if it declares a type. */
  add(node: SyntaxNode): void {
    if (node.name && (node.kind === "TypedefDecl" || isDefinition(node))) this.#require(node.name);
  }

  /** Returns clang's type in the description's form. A function pointer without a typedef is named `owner`. */
  use(clangType: string, owner: string): string {
    const text = clangType.replace(/\b(struct|union|enum) /g, "");
    const callback = /^(.*?) ?\(\*\)\((.*)\)$/.exec(text);
    if (!callback) {
      const { base, pointers } = parseType(text);
      if (/^(unsigned )?long$/.test(base) && pointers.length === 0) {
        throw new Unmappable(`${owner} is of the type "${base}", whose size differs between Linux and Windows`);
      }
      this.#require(base);
      return text;
    }
    const types = callback[2] === "void" || callback[2] === "" ? [] : callback[2].split(", ");
    const parameters = types.map((type, index) => ({ name: `argument${index + 1}`, type: this.use(type, owner) }));
    this.declarations.push({ kind: "callback", name: owner, returns: this.use(callback[1], owner), parameters });
    return owner;
  }

  alias(name: string, type: string): void {
    this.declarations.push({ kind: "typedef", name, type: this.use(type, name) });
  }

  #require(name: string): void {
    if (name === "void" || scalars.has(name) || this.#seen.has(name)) return;
    if (/\b(long|_Bool|bool|wchar_t)\b/.test(name)) throw new Unmappable(`it uses the type "${name}"`);
    if (this.#omissions.isSkipped(name)) throw new Unmappable(`it uses ${name}, which is skipped`);
    this.#seen.add(name);
    const node = this.#omissions.opaque.includes(name) ? undefined : this.#nodes.get(name);
    if (!node) this.declarations.push({ kind: "opaque", name });
    else if (node.kind === "TypedefDecl") this.#typedef(node, name);
    else this.#define(node, name, `${node.tagUsed ?? "enum"} ${name}`);
  }

  #typedef(node: SyntaxNode, name: string): void {
    const direct = !/[*[]/.test(typeText(node)) && /^(struct|union|enum) /.test(typeText(node));
    const untagged = direct ? this.#untagged.get(referencedId(node) ?? "") : undefined;
    if (untagged) {
      this.#named.add(untagged.id);
      this.#define(untagged, name, name);
      return;
    }
    const type = this.use(typeText(node), name);
    if (type !== name) this.declarations.push({ kind: "typedef", name, type });
    else if (direct) this.declarations.push({ kind: "opaque", name });
  }

  #define(node: SyntaxNode, name: string, spelling: string): void {
    if (node.kind === "EnumDecl") {
      const declaration: EnumDeclaration = { kind: "enum", name, spelling, members: {} };
      for (const member of node.inner ?? []) {
        if (member.kind !== "EnumConstantDecl") continue;
        this.#measure(member.name as string, (value) => {
          declaration.members[member.name as string] = value;
        });
      }
      this.declarations.push(declaration);
      return;
    }
    const kind = node.tagUsed as RecordDeclaration["kind"];
    const record: RecordDeclaration = { kind, name, spelling, size: 0, alignment: 0, fields: [] };
    record.fields = this.#members(node, record);
    this.#measure(`sizeof(${spelling})`, (size) => Object.assign(record, { size }));
    this.#measure(`__alignof__(${spelling})`, (alignment) => Object.assign(record, { alignment }));
    this.declarations.push(record);
  }

  #members(node: SyntaxNode, record: RecordDeclaration): Member[] {
    const members: Member[] = [];
    let nested = node;
    for (const child of node.inner ?? []) {
      if (isDefinition(child)) nested = child;
      if (child.kind !== "FieldDecl") continue;
      const { name } = child;
      if (this.#omissions.isSkipped(`${record.name}.${name}`)) continue;
      if (child.isBitfield) throw new Unmappable(`${record.name}.${name} is a bit field`);
      if (!name) {
        members.push({ anonymous: nested.tagUsed as "struct" | "union", fields: this.#members(nested, record) });
        continue;
      }
      const field = { name, type: `${record.name.replace(/_(st|union)$/, "")}_${name}`, offset: 0 };
      const spelling = `__typeof__(((${record.spelling} *)0)->${name})`;
      if (/\((unnamed|anonymous)/.test(typeText(child))) {
        const [, dimensions] = /\)((?:\[\d+\])*)$/.exec(typeText(child)) ?? [];
        if (dimensions === undefined) throw new Unmappable(`${record.name}.${name} points to a type without a name`);
        this.#define(nested, field.type, spelling.replace(/\)$/, `${dimensions.replace(/\d+/g, "0")})`));
        field.type += dimensions;
      } else if (nested !== node && typeText(child) === `${nested.tagUsed} ${nested.name}`) {
        // C++ scopes a nested tag, so the field's type is the only spelling that both languages know.
        field.type = nested.name as string;
        if (!this.#seen.has(field.type)) this.#define(nested, field.type, spelling);
        this.#seen.add(field.type);
      } else if (name === "reserved" && child === node.inner?.at(-1) && /^long\[/.test(typeText(child))) {
        // Windows has 32-bit longs. At the end of a struct, the larger form serves there too.
        field.type = `long ${typeText(child)}`;
      } else {
        field.type = this.use(typeText(child), field.type);
      }
      this.#measure(`offsetof(${record.spelling}, ${name})`, (offset) => Object.assign(field, { offset }));
      members.push(field);
    }
    return members;
  }
}
