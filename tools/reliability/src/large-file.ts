import { appendFileSync, mkdirSync, truncateSync } from "node:fs";
import { fileURLToPath } from "node:url";

/** The path of a sparse file of 16 MiB, which all of these programs share. */
export function largeFile(): string {
  const folder = new URL("../../../.cache/", import.meta.url);
  const path = fileURLToPath(new URL("zeros.bin", folder));
  mkdirSync(folder, { recursive: true });
  appendFileSync(path, "");
  truncateSync(path, 16 << 20);
  return path;
}
