import { runNode } from "cuda-testing";
import { expect, test } from "vitest";

test("11-similarity-server swaps the matrix of 4 Workers under load, with no wrong answer", async () => {
  const { code, stdout, stderr } = await runNode(["examples/dist/11-similarity-server/main.js"]);
  expect({ code, stderr }).toEqual({ code: 0, stderr: "" });
  expect(stdout).toMatch(/^OK: 4 Workers gave \d+ right answers/m);
});
