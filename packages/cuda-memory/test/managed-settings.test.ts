import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { needsManagedMemory, needsSimulator, runNode, runScript } from "cuda-testing";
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
  for (const title of [expected, "refused unless asked for", "count once"])
    expect(passed).toContainEqual(expect.stringContaining(title));
});

test.for(["copySync(out, view)", "await copy(out, view)"])(
  "a view that a copy revokes is still read, though the staging finds no memory at first: %s",
  async (copying, context) => {
    needsSimulator(context, "its settings");
    needsManagedMemory(context);
    const program = `
      import { setTimeout } from "node:timers/promises";
      import { copy, copySync, ManagedBuffer, trim } from "cuda-memory";
      import { failCall, liveObjects } from "cuda-sim";
      const out = new Uint8Array(2 ** 20);
      const view = ManagedBuffer.alloc("u8", out.length).viewSync().fill(7);
      for (let i = 0; i < 3; i++) await setTimeout(5, gc());
      const failure = failCall("cuMemHostAlloc", { code: 2 });
      ${copying};
      trim();
      console.log(failure.fired, out.every((value) => value === 7), view.length, liveObjects().managedMemory);`;
    const outcome = await runScript(program, { env: { CUDA_SIM: "concurrentManagedAccess=0" } });
    expect(outcome).toMatchObject({ code: 0, stdout: "true true 0 0\n" });
  },
);
