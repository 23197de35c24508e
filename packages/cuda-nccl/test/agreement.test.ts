// Ranks that make different calls get an error instead of a hang.
import { environment } from "cuda-sim";
import { needsSimulator, runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { expectRanksToPass } from "./fixtures/ranks.js";

test("CUDA_NCCL_CHECK names both sides of a disagreement, and lets right programs run", (test) =>
  expectRanksToPass(
    test,
    2,
    `
    const other = 1 - rank;
    const [two, three, ints] = [make("f32", [1, 2]), make("f32", [1, 2, 3]), make("i32", [1, 2])];
    const sum = [() => group.allReduce(two), "allReduce(2 f32, op sum)"];
    const send = (data, text) => [() => group.send(data, { to: other }), text];
    const cases = [
      [sum, [() => group.allReduce(three), "allReduce(3 f32, op sum)"]],
      [sum, [() => group.allReduce(ints), "allReduce(2 i32, op sum)"]],
      [sum, [() => group.allReduce(two, { op: "max" }), "allReduce(2 f32, op max)"]],
      [sum, [() => group.barrier(), "barrier()"]],
      [sum, send(two, "send(2 f32, to 0)")],
      [0, 1].map((root) => [() => group.broadcast(two, { root }), "broadcast(2 f32, root " + root + ")"]),
      [send(two, "send(2 f32, to 1)"), send(two, "send(2 f32, to 0)")],
      [send(two, "send(2 f32, to 1)"), [() => group.receive(three, { from: 0 }), "receive(3 f32, from 0)"]],
    ];
    for (const sides of cases) {
      const text = "rank " + rank + " calls " + sides[rank][1] + ", but rank " + other + " calls " + sides[other][1];
      await assert.rejects(async () => sides[rank][0](), (error) => error.message.includes(text));
    }

    group.allReduce(two);
    await holds(two, [2, 4]);
    // Only one side needs a group for a swap.
    const got = make("f32", [0, 0]);
    (rank === 0 ? grouped : (body) => body())(() => {
      group.send(two, { to: other });
      group.receive(got, { from: other });
    });
    await holds(got, [2, 4]);
    own(context.stream.capture(() => group.allReduce(got))).launch();
    await holds(got, [4, 8]);`,
    { CUDA_NCCL_CHECK: "1" },
  ));

test.for(["0", "1"])("the ranks of one thread are always compared, with CUDA_SAFE_DEBUG=%s", async (debug, test) => {
  needsSimulator(test, "two devices");
  const source = String.raw`
    import assert from "node:assert/strict";
    import { Device, DeviceBuffer, scope } from "cuda-memory";
    import { Communicator, grouped } from "cuda-nccl";
    await scope(async (own) => {
      const [a, b] = (await Communicator.forDevices(Device.all())).map((rank) => own(rank));
      const [x, y] = [a, b].map(({ context, rank }) => own(DeviceBuffer.fromSync("i16", [rank + 1], { context })));
      const both = (op) => grouped(() => [a.allReduce(x), b.allReduce(y, { op })]);
      assert.throws(() => a.allReduce(x), /would wait for ever for a matching call from rank 1.*grouped/);
      assert.throws(() => grouped(() => b.send(y, { to: 0 })), /matching call from rank 0/);
      assert.throws(() => both("min"), /rank 0 calls allReduce\(1 i16, op sum\), but rank 1 calls allReduce\(1 i16, op min\)/);
      assert.throws(() => a.allReduce(y), /rank 0 is on device 0, but the data is on device 1/);
      assert.throws(() => a.allReduce(x, { stream: b.context.stream }), /the stream is on device 1/);
      both("sum");
      own(a.context.stream.capture(() => void both("sum"))).launch();
      await Promise.all(grouped(() => [a.barrier(), b.barrier()]));
      assert.deepEqual([x.toArraySync()[0], y.toArraySync()[0]], [6, 6]);
    });`;
  const env = { ...environment({ devices: 2 }), CUDA_SAFE_DEBUG: debug };
  expect(await runScript(source, { env })).toMatchObject({ code: 0, stderr: "" });
});
