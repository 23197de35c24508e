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

/**
 * Follows every `#include`, whatever `#if` surrounds it, into every folder that has such a file. That is more than
 * the compiler reads, so the answer holds in any search order, and changes when a new file shadows an old one.
 */
export function findIncludedFiles(request: Request, toolkit: readonly string[]): IncludedFiles {
  const given = [...request.includePaths, ...flagValues(request.flags, folderFlag).map((path) => resolve(path))];
  const searched = given.filter((folder) => !toolkit.includes(folder));
  const home = resolve(dirname(request.name));
  const files: IncludedFiles = { texts: new Map(), shadows: [], complete: true };
  const pending = [{ text: request.source, folder: home }];
  for (const [name, text] of request.headers) pending.push({ text, folder: resolve(dirname(name)) });
  for (const name of flagValues(request.flags, fileFlag))
    pending.push({ text: `#include "${name}"`, folder: resolve() });
  const tried = new Set<string>();
  const visited = new Set<string>();

  const visit = (path: string) => {
    if (tried.has(path)) return;
    tried.add(path);
    if (!status(path)?.isFile()) return;
    const text = quietly(() => decodeText(readFileSync(path)));
    if (text === undefined) files.complete = false;
    files.texts.set(path, text ?? "");
    // By its real folder, so that a link back to a parent ends the walk.
    const folder = quietly(() => realpathSync.native(dirname(path))) ?? dirname(path);
    const identity = `${folder}\0${text}`;
    if (!visited.has(identity)) pending.push({ text: text ?? "", folder });
    visited.add(identity);
  };

  for (const { text, folder } of pending) {
    if (/__(DATE|TIME|TIMESTAMP)__/.test(text)) files.complete = false;
    if (!/include|import|embed|\\\n/.test(text)) continue;
    for (const match of withoutComments(text).matchAll(directive)) {
      const name = /^(?:"([^"]+)"|<([^>]+)>)/.exec(match[1] ?? match[2]);
      if (!name) files.complete = false;
      else for (const base of [folder, home, ...searched]) visit(resolve(base, name[1] ?? name[2]));
    }
  }
  if (tried.size > 0 && searched.length > 0) files.shadows = shadowsIn(searched, toolkit);
  return files;
}
