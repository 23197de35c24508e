import { expect, test } from "vitest";
import { needsProcesses, runRanks } from "../../packages/cuda-nccl/test/fixtures/processes.js";

/** The example also compares its centres with plain JavaScript's. */
async function centresOn(size: number): Promise<number[]> {
  const outcomes = await runRanks(size, ["examples/dist/18-k-means.js"], { timeoutMs: 100_000 });
  for (const outcome of outcomes) expect(outcome).toMatchObject({ code: 0, stderr: "" });
  const [centres, summary] = outcomes[0].stdout.split("OK:");
  expect(summary).toContain(`on ${size} rank`);
  return centres.trim().split(/\s+/).map(Number);
}

test("k-means finds the same centres on 1, 2 and 4 ranks", async (test) => {
  needsProcesses(test);
  const [alone, ...sharded] = await Promise.all([1, 2, 4].map(centresOn));
  expect(alone).toHaveLength(15);
  for (const centres of sharded) expect(centres).toEqual(alone.map((value) => expect.closeTo(value, 8)));
});
