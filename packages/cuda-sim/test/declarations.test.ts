import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { runNode } from "cuda-testing";
import { expect, test } from "vitest";

test("the declarations need no `lib`, `types` or `skipLibCheck` of their user", async ({ skip }) => {
  const [tsc, ...entryPoints] = ["node_modules/typescript/bin/tsc", "dist/index.d.ts", "dist/register.d.ts"].map(
    (path) => fileURLToPath(new URL(`../${path}`, import.meta.url)),
  );
  skip(!existsSync(tsc), "needs the TypeScript compiler");
  const flags = ["--ignoreConfig", "--noEmit", "--strict", "--module", "nodenext", "--target", "es2022"];
  expect(await runNode([tsc, ...flags, "--skipDefaultLibCheck", ...entryPoints])).toMatchObject({
    stdout: "",
    code: 0,
  });
});
