import { createRequire } from "node:module";
import type { TestContext } from "vitest";

export function needsTypeScript(test: TestContext): void {
  try {
    createRequire(import.meta.url).resolve("typescript");
  } catch {
    test.skip("needs the TypeScript compiler");
  }
}
