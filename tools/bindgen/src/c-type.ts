import { Unmappable } from "./problems.js";

export interface Scalar {
  /** The name of its codec in cuda-sys. */
  code: "i8" | "u8" | "i16" | "u16" | "i32" | "u32" | "i64" | "u64" | "f32" | "f64";
  size: number;
}

// `long` has Linux's size. Since Windows's differs, it is allowed only behind a pointer.
const spellings: Record<Scalar["code"], string[]> = {
  i8: ["signed char", "int8_t"],
  u8: ["char", "unsigned char", "uint8_t"],
  i16: ["short", "int16_t"],
  u16: ["unsigned short", "uint16_t"],
  i32: ["int", "int32_t"],
  u32: ["unsigned int", "uint32_t"],
  i64: ["long long", "int64_t", "long"],
  u64: ["unsigned long long", "uint64_t", "size_t", "unsigned long"],
  f32: ["float"],
  f64: ["double"],
};

export const scalars: ReadonlyMap<string, Scalar> = new Map(
  Object.entries(spellings).flatMap(([code, names]) =>
    names.map((name) => [name, { code, size: Number(code.slice(1)) / 8 } as Scalar] as const),
  ),
);

export interface CType {
  base: string;
  /** One entry per `*`, innermost first: whether what it points to is const. */
  pointers: boolean[];
  /** Of an array, with all its dimensions multiplied. */
  length?: number;
}

export function parseType(text: string): CType {
  const match = /^(const )?(\w+(?: \w+)*?) ?((?:\*(?:const ?)?)*)((?:\[\d+\])*)$/.exec(text);
  if (!match) throw new Unmappable(`it uses the type "${text}"`);
  const stars = match[3].match(/\*(const)?/g) ?? [];
  const pointers = stars.map((_, level) => (level === 0 ? match[1] !== undefined : stars[level - 1] !== "*"));
  const length = match[4].match(/\d+/g)?.reduce((product, each) => product * Number(each), 1);
  return { base: match[2], pointers, ...(length === undefined ? {} : { length }) };
}

/** A C declarator: `char[8]` and `name` give `char name[8]`. */
export function declare(type: string, name: string): string {
  const [, element, length] = /^(.*?)((?:\[\d+\])*)$/.exec(type) as RegExpExecArray;
  return `${element}${element.endsWith("*") ? "" : " "}${name}${length}`;
}
