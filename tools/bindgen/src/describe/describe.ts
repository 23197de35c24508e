import type { CFunction, Description } from "../description.js";
import type { Library } from "../library.js";
import { releases, type Toolchain } from "../toolchain.js";
import { Translation } from "./clang.js";
import { merge } from "./merge.js";
import { describeRelease } from "./release.js";
import { addVersions } from "./versions.js";

function find(functions: CFunction[], key: "name" | "symbol", value: string, option: keyof Library): CFunction {
  const found = functions.find((entry) => entry[key] === value);
  if (!found) throw new Error(`${value} is listed under ${option}, but the headers do not declare it.`);
  return found;
}

function firstVersion(name: string, functions: CFunction[]): CFunction {
  const current = find(functions, "name", name, "firstVersions");
  return { name: `${name}_v1`, symbol: name, returns: current.returns, parameters: current.parameters };
}

/** Reads a library's headers. Throws on anything that it cannot map. */
export function describe(library: Library, toolchain: Toolchain): Description {
  const description = (library.releases ?? releases.slice(-1))
    .map((release) => describeRelease(library, new Translation(toolchain.clang, toolchain.includes[release], library)))
    .reduce(merge);
  const { functions } = description;
  functions.push(...(library.firstVersions ?? []).map((name) => firstVersion(name, functions)));
  addVersions(functions, library, toolchain);
  for (const [symbol, name] of Object.entries(library.rename ?? {}))
    find(functions, "symbol", symbol, "rename").name = name;
  return description;
}
