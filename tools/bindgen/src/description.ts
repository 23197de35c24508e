// The committed description of one C library. A type is C text without `struct`, `union` or `enum`:
// `const CUgraphNode **`, `char[64]`.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export interface Parameter {
  name: string;
  type: string;
}

export interface Signature {
  returns: string;
  parameters: Parameter[];
}

export interface Field extends Parameter {
  offset: number;
}

/** A struct or union member without a name. Its fields' offsets count from the enclosing named record. */
export interface AnonymousMember {
  anonymous: "struct" | "union";
  fields: Member[];
}

export type Member = Field | AnonymousMember;

export interface RecordDeclaration {
  kind: "struct" | "union";
  name: string;
  /** How C names the type. It differs from `name` where the header gave it none. */
  spelling: string;
  size: number;
  alignment: number;
  fields: Member[];
}

export interface EnumDeclaration {
  kind: "enum";
  name: string;
  spelling: string;
  members: Record<string, number>;
}

export interface CallbackDeclaration extends Signature {
  kind: "callback";
  name: string;
}

export type TypeDeclaration =
  | RecordDeclaration
  | EnumDeclaration
  | CallbackDeclaration
  | { kind: "typedef"; name: string; type: string }
  | { kind: "opaque"; name: string };

export interface Constant {
  name: string;
  type: string;
  /** A string is text, or the digits of an integer beyond 2^53. An object has the fields of a struct. */
  value: number | string | Record<string, number | string>;
}

export interface Skipped {
  name: string;
  reason: string;
}

export interface CFunction extends Signature {
  name: string;
  symbol: string;
  /** Further names that the header gives the symbol. */
  aliases?: string[];
  /** The first version known to have the symbol, as CUDA counts (12080). Absent if the oldest one read has it. */
  since?: number;
  deprecated?: true;
}

export interface Description {
  library: string;
  /** Each comes after those that it uses. */
  types: TypeDeclaration[];
  constants: Constant[];
  functions: CFunction[];
  skipped: Skipped[];
}

export const repositoryRoot: string = fileURLToPath(new URL("../../..", import.meta.url));

export function descriptionPath(library: string): string {
  return `tools/bindgen/generated/${library}.json`;
}

export function readDescription(library: string): Description {
  return JSON.parse(readFileSync(join(repositoryRoot, descriptionPath(library)), "utf8"));
}

/** One declaration to a line, so that a new toolkit gives a readable diff. */
export function formatDescription({ library, ...lists }: Description): string {
  const sections = Object.entries(lists).map(
    ([key, items]) => `"${key}": [\n${items.map((item) => JSON.stringify(item)).join(",\n")}\n]`,
  );
  return `{\n"generatedBy": "tools/bindgen",\n"library": "${library}",\n${sections.join(",\n")}\n}\n`;
}

export function fieldsOf(members: Member[]): Field[] {
  return members.flatMap((member) => ("anonymous" in member ? fieldsOf(member.fields) : [member]));
}
