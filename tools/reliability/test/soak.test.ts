import { needsSimulator } from "cuda-testing";
import { expect, test, vi } from "vitest";
import { PATIENCE_MS, passing, runProgram } from "./run-program.js";

vi.setConfig({ testTimeout: PATIENCE_MS });

const passes = passing(expect.stringMatching(/The soak passed\.\n$/));

test("a short soak with terminated Workers ends flat", async (context) => {
  needsSimulator(context, "a device that the other tests do not share; on a GPU, run soak.js alone");
  expect(await runProgram("soak.js --operations 20000 --workers 3 --exits 0")).toEqual(passes);
});

test("processes that end at random moments keep their exit codes", async () => {
  expect(await runProgram("soak.js --operations 0 --exits 10 --parallel 5")).toEqual(passes);
});

test("resources work while others of every kind are being released", async () => {
  expect(await runProgram("owner-churn.js --rounds 6 --turns 60")).toEqual(passing("6 rounds passed.\n"));
});

test("that check fails if pools are destroyed without regard to their frees", async (context) => {
  needsSimulator(context, "a count of the races that would crash a GPU's driver");
  const outcome = await runProgram("owner-churn.js --rounds 1 --turns 60", { patches: ["without-settled-frees"] });
  expect(outcome).toMatchObject({ code: 1, stderr: expect.stringContaining("before their frees were synchronized") });
});
