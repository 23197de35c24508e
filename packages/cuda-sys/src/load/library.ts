// Finds, opens and checks each library, once for each environment.
import { addon } from "../addon.js";
import { frameBytes, Mode, valueAt } from "../call/frame.js";
import { MissingLibraryError } from "../errors.js";
import { type LibraryName, loadings } from "../generated/libraries.js";
import { show } from "../memory/scalars.js";
import type { Loading } from "./loading.js";
import { includeFolders, type Machine, pathsOn, searchFolders, thisMachine } from "./places.js";

export interface LibraryInfo {
  /** The real path of the file that is loaded. */
  readonly path: string;
  /** As CUDA counts: 12090 is 12.9. */
  readonly version: number;
  readonly major: number;
  readonly minor: number;
  /** The header folders of the installation that the library is part of. */
  readonly includePaths: readonly string[];
}

interface Loaded {
  handle: bigint;
  path: string;
  version: number;
}

const loaded = new Map<LibraryName, Loaded>();

const majorOf = (version: number) => Math.floor(version / 1000);
const minorOf = (version: number) => Math.floor((version % 1000) / 10);
export const formatVersion = (version: number): string => `${majorOf(version)}.${minorOf(version)}`;

/** The version, or minus the status if the library refuses to tell. */
function askVersion(address: bigint, style: Loading["version"]["style"]): number {
  // A frame of its own, since the shared one holds the arguments of the call that caused the load.
  const frame = new Int32Array(frameBytes / 4);
  const [first, second] = [valueAt(0) / 4, valueAt(1) / 4];
  frame[first + 2] = frame[second + 2] = Mode.Slot;
  const call = addon().bind(address, { packed: "i:p", pair: "i:pp", property: "i:ip" }[style], frame.buffer);
  const ask = (argument: number) => {
    frame[first] = argument;
    call();
    return frame[second];
  };
  let version = ask(0);
  if (style === "packed") version = frame[first];
  else if (style === "pair") version = 1000 * frame[first] + 10 * version;
  else version = 1000 * version + 10 * ask(1);
  return frame[0] === 0 ? version : -frame[0];
}

/** Opens one file, or says why it will not do. */
function open(file: string, loading: Loading, machine: Machine): Loaded | string {
  const { realpathSync } = process.getBuiltinModule("node:fs");
  const { dirname, isAbsolute, join } = pathsOn(machine);
  const handle = addon().openLibrary(file);
  if (typeof handle === "string") return handle.replace(`${file}: `, "");
  const { symbol, style } = loading.version;
  const address = addon().findSymbol(handle, symbol);
  if (address === 0n) return `it has no ${symbol}, so it is some other library`;
  const version = askVersion(address, style);
  if (version < 0) return `${symbol} failed with status ${-version}, as it does in a stub for linking`;
  if (!isSupported(majorOf(version), loading)) return wrongVersion(formatVersion(version), loading);

  const path = realpathSync(isAbsolute(file) ? file : addon().fileOf(address));
  // Once a companion is loaded, opening it by name finds it, wherever it lies.
  const companion = new RegExp(`^(lib)?${loading.companion}(\\.so\\.|64_)${majorOf(version)}`);
  for (const name of loading.companion ? machine.list(dirname(path)) : []) {
    if (companion.test(name)) addon().openLibrary(join(dirname(path), name));
  }
  return { handle, path, version };
}

function isSupported(major: number, { majors, backwardCompatible }: Loading): boolean {
  return majors.includes(major) || (backwardCompatible === true && major > majors[0]);
}

function wrongVersion(version: string, { majors, backwardCompatible }: Loading): string {
  if (backwardCompatible) return `it is version ${version}, but major version ${majors.at(-1)} or later is needed`;
  const wanted = [...majors].reverse().join(" or ");
  return `it is version ${version}, but major version ${wanted} is needed, since signatures differ between majors`;
}

/** The majors to look for, in rounds: a library newer than the driver is the last resort. */
function majorRounds(name: LibraryName): number[][] {
  const { majors, linux } = loadings[name];
  if (!linux.includes("#")) return [[majors[0]]];
  if (majors.length === 1 || !isAvailable("driver")) return [majors];
  const driver = majorOf(loadLibrary("driver").version);
  return [majors.filter((major) => major <= driver), majors.filter((major) => major > driver)];
}

function search(name: LibraryName, machine: Machine, tried: Set<string>): Loaded | undefined {
  const loading = loadings[name];
  const pattern = machine.platform === "win32" ? loading.windows : loading.linux;
  const anyMajor = new RegExp(`^${pattern.replaceAll(".", "\\.").replace("#", "(\\d+)")}$`);
  const { resolve } = pathsOn(machine);
  const folders = searchFolders(loading, machine);
  for (const majors of majorRounds(name)) {
    for (const folder of folders) {
      const present = folder ? machine.list(folder).filter((file) => anyMajor.test(file)) : undefined;
      if (present?.length === 0) tried.add(`${folder}: not there`);
      for (const file of present ?? []) {
        const major = anyMajor.exec(file)?.[1];
        if (major && !isSupported(+major, loading))
          tried.add(`${resolve(folder, file)}: ${wrongVersion(major, loading)}`);
      }
      for (const file of majors.map((major) => pattern.replace("#", `${major}`))) {
        if (present && !present.includes(file)) continue;
        const outcome = open(folder ? resolve(folder, file) : file, loading, machine);
        if (typeof outcome !== "string") return outcome;
        tried.add(`${folder ? resolve(folder, file) : `${file} on the loader's path`}: ${outcome}`);
      }
    }
  }
  return undefined;
}

function howToInstall({ packages, majors }: Loading, variable: string): string {
  if (!packages) {
    return `Install NVIDIA's driver for CUDA 12.4 or later (start a container with \`--gpus all\`), or set ${variable} to the file.`;
  }
  const driver = isAvailable("driver") ? loadLibrary("driver").version : Infinity;
  const runnable = majors.find((major) => major <= majorOf(driver));
  const major = runnable ?? Math.min(...majors);
  const first = runnable
    ? "Install"
    : `Update the driver, which supports only CUDA ${formatVersion(driver)}. Then install`;
  const conda = `conda install -c conda-forge ${packages.conda} cuda-version=${major}`;
  return `${first} the CUDA ${major} toolkit, or run \`${conda}\` or \`pip install ${packages.pip[major]}\`. If you have it, set CUDA_HOME to its toolkit or ${variable} to the file.`;
}

function load(name: LibraryName): Loaded {
  if (typeof name !== "string" || !Object.hasOwn(loadings, name)) {
    throw new TypeError(`There is no library ${show(name)}. Use one of: ${Object.keys(loadings).join(", ")}.`);
  }
  try {
    addon();
  } catch (error) {
    // On a platform with no addon, asking whether CUDA is available must still get an answer.
    throw new MissingLibraryError((error as Error).message, name, []);
  }
  const loading = loadings[name];
  const machine = thisMachine();
  const variable = `CUDA_SYS_${name.toUpperCase()}`;
  const override = machine.env[variable];
  if (override) {
    const file = pathsOn(machine).resolve(override);
    const outcome = open(file, loading, machine);
    if (typeof outcome !== "string") return outcome;
    const message = `Cannot use ${file} as the ${loading.title} library: ${outcome}. Correct or unset ${variable}.`;
    throw new MissingLibraryError(message, name, [`${file}: ${outcome}`]);
  }
  const tried = new Set<string>();
  const found = search(name, machine, tried);
  if (found) return found;
  const message = `No usable ${loading.title} library was found. ${howToInstall(loading, variable)} Tried:`;
  throw new MissingLibraryError([message, ...tried].join("\n  "), name, [...tried]);
}

export function loadLibrary(name: LibraryName): Loaded {
  const library = loaded.get(name) ?? load(name);
  loaded.set(name, library);
  return library;
}

/** The library if it is in use already. */
export function loadedLibrary(name: LibraryName): Loaded | undefined {
  return loaded.get(name);
}

/** Whether a library can be loaded. It says nothing about devices: `cuInit` does. */
export function isAvailable(library: LibraryName): boolean {
  try {
    loadLibrary(library);
    return true;
  } catch (error) {
    if (error instanceof MissingLibraryError) return false;
    throw error;
  }
}

/** Loads a library and says which it is. Throws `MissingLibraryError` if there is none. */
export function libraryInfo(library: LibraryName): LibraryInfo {
  const { path, version } = loadLibrary(library);
  const includePaths = includeFolders(path, thisMachine());
  return { path, version, major: majorOf(version), minor: minorOf(version), includePaths };
}

/** Loads every library that can be found. Those that cannot are `null`. */
export function libraries(): Record<LibraryName, LibraryInfo | null> {
  const names = Object.keys(loadings) as LibraryName[];
  const entries = names.map((name) => [name, isAvailable(name) ? libraryInfo(name) : null]);
  return Object.fromEntries(entries);
}
