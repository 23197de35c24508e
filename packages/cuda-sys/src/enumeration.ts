/** A member of the C enum `Name`. A plain number passes too; another enum's member does not. */
export type EnumValue<Name extends string> = number & { readonly __enum?: Name };

export function enumeration<Name extends string, Member extends string>(
  _name: Name,
  members: Record<Member, number>,
): { readonly [Key in Member]: EnumValue<Name> } {
  return Object.freeze(members);
}

/** The C name of an enum's value: the first one, if it has several, and `undefined` if it has none. */
export function enumName<Members extends Readonly<Record<string, number>>>(
  members: Members,
  value: number,
): (keyof Members & string) | undefined {
  if (typeof members !== "object" || members === null) {
    throw new TypeError(`enumName: expected an enum such as CUresult, but got ${String(members)}.`);
  }
  return Object.keys(members).find((name) => members[name] === value);
}
