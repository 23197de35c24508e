import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { CFunction } from "../description.js";
import type { Library } from "../libraries.js";

const stem = (symbol: string) => symbol.replace(/_v\d+$/, "");
const revision = (symbol: string) => Number(/_v(\d+)$/.exec(symbol)?.[1] ?? 1);

/** Sets `since` on each function where a header or the configuration tells it. */
export function addVersions(functions: CFunction[], library: Library, include: string): void {
  for (const [pattern, since] of Object.entries(library.since ?? {})) {
    for (const entry of functions) if (new RegExp(pattern).test(entry.name)) entry.since = since;
  }
  if (!library.versionHeader) return;
  const typedefs = [...readFileSync(join(include, library.versionHeader), "utf8").matchAll(/PFN_(\w+)_v(\d+)\)/g)];
  for (const entry of functions) {
    const name = stem(entry.symbol);
    const versions = typedefs.filter((match) => match[1] === name).map((match) => Number(match[2]));
    // The newest symbol goes with the newest typedef, the one before with the one before.
    const newest = Math.max(...functions.filter((f) => stem(f.symbol) === name).map((f) => revision(f.symbol)));
    entry.since = versions.sort((a, b) => b - a)[newest - revision(entry.symbol)];
    if (!entry.since) throw new Error(`${library.versionHeader} has no version for ${entry.symbol}.`);
  }
}
