import { readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Request } from "./options.js";
import { quietly } from "./quietly.js";
import { decodeText } from "./source-file.js";
import { withoutComments } from "./source-scan.js";

/** What a compile may read from disk, apart from the toolkit's own headers. */
export interface IncludedFiles {
  /** The text of each file, by path. */
  texts: Map<string, string>;
  /** Headers to compile with in place of the files that NVRTC cannot read, such as those with a byte order mark. */
  converted: [name: string, text: string][];
  /** Stamps of the user's files and folders that the toolkit's headers could reach in place of their own. */
  shadows: string[];
  /** False where the result depends on more than these: an include named by a macro, or the time. */
  complete: boolean;
}

const directive =
  /^[ \t]*#[ \t]*(?:include|include_next|import|embed)\b[ \t]*(.*)|__has_include\w*[ \t]*\([ \t]*(?=(.*))/gm;
const folderFlag = /^(?:-I|--include-path)[= ]?\s*(.*)/;
const fileFlag = /^(?:-include|--pre-include)[= ]?\s*(.*)/;

const status = (path: string): Stats | undefined => quietly(() => statSync(path, { throwIfNoEntry: false }));

/** Changes when the file at `path` does. */
export function stamp(path: string): string {
  const found = status(path);
  return `${path}:${found?.size}:${found?.mtimeMs}`;
}

/** NVRTC takes a flag's value in the same string or in the next. */
function flagValues(flags: string[], pattern: RegExp): string[] {
  return flags.flatMap((flag, i) => {
    const value = pattern.exec(flag)?.[1];
    return value === undefined ? [] : [value || (flags[i + 1] ?? "")];
  });
}

function shadowsIn(folders: string[], toolkit: readonly string[]): string[] {
  const names = (folder: string) => quietly(() => readdirSync(folder)) ?? [];
  const reserved = new Set(toolkit.flatMap(names));
  return folders.flatMap((folder) =>
    names(folder).flatMap((name) => (reserved.has(name) ? stamp(join(folder, name)) : [])),
  );
}

/** NVRTC takes a header from memory by the name as written, so each spelling is sent on to the one full path. */
function convertedHeaders(unreadable: Map<string, string>, meanings: Map<string, Set<string>>): [string, string][] {
  const detours = [...meanings].flatMap(([name, [path, ...others]]): [string, string][] =>
    unreadable.has(path) && others.length === 0 && name !== path ? [[name, `#include "${path}"\n`]] : [],
  );
  return [...detours, ...unreadable];
}

/**
 * Follows every `#include`, whatever `#if` surrounds it, into every folder that has such a file. That is more than
 * the compiler reads, so the answer holds in any search order, and changes when a new file shadows an old one.
 */
export function findIncludedFiles(request: Request, toolkit: readonly string[]): IncludedFiles {
  const given = [...request.includePaths, ...flagValues(request.flags, folderFlag).map((path) => resolve(path))];
  const searched = given.filter((folder) => !toolkit.includes(folder));
  const home = resolve(dirname(request.name));
  const files: IncludedFiles = { texts: new Map(), converted: [], shadows: [], complete: true };
  const pending = [{ text: request.source, folder: home }];
  for (const [name, text] of request.headers) pending.push({ text, folder: resolve(dirname(name)) });
  for (const name of flagValues(request.flags, fileFlag))
    pending.push({ text: `#include "${name}"`, folder: resolve() });
  const tried = new Set<string>();
  const visited = new Set<string>();

  const unreadable = new Map<string, string>();
  const meanings = new Map<string, Set<string>>();

  const visit = (path: string) => {
    if (tried.has(path)) return;
    tried.add(path);
    if (!status(path)?.isFile()) return;
    const bytes = quietly(() => readFileSync(path));
    if (!bytes) files.complete = false;
    const text = bytes ? decodeText(bytes) : "";
    files.texts.set(path, text);
    if (bytes && text !== bytes.toString().replaceAll("\r\n", "\n")) unreadable.set(path, text);
    // By its real folder, so that a link back to a parent ends the walk.
    const folder = quietly(() => realpathSync.native(dirname(path))) ?? dirname(path);
    const identity = `${folder}\0${text}`;
    if (!visited.has(identity)) pending.push({ text, folder });
    visited.add(identity);
  };

  for (const { text, folder } of pending) {
    if (/__(DATE|TIME|TIMESTAMP)__/.test(text)) files.complete = false;
    if (!/include|import|embed|\\\n/.test(text)) continue;
    for (const match of withoutComments(text).matchAll(directive)) {
      const [, quoted, name = quoted] = /^(?:"([^"]+)"|<([^>]+)>)/.exec(match[1] ?? match[2]) ?? [];
      if (!name) {
        files.complete = false;
        continue;
      }
      const paths = [...(quoted ? [folder] : []), ...searched, home].map((base) => resolve(base, name));
      paths.forEach(visit);
      const found = paths.find((path) => files.texts.has(path));
      if (found) meanings.set(name, (meanings.get(name) ?? new Set<string>()).add(found));
    }
  }
  for (const [name] of request.headers) meanings.delete(name);
  files.converted = convertedHeaders(unreadable, meanings);
  if (tried.size > 0 && searched.length > 0) files.shadows = shadowsIn(searched, toolkit);
  return files;
}
