import { environment } from "cuda-sim";
import { needsGpu, needsSimulator, runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { needsProcesses, runRankScript } from "./fixtures/processes.js";
import { expectScenario } from "./fixtures/scenario.js";

test("a communicator is released after a dispose, an abort, a failed join and its Worker's termination", async (context) => {
  needsSimulator(context, "two devices, and the count of NCCL's handles");
  const worker = `
    import { parentPort, workerData } from "node:worker_threads";
    import { DeviceBuffer } from "cuda-memory";
    import { Communicator } from "cuda-nccl";
    const group = await Communicator.join({ id: workerData, rank: 0, size: 2 });
    const data = DeviceBuffer.alloc("f32", 1);
    globalThis.kept = [group, data, group.context.stream.capture(() => group.allReduce(data))];
    group.allReduce(data);
    parentPort.postMessage("in flight");
    await group.finished();`;
  const source = `
    import assert from "node:assert/strict";
    import { once } from "node:events";
    import { setTimeout as sleep } from "node:timers/promises";
    import { Worker } from "node:worker_threads";
    import { Context, DeviceBuffer } from "cuda-memory";
    import { Communicator, grouped } from "cuda-nccl";
    import { liveObjects, staleHandleUses } from "cuda-sim";
    const released = async () => { while (liveObjects().libraryHandles > 0) await sleep(2); };

    for (const aborts of [false, true]) {
      const ranks = await Communicator.forDevices([0, 1]);
      const data = ranks.map(({ context }) => DeviceBuffer.fromSync("f32", [1], { context }));
      grouped(() => ranks.forEach((group, i) => group.allReduce(data[i])));
      assert(liveObjects().libraryHandles > 0);
      if (aborts) ranks[0].abort();
      if (aborts) await assert.rejects(ranks[1].finished(), { reason: "aborted" });
      for (const group of ranks) group.dispose();
      if (!aborts) assert.deepEqual([...(await data[1].toArray())], [2]);
      for (const each of data) each.dispose();
      await released();
    }
    await assert.rejects(Communicator.join({ id: Communicator.createId(), rank: 0, size: 2, timeout: 1 }));
    await released();

    const [id, context] = [Communicator.createId(), Context.open(1)];
    const worker = new Worker(${JSON.stringify(worker)}, { eval: true, workerData: id });
    const [group] = await Promise.all([Communicator.join({ id, rank: 1, size: 2, context }), once(worker, "message")]);
    await worker.terminate();
    group.dispose();
    context.dispose();
    await released();
    assert.equal(staleHandleUses(), 0);`;
  const outcome = await runScript(source, { env: environment({ devices: 2 }), timeoutMs: 30_000 });
  expect(outcome).toMatchObject({ code: 0, stderr: "" });
});

test("process.exit keeps its code and prints nothing, with a collective in flight", async (context) => {
  needsProcesses(context);
  const outcomes = await runRankScript(
    2,
    `
    import { DeviceBuffer } from "cuda-memory";
    const group = await Communicator.join({ id: await sharedId(), rank, size });
    const data = DeviceBuffer.alloc("f32", 1);
    globalThis.kept = [group, data];
    group.allReduce(data);
    await group.finished();
    if (rank === 0) group.allReduce(data), publish("in flight");
    await published("in flight");
    process.exit(3);`,
  );
  for (const outcome of outcomes) expect(outcome).toMatchObject({ code: 3, stdout: "", stderr: "" });
});

test.for<[string, number, string]>([
  ["disposes and ends", 300, ""],
  ["ends long before its peer comes", 11_000, ""],
  ["calls process.exit(0)", 300, "process.exit(0);"],
])("a rank that %s still delivers its last call", ([, lateness, ending], context) => {
  if (lateness > 1000) needsGpu(context, "it takes 11 seconds");
  return expectScenario(
    context,
    2,
    `
    const data = own(DeviceBuffer.alloc("f32", 1 << 22, { context }));
    const group = await newGroup();
    if (rank === 0) {
      data.fill(3);
      group.send(data, { to: 1 });
      process.on("exit", () => publish("ending"));
      ${ending}
    } else {
      await published("ending");
      await sleep(${lateness});
      group.receive(data, { from: 0 });
      assert((await data.toArray()).every((value) => value === 3));
    }`,
  );
});

test("a rank that has given up its wait ends without waiting for the time limit", async (context) => {
  needsProcesses(context);
  const outcomes = await runRankScript(
    2,
    `
    import assert from "node:assert/strict";
    import { DeviceBuffer } from "cuda-memory";
    const group = await Communicator.join({ id: await sharedId(), rank, size, timeout: Infinity });
    const data = DeviceBuffer.alloc("f32", 1);
    globalThis.kept = [group, data];
    group.allReduce(data);
    await group.finished();
    if (rank === 0) {
      group.allReduce(data);
      await assert.rejects(group.finished({ signal: AbortSignal.timeout(100) }), { name: "TimeoutError" });
      publish("pid", String(process.pid));
    } else {
      const pid = Buffer.from(await published("pid")).toString();
      while (files.existsSync("/proc/" + pid)) await new Promise((resolve) => setTimeout(resolve, 10));
    }`,
  );
  for (const outcome of outcomes) expect(outcome).toMatchObject({ code: 0, stderr: "" });
});
