// Looks for a library's file, and checks each one that it finds.
import { addon } from "../addon.js";
import type { Edition, Loaded, Loading } from "./loading.js";
import { type Machine, pathsOn, searchFolders } from "./places.js";
import { askVersion, editionsOf, formatVersion, majorOf, wrongVersion } from "./versions.js";

/** Opens one file, or says why it will not do. */
export function open(file: string, loading: Loading, machine: Machine): Loaded | string {
  const { realpathSync } = process.getBuiltinModule("node:fs");
  const { dirname, isAbsolute, join } = pathsOn(machine);
  const handle = addon().openLibrary(file);
  if (typeof handle === "string") return handle.replace(`${file}: `, "");
  const { symbol } = loading.version;
  const address = addon().findSymbol(handle, symbol);
  if (address === 0n) return `it has no ${symbol}, so it is some other library, or too old`;
  const [status, version] = askVersion(handle, address, loading);
  const orDriver = loading.packages ? "" : " or with a driver that is not running";
  if (status !== 0) return `${symbol} failed with status ${status}, as it does in a stub for linking${orDriver}`;
  if (editionsOf(version, loading).length === 0) return wrongVersion(formatVersion(version), loading);

  const path = realpathSync(isAbsolute(file) ? file : addon().fileOf(address));
  // Once a companion is loaded, opening it by name finds it, wherever it lies.
  const companion = new RegExp(`^(lib)?${loading.companion}(\\.so\\.|64_)${majorOf(version)}`);
  for (const name of loading.companion ? machine.list(dirname(path)) : []) {
    if (companion.test(name)) addon().openLibrary(join(dirname(path), name));
  }
  return { handle, path, version };
}

export const fileNames = (loading: Loading, { platform }: Machine): string[] =>
  platform === "win32" ? loading.windows : loading.linux;

const matcher = (name: string) =>
  new RegExp(`^${name.replaceAll(".", "\\.").replace("#", "(\\d+)").replace("*", "[\\d.]+")}$`);

/** The files in `folder` that may be of one of `editions`. Adds to `tried` why there is none, or why others are not. */
function candidates(loading: Loading, editions: Edition[], folder: string, machine: Machine, tried: Set<string>) {
  const patterns = fileNames(loading, machine);
  const names = new Set(patterns.flatMap((name) => editions.map(({ major }) => name.replace("#", `${major}`))));
  if (!folder) return [...names].filter((name) => !name.includes("*"));

  const { resolve } = pathsOn(machine);
  const listed = machine.list(folder);
  const present = patterns.map(matcher).flatMap((pattern) => listed.flatMap((file) => [pattern.exec(file) ?? []]));
  const matches = present.filter((match) => match.length > 0);
  if (matches.length === 0) tried.add(`${folder}: not there`);
  for (const [file, major] of matches) {
    if (major && !loading.editions.some((edition) => edition.major === +major)) {
      tried.add(`${resolve(folder, file)}: ${wrongVersion(major, loading)}`);
    }
  }
  return [...names]
    .flatMap((name) => listed.filter((file) => matcher(name).test(file)))
    .map((file) => resolve(folder, file));
}

/** The first usable file of one of `editions`. Adds to `tried` what was wrong in each place before it. */
export function search(
  loading: Loading,
  editions: Edition[],
  machine: Machine,
  tried: Set<string>,
): Loaded | undefined {
  for (const folder of searchFolders(loading, machine)) {
    for (const file of candidates(loading, editions, folder, machine, tried)) {
      const outcome = open(file, loading, machine);
      if (typeof outcome === "string") tried.add(`${file}${folder ? "" : " on the loader's path"}: ${outcome}`);
      // Two editions may share a file name.
      else if (editionsOf(outcome.version, loading).some((edition) => editions.includes(edition))) return outcome;
    }
  }
  return undefined;
}
