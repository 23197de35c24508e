export interface Scalar {
  /** The name of its codec in cuda-sys. */
  code: "i8" | "u8" | "i16" | "u16" | "i32" | "u32" | "i64" | "u64" | "f32" | "f64";
  size: number;
}

// `long` is absent because its size differs between Linux and Windows.
const spellings: Record<Scalar["code"], string[]> = {
  i8: ["signed char", "int8_t"],
  u8: ["char", "unsigned char", "uint8_t"],
  i16: ["short", "int16_t"],
  u16: ["unsigned short", "uint16_t"],
  i32: ["int", "int32_t"],
  u32: ["unsigned int", "uint32_t"],
  i64: ["long long", "int64_t"],
  u64: ["unsigned long long", "uint64_t", "size_t"],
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
  length?: number;
}

export function parseType(text: string): CType {
  const match = /^(const )?(\w+(?: \w+)*?) ?((?:\*(?:const ?)?)*)(?:\[(\d+)\])?$/.exec(text);
  if (!match) throw new Error(`Cannot map the C type "${text}".`);
  const stars = match[3].match(/\*(const)?/g) ?? [];
  const pointers = stars.map((_, level) => (level === 0 ? match[1] !== undefined : stars[level - 1] !== "*"));
  return { base: match[2], pointers, ...(match[4] ? { length: Number(match[4]) } : {}) };
}

/** A C declarator: `char[8]` and `name` give `char name[8]`. */
export function declare(type: string, name: string): string {
  const [, element, length = ""] = /^(.*?)(\[\d+\])?$/.exec(type) as RegExpExecArray;
  return `${element}${element.endsWith("*") ? "" : " "}${name}${length}`;
}
