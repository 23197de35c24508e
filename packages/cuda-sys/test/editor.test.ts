import { existsSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { runNode } from "cuda-testing";
import { expect, test } from "vitest";

const path = (relative: string) => fileURLToPath(new URL(relative, import.meta.url));
const tsc = path("../node_modules/typescript/bin/tsc");

test("the types accept right programs and refuse wrong ones", async ({ skip }) => {
  skip(!existsSync(tsc), "needs the TypeScript compiler");
  const flags = "--ignoreConfig --noEmit --strict --module nodenext --lib es2023,esnext.disposable --types node";
  const outcome = await runNode([tsc, ...flags.split(" "), "--skipLibCheck", path("fixtures/typed-usage.ts")]);
  expect(outcome).toMatchObject({ stdout: "", code: 0 });
});

test("the declarations hold with the default `lib`, no `types` and no `skipLibCheck`", async ({ skip }) => {
  skip(!existsSync(tsc), "needs the TypeScript compiler");
  const flags = "--ignoreConfig --noEmit --strict --module nodenext --target es2022 --skipDefaultLibCheck";
  const outcome = await runNode([tsc, ...flags.split(" "), path("fixtures/every-entry-point.ts")]);
  expect(outcome).toMatchObject({ stdout: "", code: 0 });
});

test("a function's declaration has its C prototype, C parameter names and first version", () => {
  expect(readFileSync(path("../src/generated/driver.ts"), "utf8")).toContain(
    [
      " * CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd);",
      " * ```",
      " * Calls `cuEventElapsedTime_v2`.",
      " * @since CUDA 12.8",
      " */",
      "export function cuEventElapsedTime(pMilliseconds: Pointer, hStart: CUevent | null, hEnd: CUevent | null): CUresult",
    ].join("\n"),
  );
});
