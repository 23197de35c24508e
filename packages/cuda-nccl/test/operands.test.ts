// Unusual operands on several ranks.
import { needsGpu } from "cuda-testing";
import { test } from "vitest";
import { expectRanksToPass } from "./fixtures/ranks.js";

test("overlapping, pinned, empty and omitted operands, and 16-bit integers that wrap", (test) =>
  expectRanksToPass(
    test,
    2,
    `
    const shifted = make("i32", [1, 2, 3, 4].map((value) => value * (rank + 1)));
    group.allReduce(shifted.subarray(0, 3), { into: shifted.subarray(1) });
    await holds(shifted, [rank + 1, 3, 6, 9]);

    const misplaced = make("u8", [rank + 1, rank + 3, 0, 0]);
    group.allGather(misplaced.subarray(0, 2), { into: misplaced });
    await holds(misplaced, [1, 3, 2, 4]);

    const swapped = make("f64", [10 * rank, 10 * rank + 1]);
    group.allToAll(swapped);
    await holds(swapped, [rank, 10 + rank]);

    const pinned = own(PinnedBuffer.fromSync("f32", [rank, 2], { context }));
    group.allReduce(pinned, { op: "avg" });
    await holds(pinned, [0.5, 2]);

    const empty = make("i16", []);
    for (const name of ["allReduce", "reduce", "reduceScatter", "broadcast", "allGather", "gather", "scatter", "allToAll"])
      group[name](empty, { into: empty });
    rank === 0 ? group.send(empty, { to: 1 }) : group.receive(empty, { from: 0 });

    const [part, whole] = [make("u16", [7]), make("u16", [8, 9])];
    const atRoot = rank === 1 ? whole : undefined;
    group.scatter(atRoot, { root: 1, into: part });
    await holds(part, [8 + rank]);
    group.reduce(part, { root: 1 });
    await holds(part, [rank === 1 ? 17 : 8]);
    group.gather(part, { root: 1, into: atRoot });
    const copy = make("u16", [0, 0]);
    group.broadcast(atRoot, { root: 1, into: copy });
    await holds(copy, [8, 17]);

    const expected = { sum: [-5536, -1, 600], prod: [-5888, -2, 24464], min: [30000, -2, 300], max: [30000, 1, 300] };
    for (const [op, values] of Object.entries(expected)) {
      const odd = make("i16", [5, 30000, rank ? 1 : -2, 300, 5]);
      group.allReduce(odd.subarray(1, 4), { op });
      await holds(odd, [5, ...values, 5]);
    }
    assert.throws(() => group.allToAll(make("f32", [1, 2, 3])), /3 f32, which cannot be cut into 2 equal parts/);`,
  ));

test("floats with an error mark reach the other ranks as NaN, from a graph too", (test) =>
  expectRanksToPass(
    test,
    2,
    `
    const { Tensor } = await import("cuda-tensor");
    const table = own(await Tensor.from([5, 6], { context }));
    const index = own(await Tensor.from([rank === 0 ? 2 : 1], { type: "i32", context }));
    const [data, sum] = [own(table.take(index).eval()), own(Tensor.zeros([1], { context }))];
    const expectWrong = () => (rank === 0 ? assert.rejects(sum.toArray(), /take: an index/) : holds(sum, [NaN]));
    group.allReduce(data, { into: sum });
    await expectWrong();
    const graph = own(context.stream.capture(() => {
      data.assign(table.take(index));
      group.allReduce(data, { into: sum });
    }));
    graph.launch();
    await expectWrong();
    index.buffer.fill(rank);
    graph.launch();
    await holds(sum, [11]);`,
  ));

test("a graph with collectives may have conditions between them, and be inside another", (test) =>
  expectRanksToPass(
    test,
    2,
    `
    const [flag, sum, small] = [make("u32", [1]), make("f32", [1]), make("i16", [1])];
    const inner = own(context.stream.capture(() => group.allReduce(small)));
    const graph = own(context.stream.capture(() => {
      group.allReduce(sum);
      runIf(flag, () => flag.fill(0));
      group.allReduce(sum);
      inner.launch();
    }));
    inner.dispose();
    for (let turn = 0; turn < 3; turn++) graph.launch();
    group.allReduce(sum);
    await holds(sum, [128]);
    await holds(small, [8]);`,
  ));

test("more than 2^31 elements", async (test) => {
  needsGpu(test, "several gigabytes");
  await expectRanksToPass(
    test,
    1,
    `
    const length = 2 ** 31 + 5;
    for (const type of ["u8", "i16"]) {
      const [data, into] = [0, 1].map(() => own(DeviceBuffer.alloc(type, length, { context })));
      data.subarray(length - 2).fill(3);
      group.allReduce(data, { into });
      await holds(into.subarray(length - 3), [0, 3, 3]);
      into.fill(0);
      group.allToAll(data, { into });
      await holds(into.subarray(length - 3), [0, 3, 3]);
    }`,
  );
});
