import { hasFunction } from "cuda-sys";
import { cuCtxCreate } from "cuda-sys/driver";
import { needsSimulator, runScript } from "cuda-testing";
import { test, vi } from "vitest";
import { PATIENCE_MS, passing, runProgram } from "./run-program.js";

vi.setConfig({ testTimeout: PATIENCE_MS });

const intact = passing("128 round trips are intact.\n");

test.concurrent("64 copies at once on two contexts, from the main thread and a Worker", async ({ expect, skip }) => {
  skip(!hasFunction(cuCtxCreate), "a second context on one device needs cuCtxCreate, from CUDA 12.5");
  expect(await runProgram("threads/concurrent-copies.js")).toEqual(intact);
});

test.concurrent("64 copies at once on two devices, from the main thread and a Worker", async (context) => {
  needsSimulator(context, "two devices");
  context.expect(await runProgram("threads/concurrent-copies.js", { env: { CUDA_SIM: "devices=2" } })).toEqual(intact);
});

test.concurrent("a moved view that a Worker posted stays readable after the Worker has ended", async ({ expect }) => {
  expect(await runProgram("threads/moved-view.js")).toEqual(passing("The moved views are intact.\n"));
});

test.concurrent("Workers that race for a ticket get it once, and leave nothing behind", async ({ expect }) => {
  expect(await runProgram("threads/ticket-races.js")).toEqual(passing(expect.stringMatching(/^40 contested tickets/)));
});

test.concurrent.for([
  ["loads cuda-sys's addon", 'process.dlopen({ exports: {} }, loaded("cuda_sys.node"))'],
  ["loads cuda-sim's addon", 'process.dlopen({ exports: {} }, loaded("cuda-sim.node"))'],
  ["makes a view", "new ExternalView(address, 8, undefined, () => {}).revoke()"],
  ["is thrown an error by the addon", "try { cancelled.handle; } catch {}"],
])("a Worker may be terminated while it %s", async ([, statement], { expect }) => {
  const worker = `
    require("cuda-sim").environment({});
    const { addressOf, ExternalView, PendingRelease } = require("cuda-sys/host");
    const loaded = (name) => Object.keys(require.cache).find((file) => file.endsWith(name));
    const address = addressOf(new Uint8Array(new SharedArrayBuffer(8)));
    const cancelled = new PendingRelease(require("cuda-sys/driver").cuMemFree);
    cancelled.cancel();
    require("node:worker_threads").parentPort.postMessage(0);
    for (;;) { ${statement} }`;
  const main = `
    import { once } from "node:events";
    import { setTimeout } from "node:timers/promises";
    import { Worker } from "node:worker_threads";
    for (let i = 0; i < 6; i++) {
      const worker = new Worker(${JSON.stringify(worker)}, { eval: true, execArgv: [] });
      await once(worker, "message");
      await setTimeout(i);
      await worker.terminate();
    }`;
  expect(await runScript(main)).toEqual(passing(""));
});
