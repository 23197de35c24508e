import { parseArgs } from "node:util";

/** Reads `--name number` from the command line for each of `defaults`. */
export function countOptions<Name extends string>(defaults: Record<Name, number>): Record<Name, number> {
  const options = Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: "string" as const }]));
  const counts = { ...defaults };
  for (const [name, text] of Object.entries(parseArgs({ options }).values)) {
    if (!/^\d+$/.test(String(text))) throw new RangeError(`--${name} must be a whole number, but is "${text}".`);
    counts[name as Name] = Number(text);
  }
  return counts;
}
