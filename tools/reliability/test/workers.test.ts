import { hasFunction } from "cuda-sys";
import { cuCtxCreate } from "cuda-sys/driver";
import { needsSimulator } from "cuda-testing";
import { test } from "vitest";
import { passing, runProgram } from "./run-program.js";

const intact = passing("128 round trips are intact.\n");

test.concurrent("64 copies at once on two contexts, from the main thread and a Worker", async ({ expect, skip }) => {
  skip(!hasFunction(cuCtxCreate), "a second context on one device needs cuCtxCreate, from CUDA 12.5");
  expect(await runProgram("threads/concurrent-copies.js")).toEqual(intact);
});

test.concurrent("64 copies at once on two devices, from the main thread and a Worker", async (context) => {
  needsSimulator(context, "two devices");
  context.expect(await runProgram("threads/concurrent-copies.js", { env: { CUDA_SIM: "devices=2" } })).toEqual(intact);
});

test.concurrent.for([
  ["with waits pending", "main", 100, "waiting"],
  ["with waits pending, when only Workers loaded the addon", "worker", 100, "waiting"],
  ["in a capture, a transfer or a compile", "main", 12, "capturing transferring compiling"],
  [
    "in a capture, a transfer or a compile, when only Workers loaded the addon",
    "worker",
    6,
    "capturing transferring compiling",
  ],
] as const)(
  "Workers terminated %s leave nothing behind, and others go on",
  async ([, from, count, states], { expect }) => {
    expect(await runProgram(`threads/terminate-workers.js ${from} ${count} ${states}`)).toEqual(
      passing(`${count} Workers were terminated, and their memory was released.\n`),
    );
  },
);

test.concurrent("a moved view that a Worker posted stays readable after the Worker has ended", async ({ expect }) => {
  expect(await runProgram("threads/moved-view.js")).toEqual(passing("The moved views are intact.\n"));
});
