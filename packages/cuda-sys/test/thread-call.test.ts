import { readFile } from "node:fs/promises";
import { MissingSymbolError } from "cuda-sys";
import * as cu from "cuda-sys/driver";
import { addressOf, callOnThread } from "cuda-sys/host";
import { runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { temporaryFolder, useScriptedDriver } from "./fixtures/compiler.js";

await useScriptedDriver(temporaryFolder());

test("blocked calls hold up neither each other, nor the event loop, nor libuv's pool", async () => {
  const gates = Array.from({ length: 16 }, () => new Int32Array(1));
  const calls = gates.map((gate) => callOnThread(cu.cuStreamSynchronize, addressOf(gate)));
  await readFile(import.meta.filename);
  for (let index = 15; index >= 0; index--) {
    gates[index][0] = index + 1;
    expect(await calls[index]).toBe(index + 1);
  }
});

test("each call runs under the context that was current when it was made", async () => {
  const found = [5n, 0n, 2n ** 60n].map(async (context) => {
    const current = BigUint64Array.of(1n);
    cu.cuCtxSetCurrent(context);
    await callOnThread(cu.cuCtxGetCurrent, current);
    return current[0];
  });
  expect(await Promise.all(found)).toEqual([5n, 0n, 2n ** 60n]);
});

test.for([2, 5000])("what the call did not change keeps its newer value, in a buffer of %i words", async (length) => {
  const words = new BigUint64Array(length);
  cu.cuCtxSetCurrent(5n);
  const calls = [words, words.subarray(1)].map((out) => callOnThread(cu.cuCtxGetCurrent, out));
  words.fill(9n, 2);
  await Promise.all(calls);
  expect([...words]).toEqual([5n, 5n, ...Array(length - 2).fill(9n)]);
});

test("all that the arguments lead to is copied in at once, and back on completion", async () => {
  const [first, second] = [Int32Array.of(1), Int32Array.of(20)];
  const node = new cu.CUDA_KERNEL_NODE_PARAMS({ gridDimX: 3, kernelParams: [first, null, second] });
  node.extra = [node];
  const { kernelParams } = node;
  const call = callOnThread(cu.cuGraphKernelNodeGetParams, null, node);
  first[0] = 500;
  expect(await call).toBe(21);
  expect([first[0], second[0], node.gridDimY, node.kernelParams]).toEqual([2, 21, 77, kernelParams]);
  expect(await callOnThread(cu.cuTensorMapReplaceAddress, new cu.CUtensorMap(), null)).toBe(0);
});

test("a buffer that is detached meanwhile is a rejection only if it was to be written", async () => {
  const output = new BigUint64Array(1);
  const writing = callOnThread(cu.cuGetErrorName, 0, output);
  const input = new BigUint64Array(1);
  const reading = callOnThread(cu.cuMemAlloc, input, 1);
  structuredClone(null, { transfer: [output.buffer, input.buffer] });
  await expect(writing).rejects.toThrow(/cuGetErrorName ran, but a buffer for its output was detached/);
  expect(await reading).toBe(2);
});

test("failures are rejections, and leave the function working", async () => {
  await expect(callOnThread(cu.cuInit, -1)).rejects.toThrow(/cuInit: `Flags`/);
  await expect(callOnThread(Math.abs, 1)).rejects.toThrow(/expected a function of cuda-sys/);
  await expect(callOnThread(cu.cuCtxSynchronize)).rejects.toThrow(MissingSymbolError);
  expect(() => cu.cuCtxSynchronize()).toThrow(MissingSymbolError);
  expect(cu.cuInit(0)).toBe(0);
});

test("the blocking form gives the result and the output, and throws", () => {
  const current = new BigUint64Array(1);
  cu.cuCtxSetCurrent(7n);
  expect(callOnThread.sync(cu.cuCtxGetCurrent, current)).toBe(0);
  expect(current[0]).toBe(7n);
  expect(() => callOnThread.sync(cu.cuInit, -1)).toThrow(/cuInit: `Flags`/);
});

const blocked = `const cu = require("cuda-sys/driver"), { addressOf, callOnThread } = require("cuda-sys/host");
  const call = callOnThread(cu.cuStreamSynchronize, addressOf(gate));`;
const prologue = `import { createRequire } from "node:module"; const require = createRequire(process.cwd() + "/");
  globalThis.gate = new Int32Array(new SharedArrayBuffer(4));`;

test.for([
  ["setTimeout(() => gate.fill(9), 100).unref(); call.then((status) => { process.exitCode = status; })", 9],
  ["process.exit(3)", 3],
  ["gate[0] = 1; process.exit(4)", 4],
])("the process waits for a pending call, unless told to exit: %s", async ([ending, code]) => {
  expect(await runScript(`${prologue} ${blocked} ${ending}`)).toEqual({ code, signal: null, stdout: "", stderr: "" });
});

test("Workers can be terminated during a call, when only they have loaded the addon", async () => {
  const worker = `const { parentPort, workerData: gate } = require("node:worker_threads");
    ${blocked} parentPort.postMessage(0);`;
  const outcome = await runScript(`${prologue}
    const { Worker } = require("node:worker_threads"), { once } = require("node:events");
    for (let i = 0; i < 10; i++) {
      gate[0] = 0;
      const worker = new Worker(${JSON.stringify(worker)}, { eval: true, execArgv: [], workerData: gate });
      await once(worker, "message");
      const ended = worker.terminate();
      if (i % 2) await ended;
      gate[0] = 1;
      await ended;
    }
    console.log("done");`);
  expect(outcome).toEqual({ code: 0, signal: null, stdout: "done\n", stderr: "" });
});
