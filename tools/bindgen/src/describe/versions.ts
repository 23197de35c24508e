// Finds the version that introduced each function.
import { readFileSync } from "node:fs";
import type { CFunction } from "../description.js";
import { byPattern, type Library, oldestVersion } from "../library.js";
import { findHeader, releases, type Toolchain, versionOf } from "../toolchain.js";
import { Translation } from "./clang.js";

const stem = (symbol: string) => symbol.replace(/_v\d+$/, "");
const revision = (symbol: string) => Number(/_v(\d+)$/.exec(symbol)?.[1] ?? 1);

function fromTypedefs(header: string, functions: CFunction[]): (symbol: string) => number | undefined {
  const typedefs = [...readFileSync(header, "utf8").matchAll(/PFN_(\w+)_v(\d+)\)/g)];
  return (symbol) => {
    const name = stem(symbol);
    const versions = typedefs.filter((match) => match[1] === name).map((match) => Number(match[2]));
    // The newest symbol goes with the newest typedef, the one before with the one before.
    const newest = Math.max(...functions.filter((f) => stem(f.symbol) === name).map((f) => revision(f.symbol)));
    return versions.sort((a, b) => b - a)[newest - revision(symbol)];
  };
}

/** The last release whose headers lack a symbol and the first that has it, if the oldest one accepted lacks it. */
function fromReleases(library: Library, { clang, includes }: Toolchain): (symbol: string) => [number, number] | [] {
  const known = releases
    .filter(
      (release) => versionOf(release) >= oldestVersion(library) && findHeader(includes[release], library.headers[0]),
    )
    .map((release) => {
      const headers = library.headers.filter((header) => findHeader(includes[release], header));
      const names = new Translation(clang, includes[release], { ...library, headers, defines: [] }).calledNames();
      return { version: versionOf(release), names };
    });
  return (symbol) => {
    const first = known.findIndex(({ names }) => names.has(symbol));
    return first > 0 ? [known[first - 1].version, known[first].version] : [];
  };
}

/** Sets `since` on each function where the configuration or the headers tell it. */
export function addVersions(functions: CFunction[], library: Library, toolchain: Toolchain): void {
  const newest = toolchain.includes[releases[releases.length - 1]];
  const header = library.versionHeader && findHeader(newest, library.versionHeader);
  const typedefVersion = header ? fromTypedefs(header, functions) : undefined;
  const around = library.loading.numbering === "separate" ? undefined : fromReleases(library, toolchain);
  for (const entry of functions) {
    const [lacking = 0, having] = around?.(entry.symbol) ?? [];
    const typedef = typedefVersion?.(entry.symbol) ?? 0;
    // A typedef is more exact, but a few name a release that does not declare the function.
    const since = byPattern(library.since, entry.name) ?? (typedef > lacking ? typedef : having);
    if (since) entry.since = since;
  }
}
