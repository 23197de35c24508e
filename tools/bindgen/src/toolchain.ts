import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Toolchain } from "./describe/clang.js";
import { repositoryRoot } from "./description.js";

/** The folder with `include` and `lib` of a toolkit under `.cuda/`, if it has been fetched. */
export function fetchedToolkit(version: string): string | undefined {
  const targets = join(repositoryRoot, ".cuda", version, "targets");
  return existsSync(targets) ? join(targets, readdirSync(targets)[0]) : undefined;
}

/** clang and CUDA 13.0's headers: from `BINDGEN_CLANG` and `BINDGEN_INCLUDE`, or else from `.cuda/`. */
export function findToolchain(): Toolchain | undefined {
  const toolkit = fetchedToolkit("13.0");
  const clang = process.env.BINDGEN_CLANG ?? join(repositoryRoot, ".cuda/clang/bin/clang");
  const include = process.env.BINDGEN_INCLUDE ?? (toolkit && join(toolkit, "include"));
  return include && existsSync(include) && existsSync(clang) ? { clang, include } : undefined;
}
