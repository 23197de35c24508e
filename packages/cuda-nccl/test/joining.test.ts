import { Context, Device, DeviceBuffer } from "cuda-memory";
import { Communicator, CommunicatorError } from "cuda-nccl";
import { isAvailable } from "cuda-sys";
import { runScript } from "cuda-testing";
import { beforeEach, expect, test } from "vitest";
import { LOOPBACK } from "./fixtures/processes.js";

Object.assign(process.env, LOOPBACK);
beforeEach((test) => test.skip(!isAvailable("nccl"), "needs the nccl library"));

const joinTwo = (options = {}) => Communicator.join({ id: Communicator.createId(), rank: 0, size: 2, ...options });

test("bad options are refused by name", async () => {
  const id = new Uint8Array(128).fill(1);
  const cases = [
    [{ id: [...id] }, /id must be the 128 bytes .* but got/],
    [{ id: id.subarray(1) }, /it has 127/],
    [{ id: new Uint8Array(128) }, /all of its bytes are 0/],
    [{ rank: 2 }, /rank must be a whole number from 0 to 1, but got 2/],
    [{ size: 0 }, /size must be a whole number from 1/],
    [{ timeout: 0 }, /timeout must be a whole number from 1/],
    [{ context: 0 }, /context must be a Context/],
    [{ signal: {} }, /signal must be an AbortSignal/],
    [{ ranks: 2 }, /no option "ranks"/],
  ];
  for (const [options, message] of cases)
    await expect(Communicator.join({ id, rank: 0, size: 2, ...options })).rejects.toThrow(message);
  await expect(Communicator.forDevices([])).rejects.toThrow(/expected an array of devices/);
  await expect(Communicator.forDevices([0, Device.get(0)])).rejects.toThrow(/device 0 is named twice/);
});

test("a join whose peer never comes ends by its time limit, or by its signal", async () => {
  const controller = new AbortController();
  const [limited, signalled] = [joinTwo({ timeout: 100 }), joinTwo({ signal: controller.signal })];
  await expect(limited).rejects.toMatchObject({ reason: "timeout", message: expect.stringMatching(/within 100 ms/) });
  await expect(limited).rejects.toBeInstanceOf(CommunicatorError);
  controller.abort("enough");
  await expect(signalled).rejects.toBe("enough");
  await expect(joinTwo({ signal: controller.signal })).rejects.toBe("enough");
  expect(Context.default().liveResources()).toEqual([]);
});

test("two ranks on one GPU are told so", { timeout: 60_000 }, async () => {
  const id = Communicator.createId();
  const results = await Promise.allSettled([0, 1].map((rank) => joinTwo({ id, rank, timeout: 40_000 })));
  for (const result of results) expect(result.reason.message).toMatch(/Two ranks are on one GPU.*Duplicate GPU/);
});

test("an aborted group of one refuses calls, and its splits outlive it", { timeout: 60_000 }, async () => {
  using group = (await Communicator.forDevices([0]))[0];
  using part = await group.split({ color: 0 });
  expect(await group.split({ color: null })).toBeUndefined();
  group.abort();
  await expect(group.finished()).rejects.toMatchObject({ reason: "aborted" });
  await expect(group.barrier()).rejects.toMatchObject({ reason: "aborted" });
  await part.barrier();
  const splitting = part.split({ color: 0 });
  part.dispose();
  using last = await splitting;
  await last.barrier();
});

const JOIN = `
  import { Communicator } from "cuda-nccl";
  const joining = Communicator.join({ id: Communicator.createId(), rank: 0, size: 2 });`;

test("the process exits with its code during a join, and after terminating a Worker that is joining", async () => {
  const worker = `${JOIN}; (await import("node:worker_threads")).parentPort.postMessage("joining"); await joining;`;
  const outcomes = await Promise.all([
    runScript(`${JOIN}; setTimeout(() => process.exit(3), 300);`),
    runScript(`
      import { Worker } from "node:worker_threads";
      const worker = new Worker(${JSON.stringify(worker)}, { eval: true });
      worker.on("message", () => worker.terminate());
      process.exitCode = 3;`),
  ]);
  for (const outcome of outcomes) expect(outcome).toMatchObject({ code: 3, stdout: "", stderr: "" });
});

test("a communicator keeps working after its context is disposed", async () => {
  const context = Context.open();
  using group = await Communicator.join({ id: Communicator.createId(), rank: 0, size: 1, context });
  using data = DeviceBuffer.fromSync("i16", [1, 2], { context });
  context.dispose();
  using part = await group.split({ color: 0 });
  group.allToAll(data);
  part.allReduce(data);
  await group.barrier();
  expect([...(await data.toArray())]).toEqual([1, 2]);
});
