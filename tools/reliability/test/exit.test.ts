import { runScript } from "cuda-testing";
import { test } from "vitest";

/** Leaves a kernel that runs for longer than a test may, with frees queued and resources live behind it. */
const OUTSTANDING = `
  const { Context, DeviceBuffer, PinnedBuffer } = await import("cuda-memory");
  const { loadKernels } = await import(${JSON.stringify(new URL("../dist/kernels.js", import.meta.url))});
  const context = Context.open(0);
  const kernels = await loadKernels(context);
  const live = await DeviceBuffer.from(new Uint32Array(1 << 20), { context });
  const [used, unused] = [0, 1].map(() => PinnedBuffer.allocUnsafe("u32", 16, { context }));
  globalThis.kept = [context, kernels, live, await used.view()];
  kernels.kernel("blend").launch({ grid: 1, block: 1 }, live, used, 16, 1, 60_000_000_000);
  used.dispose();
  unused.dispose();`;

const WAITING = `${OUTSTANDING} context.finished(); live.toArray(); await new Promise((go) => setTimeout(go, 20));`;

const inWorker = (source: string) => `
  import { once } from "node:events";
  import { Worker } from "node:worker_threads";
  const source = ${JSON.stringify(`(async () => { ${source}; (await import("node:worker_threads")).parentPort.postMessage(0); })()`)};
  const worker = new Worker(source, { eval: true });
  await once(worker, "message");`;

test.concurrent.for([
  ["normally", 0, OUTSTANDING],
  ["with process.exitCode", 3, `${OUTSTANDING} process.exitCode = 3;`],
  ["by process.exit(3)", 3, `${WAITING} process.exit(3);`],
  ["by an uncaught error", 1, `${WAITING} setImmediate(() => { throw new Error("planned"); });`],
  ["normally, after its Worker", 0, inWorker(OUTSTANDING)],
  ["normally, with an unreferenced Worker waiting", 0, `${inWorker(WAITING)} worker.unref();`],
  ["by process.exit(3), with a Worker waiting", 3, `${inWorker(WAITING)} process.exit(3);`],
] as const)("with work outstanding, a process that ends %s gives %i", async ([, code, source], { expect }) => {
  expect(await runScript(source, { timeoutMs: 25_000 })).toEqual({
    code,
    signal: null,
    stdout: "",
    stderr: code === 1 ? expect.stringMatching(/\nError: planned\n( +at .*\n)*\nNode\.js v\S+\n$/) : "",
  });
});
