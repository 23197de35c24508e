import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeEach, vi } from "vitest";
import type { Program, Target } from "../dist/compiler/compile.js";

export const target: Target = { computeCapability: 90, driverVersion: 13000 };

/** The path of a real NVRTC that CI fetched, if it is there. */
export function fetchedNvrtc(version: string): string | undefined {
  const file = `../../../.cuda/${version}/targets/x86_64-linux/lib/libnvrtc.so.${Number.parseInt(version, 10)}`;
  const path = fileURLToPath(new URL(file, import.meta.url));
  return existsSync(path) ? path : undefined;
}

/** Gives each test an empty cache, and returns a function that makes a folder with the given files. */
export function useScratchFolders(): (files?: Record<string, string | Uint8Array>) => string {
  const root = mkdtempSync(join(realpathSync(tmpdir()), "cuda-safe é "));
  const folderWith = (files: Record<string, string | Uint8Array> = {}) => {
    const folder = mkdtempSync(join(root, "my files "));
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      writeFileSync(join(folder, name), content);
    }
    return folder;
  };
  beforeEach(() => {
    vi.unstubAllEnvs();
    vi.stubEnv("CUDA_SAFE_CACHE_DIR", folderWith());
  });
  afterAll(() => rmSync(root, { recursive: true }));
  return folderWith;
}

/** Each kernel as `name(type, type)`, sorted. */
export function signatures({ kernels }: Program): string[] {
  return kernels.map(({ name, parameters }) => `${name}(${parameters?.map(({ text }) => text).join(", ")})`).sort();
}
