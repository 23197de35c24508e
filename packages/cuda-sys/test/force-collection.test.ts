import { runNode } from "cuda-testing";
import { expect, test } from "vitest";

/** Prints whether an unreachable object is still there, before and after the call. */
const SOURCE = `
  const { forceCollection } = require("cuda-sys/host");
  const weak = new WeakRef({});
  setImmediate(() => {
    console.log(weak.deref() !== undefined);
    setImmediate(() => {
      forceCollection();
      console.log(weak.deref() !== undefined);
    });
  });`;

const inSmallWorker = `new (require("node:worker_threads").Worker)(${JSON.stringify(SOURCE)}, {
  eval: true,
  resourceLimits: { maxOldGenerationSizeMb: 24, maxYoungGenerationSizeMb: 4 },
})`;

test.for([
  ["the default heap", ["-e", SOURCE]],
  ["a heap of 100 GiB", ["--max-old-space-size=102400", "-e", SOURCE]],
  ["a Worker's small heap", ["-e", inSmallWorker]],
] as const)("forceCollection collects at once in %s", async ([, args]) => {
  expect(await runNode([...args])).toMatchObject({ code: 0, stdout: "true\nfalse\n", stderr: "" });
});
