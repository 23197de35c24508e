import { once } from "node:events";
import * as cu from "cuda-sys/driver";
import { callback, notification } from "cuda-sys/host";
import { runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { temporaryFolder, useScriptedDriver } from "./fixtures/compiler.js";

await useScriptedDriver(temporaryFolder());

function occupancy(bytes: Parameters<typeof cu.cuOccupancyMaxPotentialBlockSize>[3]): number[] {
  const [first, second] = [new Int32Array(1), new Int32Array(1)];
  return [cu.cuOccupancyMaxPotentialBlockSize(first, second, null, bytes, 0, 64), first[0], second[0]];
}

test("a callback gets signed arguments, returns 64 bits, and may make calls of its own", () => {
  const seen: number[] = [];
  using bytes = callback(cu.CUoccupancyB2DSize, (size) => {
    seen.push(size);
    cu.cuMemAlloc(BigUint64Array.of(99n), 99);
    return 5 * 2 ** 32 + 3;
  });
  expect(occupancy(bytes)).toEqual([3, 11, 5]);
  expect(occupancy(bytes.address)).toEqual([3, 11, 5]);
  expect(seen).toEqual([-64, 64, -64, 64]);
});

test("an error in a callback comes out of the C call, and the next call works", () => {
  let calls = 0;
  using throwing = callback((): number => {
    throw new Error(`call ${++calls}`);
  });
  using wrong = callback(() => -1);
  expect(() => occupancy(throwing)).toThrow("call 1");
  expect(() => occupancy(wrong)).toThrow(/CUoccupancyB2DSize: `the callback's result` must be an integer/);
  expect([calls, cu.cuInit(0)]).toEqual([1, 0]);
});

test("a callback that C calls on another thread is skipped with a warning", async () => {
  let ran = false;
  using work = callback(() => {
    ran = true;
  });
  cu.cuLaunchHostFunc(null, work, null);
  const [warning] = await once(process, "warning");
  expect([ran, warning.message]).toEqual([false, expect.stringMatching(/Use notification\(\)/)]);
});

test("a notification never makes C wait, and gets copies of strings and structs, in order", async () => {
  const seen: unknown[][] = [];
  using log = notification(cu.CUlogsCallback, (...args) => void seen.push(args));
  using budget = notification(cu.CUasyncCallback, (info) => void seen.push([info?.info.overBudget.bytesOverBudget]));
  const last = new Promise((resolve) => {
    cu.cuLogsRegisterCallback(log, 7n, null);
    cu.cuDeviceRegisterAsyncNotification(0, budget, null, null);
    cu.cuLaunchHostFunc(null, notification(resolve, { once: true }), 2n ** 63n);
  });
  expect(seen).toEqual([]);
  expect(await last).toBe(2n ** 63n);
  expect(seen).toEqual([[7n, 1, "first", 5n], [7n, 0, "later", 5n], [2n ** 40n]]);
});

test("misuse is refused", () => {
  using typed = callback(cu.CUhostFn, () => {});
  const node = new cu.CUDA_HOST_NODE_PARAMS({ fn: typed });
  expect(node.fn).toBe(typed.address);
  expect(() => occupancy(typed as never)).toThrow(/must be a CUoccupancyB2DSize, but is already a CUhostFn/);
  expect(() => occupancy(notification(() => 1))).toThrow(/must return a value/);
  expect(() => occupancy((() => 1) as never)).toThrow(/callback\(\) or notification\(\)/);
  expect(() => notification(() => {}, { onec: true })).toThrow(/no option "onec"/);
  typed.dispose();
  expect(() => cu.cuGraphHostNodeSetParams(null, node)).toThrow(/`fn` points to a callback that was disposed/);
});

test("running out of function pointers is an error, and disposing gives them back", () => {
  const live: Disposable[] = [];
  expect(() => {
    for (;;) live.push(callback(cu.CUhostFn, () => {}));
  }).toThrow(/too many callbacks/);
  expect(live.length).toBe(2048);
  for (const each of live) each[Symbol.dispose]();
  using again = callback(() => 1);
  expect(occupancy(again)[0]).toBe(1);
});

const imports = `import * as cu from "cuda-sys/driver"; import { addressOf, callOnThread, notification } from "cuda-sys/host";`;

test("a notification keeps the process alive until it is delivered, and its error is uncaught", async () => {
  const run = (body: string, suffix = "") =>
    runScript(`${imports}
      globalThis.gate = new Int32Array(1);
      cu.cuLaunchHostFunc(addressOf(gate), notification(() => { ${body} })${suffix}, null);
      setTimeout(() => gate.fill(1), 200).unref();`);
  expect(await run("console.log('ran')")).toEqual({ code: 0, signal: null, stdout: "ran\n", stderr: "" });
  expect(await run("throw new Error('boom')")).toMatchObject({ code: 1, stderr: expect.stringContaining("boom") });
  expect(await run("", ".unref()")).toMatchObject({ code: 0, stderr: "" });
});

test("a notification that C never took does not keep the process alive", async () => {
  const run = (userData: string, disable: string[] = []) =>
    runScript(
      `${imports}
      try { cu.cuLaunchHostFunc(null, notification(() => {}), ${userData}); } catch (error) { console.log(error.name); }`,
      { disable },
    );
  expect(await run("'text'")).toMatchObject({ code: 0, stdout: "TypeError\n" });
  expect(await run("null", ["cuLaunchHostFunc"])).toMatchObject({ code: 0, stdout: "MissingSymbolError\n" });
});

test.for([
  "cu.cuLaunchHostFunc(gate, notification(ran), data)",
  "cu.cuLaunchHostFunc(gate, notification(cu.CUhostFn, ran), data)",
  "await callOnThread(cu.cuLaunchHostFunc, gate, notification(ran), data)",
])("a notification keeps the process alive only if the call succeeds: %s", async (call) => {
  const run = (data: string) =>
    runScript(`${imports}
      globalThis.word = new Int32Array(1);
      const [gate, data, ran] = [addressOf(word), ${data}, () => console.log("ran")];
      console.log(${call});
      setTimeout(() => word.fill(1), 200).unref();`);
  expect(await run("null")).toMatchObject({ code: 0, stdout: "0\nran\n" });
  expect(await run("400n")).toMatchObject({ code: 0, stdout: "400\n" });
});

test("a notification whose address was read keeps the process alive", async () => {
  const outcome = await runScript(`${imports}
    globalThis.gate = new Int32Array(1);
    cu.cuLaunchHostFunc(addressOf(gate), notification(cu.CUhostFn, () => console.log("ran")).address, null);
    setTimeout(() => gate.fill(1), 200).unref();`);
  expect(outcome).toMatchObject({ code: 0, stdout: "ran\n" });
});

test("Workers can be terminated with a notification pending or inside a callback", async () => {
  const worker = `const cu = require("cuda-sys/driver"), host = require("cuda-sys/host");
    const { parentPort, workerData } = require("node:worker_threads");
    for (let i = 0; i < 200; i++) host.callback(cu.CUhostFn, () => {});
    cu.cuLaunchHostFunc(host.addressOf(workerData), host.notification(() => {}), null);
    const endless = host.callback(() => { parentPort.postMessage(0); for (;;); });
    cu.cuOccupancyMaxPotentialBlockSize(new Int32Array(1), new Int32Array(1), null, endless, 0, 1);`;
  const outcome = await runScript(`import { Worker } from "node:worker_threads"; import { once } from "node:events";
    globalThis.gate = new Int32Array(new SharedArrayBuffer(4));
    for (let i = 0; i < 12; i++) {
      const worker = new Worker(${JSON.stringify(worker)}, { eval: true, execArgv: [], workerData: gate });
      await once(worker, "message");
      await worker.terminate();
    }
    gate[0] = 1;
    setTimeout(() => console.log("done"), 100);`);
  expect(outcome).toEqual({ code: 0, signal: null, stdout: "done\n", stderr: "" });
});
