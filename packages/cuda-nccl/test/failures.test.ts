import { environment } from "cuda-sim";
import { needsGpu, needsSimulator, runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { expectScenario } from "./fixtures/scenario.js";

test("after an abort, every wait and read of the unfinished work fails, and other data stays", (context) =>
  expectScenario(
    context,
    2,
    `
    const { Tensor } = await import("cuda-tensor");
    const [early, lost, copied, computed, untouched] = [floats(1), floats(2), floats(0), floats(0), floats(7)];
    const pinned = own(PinnedBuffer.alloc("f32", 1, { context }));
    const twice = (target, source) => Tensor.over(target, [1]).assign(Tensor.over(source, [1]).mul(2));
    twice(computed, untouched);
    const module = own(await context.compile("__device__ float kept; __global__ void keep(const float* x) { kept = *x; }"));
    const [keep, variable] = [module.kernel("keep"), DeviceBuffer.over(module.global("kept"), "f32")];
    const group = await newGroup();
    const graph = own(context.stream.capture(() => group.allReduce(lost)));
    const aborted = failure("aborted");
    group.allReduce(early);
    await holds(early, [2]);
    if (rank === 0) {
      group.allReduce(lost);
      const waits = [lost.toArray(), copy(copied, lost), copy(pinned, lost), group.finished(), context.finished()];
      twice(computed, copied);
      keep.launch({ grid: 1, block: 1 }, lost);
      untouched.fill(8);
      const event = own(context.stream.record());
      group.abort();
      await Promise.all(waits.map((wait) => assert.rejects(wait, aborted)));
      for (const data of [lost, copied, computed, pinned, variable]) {
        await assert.rejects(data.toArray(), aborted);
        assert.throws(() => data.toArraySync(), aborted);
      }
      await assert.rejects(Tensor.over(computed, [1]).mul(2).toArray(), aborted);
      await assert.rejects(lost.toFile(process.env.TEST_FOLDER + "/lost"), aborted);
      await assert.rejects(pinned.view(), aborted);
      await assert.rejects(lost.share(), aborted);
      assert.throws(() => pinned.viewSync(), aborted);
      for (const waited of [context, context.stream, event]) {
        await assert.rejects(waited.finished(), aborted);
        assert.throws(() => waited.synchronize(), aborted);
      }
      assert.throws(() => context.stream.done, aborted);
      assert.throws(() => group.allReduce(untouched), aborted);
      assert.throws(() => graph.launch(), aborted);
      await assert.rejects(group.split({ color: 0 }), aborted);
      await holds(early, [2]);
      await holds(untouched, [8]);

      twice(computed, untouched);
      await holds(computed, [16]);
      copySync(pinned, untouched);
      await holds(pinned, [8]);
      copied.dispose();
      await holds(own(Tensor.over(untouched, [1]).mul(2).eval()), [16]);
    }
    await meet();
    graph.dispose();
    group.dispose();
    await context.finished();

    const next = await newGroup();
    if (rank === 0) assert.throws(() => next.allReduce(lost), aborted);
    next.broadcast(lost, { root: 1 });
    next.allReduce(lost);
    await holds(lost, [4]);`,
  ));

test.for([2, 4])("killing one of %i ranks makes the others throw, even from a blocking read", (size, context) => {
  if (size > 2) needsGpu(context, "a failure that has to travel from rank to rank");
  return expectScenario(
    context,
    size,
    `
    const data = floats(1);
    const group = await newGroup();
    if (rank === 1) await die();
    assert.throws(() => {
      for (;;) {
        for (let i = 0; i < 20; i++) group.allReduce(data);
        data.toArraySync();
      }
    }, failure("error"));
    await assert.rejects(group.finished(), /ncclRemoteError|ncclSystemError/);`,
    1,
  );
});

test("a peer that dies under a long queue of replays ends them all", (context) => {
  needsGpu(context, "NCCL's proxy thread");
  return expectScenario(
    context,
    2,
    `
    const data = floats(1);
    const group = await newGroup();
    const graph = own(context.stream.capture(() => { for (let i = 0; i < 8; i++) group.allReduce(data); }));
    if (rank === 1) await sleep(200), await die();
    assert.throws(() => {
      for (let i = 0; i < 300; i++) graph.launch();
      data.toArraySync();
    }, failure("error"));`,
    1,
  );
});

test("the time limit ends a collective, a replay, a first call and a split that a peer never makes", (context) =>
  expectScenario(
    context,
    2,
    `
    const data = [floats(1), floats(1), floats(1)];
    const parent = await newGroup();
    const timeout = LIMIT;
    const groups = await Promise.all([0, 1, 2, 3].map(() => parent.split({ color: 0, timeout }).then(own)));
    for (const group of groups.slice(0, 2)) await connect(group);
    const streams = data.map(() => own(context.createStream()));
    const graph = own(streams[1].capture(() => groups[1].allReduce(data[1])));
    if (rank === 0) {
      const late = { ...failure("timeout"), message: new RegExp(timeout + " ms") };
      const splitting = assert.rejects(groups[3].split({ color: 0 }), late);
      groups[0].allReduce(data[0], { stream: streams[0] });
      graph.launch();
      assert.throws(() => {
        groups[2].allReduce(data[2], { stream: streams[2] });
        streams[2].synchronize();
      }, late);
      for (const each of data.slice(0, 2)) await assert.rejects(each.toArray(), late);
      await splitting;
      assert.throws(() => groups[3].allReduce(data[0]), failure("timeout"));
    }
    await meet();
    data[2].fill(1);
    parent.allReduce(data[2]);
    await holds(data[2], [2]);`,
  ));

test("the time limit counts neither the work around a collective nor an idle communicator", (context) =>
  expectScenario(
    context,
    2,
    `
    const source = "__global__ void hold(volatile int* go) { go[1]++; for (int i = 0; i < 200000 && !*go; i++) __nanosleep(100000); }";
    const hold = own(await context.compile(source)).kernel("hold");
    const [go, data] = [own(PinnedBuffer.fromSync("i32", [0, 0], { context })), floats(1)];
    const flag = await go.view();
    const parent = await newGroup();
    const groups = [];
    for (let i = 0; i < 2; i++) groups.push(await connect(own(await parent.split({ color: 0, timeout: LIMIT }))));
    const [idle, busy] = groups;
    const graph = own(context.stream.capture(() => busy.allReduce(data)));
    idle.allReduce(data);
    busy.allReduce(data);
    hold.launch({ grid: 1, block: 1 }, go);
    busy.allReduce(data);
    graph.launch();
    await sleep(LIMIT + 200);
    await meet();
    Atomics.store(flag, 0, 1);
    idle.allReduce(data);
    await holds(data, [32]);

    // With a long limit, all-reduces in a row are timed together. That has to end before the kernel.
    Atomics.store(flag, 0, 0);
    parent.allReduce(data);
    parent.allReduce(data);
    hold.launch({ grid: 1, block: 1 }, go);
    while (Atomics.load(flag, 1) < 2) await sleep(1);
    await meet();
    parent.abort();
    Atomics.store(flag, 0, 1);
    await holds(data, [128]);`,
  ));

test("a failure ends the communicators that would send its garbage on", (context) =>
  expectScenario(
    context,
    2,
    `
    const [data, other] = [floats(1), floats(1)];
    const parent = await newGroup();
    const split = async (timeout) => connect(own(await parent.split({ color: 0, timeout })));
    const [first, second] = [await split(), await split(LIMIT)];
    const graph = own(context.stream.capture(() => parent.allReduce(data)));
    if (rank === 0) {
      first.allReduce(data);
      second.send(data, { to: 1 });
      first.abort();
      await assert.rejects(second.finished(), failure("aborted"));
      assert.throws(() => graph.launch(), failure("aborted"));
    } else {
      second.receive(data, { from: 0 });
      await assert.rejects(data.toArray(), { name: "CommunicatorError" });
    }
    await meet();
    parent.allReduce(other);
    await holds(other, [2]);`,
  ));

test("a blocking read fails behind a copy that the host has yet to make", (context) =>
  expectScenario(
    context,
    2,
    `
    const [lost, copied] = [0, 1].map(() => own(PinnedBuffer.alloc("f32", 1, { context })));
    const side = own(context.createStream());
    const group = await connect(own(await (await newGroup()).split({ color: 0, timeout: LIMIT })));
    if (rank === 0) {
      await context.finished();
      group.allReduce(lost, { stream: side });
      const copying = assert.rejects(copy(copied, lost), failure("timeout"));
      assert.throws(() => copied.viewSync(), failure("timeout"));
      await copying;
    }
    await meet();`,
  ));

test("a slow rank has the whole time limit for each call", (context) => {
  needsGpu(context, "it takes 6 seconds");
  return expectScenario(
    context,
    2,
    `
    const data = floats(1);
    const group = await connect(own(await (await newGroup()).split({ color: 0, timeout: 5000 })));
    for (let i = 0; i < 2; i++) {
      if (rank === 1) await sleep(3000);
      group.allReduce(data);
    }
    await holds(data, [4]);`,
  );
});

test("the ranks on one thread fail at the same moment, and one error reports them all", async (context) => {
  needsSimulator(context, "two devices");
  const source = `
    import assert from "node:assert/strict";
    import { DeviceBuffer } from "cuda-memory";
    import { Communicator, grouped } from "cuda-nccl";
    import { killPeer } from "cuda-sim";
    const ranks = await Communicator.forDevices([0, 1]);
    const data = ranks.map(({ context }) => DeviceBuffer.fromSync("f32", [1], { context }));
    killPeer(1);
    grouped(() => ranks.forEach((group, i) => group.allReduce(data[i])));
    assert.throws(() => data[1].toArraySync(), { reason: "error" });
    for (const resource of [...ranks, ...data]) resource.dispose();
    for (const { context } of ranks) await context.finished();`;
  expect(await runScript(source, { env: environment({ devices: 2 }) })).toMatchObject({ code: 0, stderr: "" });
});
