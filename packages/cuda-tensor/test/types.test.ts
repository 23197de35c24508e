import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import type TypeScript from "typescript";
import { expect, test } from "vitest";

test("the published types accept right programs and refuse wrong ones", (context) => {
  let ts: typeof TypeScript;
  try {
    ts = createRequire(import.meta.url)("typescript");
  } catch {
    return context.skip("needs the typescript package");
  }
  const program = ts.createProgram([fileURLToPath(new URL("type-cases.ts", import.meta.url))], {
    strict: true,
    target: ts.ScriptTarget.ES2022,
    module: ts.ModuleKind.NodeNext,
    lib: ["lib.es2023.d.ts", "lib.esnext.disposable.d.ts", "lib.es2025.float16.d.ts"],
    types: ["node"],
  });
  // Our declarations are checked too, since stripping what is internal can break them.
  const ours = program
    .getSourceFiles()
    .filter(({ fileName }) => /\/packages\/cuda-tensor\/(dist|test)\//.test(fileName));
  expect(ours.length).toBeGreaterThan(1);
  const errors = ours.flatMap((file) => [
    ...program.getSyntacticDiagnostics(file),
    ...program.getSemanticDiagnostics(file),
  ]);
  expect(ts.formatDiagnostics(errors, ts.createCompilerHost({}))).toBe("");
});
