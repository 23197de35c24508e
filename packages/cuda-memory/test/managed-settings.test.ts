import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { needsManagedMemory, needsSimulator, runNode } from "cuda-testing";
import { expect, test } from "vitest";

const vitest = join(dirname(createRequire(import.meta.url).resolve("vitest/package.json")), "vitest.mjs");

test.for([
  { setting: "devices=2,pageSize=65536", files: ["managed"], expected: "marks exactly its page" },
  { setting: "concurrentManagedAccess=0", files: ["managed", "pitched"], expected: "leaves a view empty" },
])("managed buffers work with $setting", async ({ setting, files, expected }, context) => {
  needsSimulator(context, "its settings");
  needsManagedMemory(context);
  const paths = files.map((name) => `packages/cuda-memory/test/${name}.test.ts`);
  const { code, stdout, stderr } = await runNode([vitest, "run", "--reporter=json", "--maxWorkers=1", ...paths], {
    env: { CUDA_SIM: `${setting},memory=268435456` },
  });
  expect(code, stdout + stderr).toBe(0);
  const report = JSON.parse(stdout.slice(stdout.indexOf("{")));
  const passed = (report.testResults as { assertionResults: { status: string; title: string }[] }[])
    .flatMap((file) => file.assertionResults)
    .flatMap(({ status, title }) => (status === "passed" ? title : []));
  for (const title of [expected, "refused unless asked for"])
    expect(passed).toContainEqual(expect.stringContaining(title));
});
