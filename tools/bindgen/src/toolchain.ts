import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { repositoryRoot } from "./description.js";

/** The releases of CUDA whose headers are read, oldest first. */
export const releases = ["12.4", "12.9", "13.0", "13.1", "13.2"] as const;
export type Release = (typeof releases)[number];

/** As CUDA counts: 12090 for 12.9. */
export function versionOf(release: Release): number {
  const [major, minor] = release.split(".").map(Number);
  return 1000 * major + 10 * minor;
}

export interface Toolchain {
  clang: string;
  /** The header folders of each release. */
  includes: Record<Release, string[]>;
}

/** The folder with `include` and `lib` of a toolkit under `.cuda/`, if it has been fetched. */
export function fetchedToolkit(name: string): string | undefined {
  const targets = join(repositoryRoot, ".cuda", name, "targets");
  return existsSync(targets) ? join(targets, readdirSync(targets)[0]) : undefined;
}

/** The header folders of a release under `.cuda/`, if it has been fetched. The second is NCCL's. */
export function fetchedHeaders(release: Release): string[] | undefined {
  const toolkit = fetchedToolkit(`headers-${release}`);
  return toolkit ? [join(toolkit, "include"), join(toolkit, "../../include")] : undefined;
}

export function findHeader(includes: string[], header: string): string | undefined {
  return includes.map((folder) => join(folder, header)).find((path) => existsSync(path));
}

/** Every release's headers, and clang: from `BINDGEN_CLANG`, or else from `.cuda/`. */
export function findToolchain(): Toolchain | undefined {
  const clang = process.env.BINDGEN_CLANG ?? join(repositoryRoot, ".cuda/clang/bin/clang");
  const includes = Object.fromEntries(releases.map((release) => [release, fetchedHeaders(release)]));
  return existsSync(clang) && Object.values(includes).every(Boolean) ? ({ clang, includes } as Toolchain) : undefined;
}
