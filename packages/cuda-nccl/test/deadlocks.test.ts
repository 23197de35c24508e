import { test } from "vitest";
import { expectScenario } from "./fixtures/scenario.js";

test("allocating, running out of memory, releasing and compiling do not block while a peer waits for this rank", (context) =>
  expectScenario(
    context,
    2,
    `
    const { Worker } = await import("node:worker_threads");
    const { once } = await import("node:events");
    const data = floats(rank);
    const [group, other] = [await newGroup(), await newGroup()];
    const side = own(context.createStream());
    if (rank === 0) {
      const worker = new Worker(\`
        import { parentPort } from "node:worker_threads";
        import { PinnedBuffer } from "cuda-memory";
        globalThis.kept = PinnedBuffer.alloc("u8", 1024);
        parentPort.on("message", () => {}).postMessage("allocated");\`, { eval: true });
      await once(worker, "message");
      const source = "__global__ void nothing() {}";
      context.compileSync(source).dispose();
      group.receive(data, { from: 1 });
      const compiled = context.compile(source);
      await worker.terminate();
      other.dispose();
      // No block is large enough for the next, so the releases pile up.
      for (let i = 0; i < 12; i++) PinnedBuffer.alloc("u8", Math.round(2 ** (20 + i / 2)), { context }).dispose();
      const all = context.device.totalMemory;
      // A pool would take all free memory from other processes before it gave up.
      assert.throws(() => context.alloc(all, { pooled: false }), /OUT_OF_MEMORY.*a collective/);
      await holds(own(DeviceBuffer.fromSync("f32", [5], { stream: side })), [5]);
      publish("go");
      own(await compiled);
    } else {
      other.dispose();
      await published("go");
      group.send(data, { to: 0 });
    }
    await holds(data, [1]);`,
  ));

test("a Worker's compile lets another thread's collective finish first", (context) =>
  expectScenario(
    context,
    2,
    `
    const { Worker } = await import("node:worker_threads");
    const { once } = await import("node:events");
    const data = floats(rank);
    const group = await newGroup();
    const side = own(context.createStream());
    if (rank === 0) {
      const worker = new Worker(\`
        import { once } from "node:events";
        import { parentPort } from "node:worker_threads";
        import { Context } from "cuda-memory";
        const compile = async () => (await Context.default().compile("__global__ void nothing() {}")).dispose();
        await compile();
        parentPort.postMessage("ready");
        await once(parentPort, "message");
        await compile();\`, { eval: true });
      await once(worker, "message");
      group.receive(data, { from: 1 });
      worker.postMessage("compile");
      const ended = once(worker, "exit");
      await sleep(300);
      // A load would block this call.
      own(side.record());
      publish("go");
      await ended;
    } else {
      await published("go");
      group.send(data, { to: 0 });
    }
    await holds(data, [1]);`,
  ));
