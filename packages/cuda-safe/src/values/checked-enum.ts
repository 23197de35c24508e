import { describe } from "./describe.js";

/** The companion of a union of names that stand for a C enum's members. */
export interface CheckedEnum<Name extends string> {
  /** In the order of their C values. */
  readonly values: readonly Name[];
  /** Returns `value` if it is one of `values`, and otherwise throws an error that lists them. */
  parse(value: unknown): Name;
  toRaw(value: Name): number;
  fromRaw(raw: number): Name;
  /** Orders by C value, as `Array.prototype.sort` wants. */
  compare(a: Name, b: Name): number;
}

type Camel<Words extends string> = Words extends `${infer First}_${infer Rest}`
  ? `${First}${Capitalize<Camel<Rest>>}`
  : Words;

type Member<Rest extends string> = Rest extends Uppercase<Rest> ? Camel<Lowercase<Rest>> : Uncapitalize<Rest>;

/** The camelCase names of the members of `Raw`, without their prefix and without the sentinel. */
export type NamesOf<Raw, Prefix extends string> = {
  [Key in keyof Raw]: Key extends `${Prefix}${infer Rest}` ? (Rest extends "MAX" ? never : Member<Rest>) : never;
}[keyof Raw];

function memberName(rest: string): string {
  if (rest !== rest.toUpperCase()) return rest[0].toLowerCase() + rest.slice(1);
  return rest.toLowerCase().replace(/_(.)/g, (_, letter: string) => letter.toUpperCase());
}

export function checkedEnum<Raw extends Readonly<Record<string, number>>, Prefix extends string>(
  title: string,
  raw: Raw,
  prefix: Prefix,
): CheckedEnum<NamesOf<Raw, Prefix>> {
  type Name = NamesOf<Raw, Prefix>;
  let table: { members: Map<unknown, number>; values: readonly Name[] } | undefined;

  /** Built on first use, which keeps the import fast. */
  function getTable(): NonNullable<typeof table> {
    if (table) return table;
    const members = new Map<unknown, number>(
      Object.entries(raw)
        .filter(([key]) => key.startsWith(prefix) && key !== `${prefix}MAX`)
        .sort((a, b) => a[1] - b[1])
        .map(([key, value]) => [memberName(key.slice(prefix.length)), value]),
    );
    table = { members, values: Object.freeze([...members.keys()] as Name[]) };
    return table;
  }

  function toRaw(value: unknown): number {
    const { members, values } = getTable();
    const found = members.get(value);
    if (found !== undefined) return found;
    throw new TypeError(
      `${describe(value)} is not a valid ${title}. Use one of ${values.map((v) => `"${v}"`).join(", ")}.`,
    );
  }

  return Object.freeze({
    get values() {
      return getTable().values;
    },
    toRaw,
    parse(value: unknown): Name {
      toRaw(value);
      return value as Name;
    },
    fromRaw(value: number): Name {
      const { members, values } = getTable();
      const found = values.find((name) => members.get(name) === value);
      if (found !== undefined) return found;
      const choices = values.map((name) => `${members.get(name)} (${name})`).join(", ");
      throw new RangeError(`${describe(value)} is not the C value of a ${title}. Use one of ${choices}.`);
    },
    compare: (a: Name, b: Name) => toRaw(a) - toRaw(b),
  });
}
