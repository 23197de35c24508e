// The stand-in for NCCL with several ranks, which one GPU cannot be asked about.
import { expect, test } from "vitest";
import { expectIllegalAddress, expectToPass, simulate, withRanks } from "./simulated.js";

const three = `${withRanks} const ranks = joinAll(3); const [a, b, c] = ranks;`;
const devices = { devices: 3 };

test("every collective moves the right blocks, in place too", () =>
  expectToPass(
    `${three}
    // Rank r has the blocks [10r, 10r + 1], [10r + 2, 10r + 3] and [10r + 4, 10r + 5]. The root is rank 1.
    const gathered = [0, 1, 10, 11, 20, 21];
    const cases = [
      ["ncclAllReduce", [0], 1, () => [30, 33]],
      ["ncclReduce", [0, 1], 1, (r) => r === 1 && [30, 33]],
      ["ncclReduceScatter", [0], 3, (r) => [30 + 6 * r, 33 + 6 * r]],
      ["ncclBroadcast", [1], 1, () => [10, 11]],
      ["ncclScatter", [1], 3, (r) => [10 + 2 * r, 11 + 2 * r]],
      ["ncclAllGather", [], 1, () => gathered],
      ["ncclGather", [1], 1, (r) => r === 1 && gathered],
      ["ncclAlltoAll", [], 3, (r) => gathered.map((value) => value + 2 * r)],
    ];
    for (const [name, rest, blocks, expected] of cases) {
      for (const inPlace of name === "ncclAlltoAll" ? [false] : [false, true]) {
        const operands = ranks.map((rank, r) => {
          const input = rank.upload([...Array(6).fill(-1), ...[0, 1, 2, 3, 4, 5].map((i) => 10 * r + i), 0, 0, 0, 0]) + 24n;
          const shift = blocks === 3 ? 8 * r : expected(r).length === 6 ? -8 * r : 0;
          return [input, !expected(r) ? null : inPlace ? input + BigInt(shift) : rank.upload(Array(6).fill(-1))];
        });
        must(grouped(() => ranks.forEach((rank, r) => must(nccl[name](...operands[r], 2, ncclInt32, ...rest, ...rank.on)))));
        for (const [r, rank] of ranks.entries()) {
          if (expected(r)) assert.deepEqual(rank.read(operands[r][1], expected(r).length), expected(r), name);
        }
      }
    }`,
    devices,
  ));

test("reductions follow each type's arithmetic", () =>
  expectToPass(
    `${three}
    // The inputs of the three ranks, then their sum, product, maximum, minimum and average.
    const cases = [
      ["Int8", Int8Array, [100, 100, -7], [-63, -112, 100, -7, -21]],
      ["Uint8", Uint8Array, [200, 100, 7], [51, 224, 200, 7, 17]],
      ["Int32", Int32Array, [-9, 2, 2], [-5, -36, 2, -9, -1]],
      ["Uint32", Uint32Array, [2 ** 31, 2, 1], [2 ** 31 + 3, 0, 2 ** 31, 1, 715827883]],
      ["Int64", BigInt64Array, [2n ** 60n, -1n, 3n], [2n ** 60n + 2n, -3n << 60n, 2n ** 60n, -1n, (2n ** 60n + 2n) / 3n]],
      ["Uint64", BigUint64Array, [2n ** 63n, 2n, 5n], [2n ** 63n + 7n, 0n, 2n ** 63n, 2n, (2n ** 63n + 7n) / 3n]],
      ["Float32", Float32Array, [3, NaN, -6], [NaN, NaN, 3, -6, NaN]],
      ["Float64", Float64Array, [3, 12, -6], [9, -216, 12, -6, 3]],
      // The bits of 1, 2 and -4, then of -1, -8, 2 and -4. The average's last bit depends on the order of the ranks.
      ["Float16", Uint16Array, [0x3c00, 0x4000, 0xc400], [0xbc00, 0xc800, 0x4000, 0xc400, 0xb554]],
      ["Bfloat16", Uint16Array, [0x3f80, 0x4000, 0xc080], [0xbf80, 0xc100, 0x4000, 0xc080, 0xbeac]],
      ["Float8e4m3", Uint8Array, [0x38, 0x40, 0xc8], [0xb8, 0xd0, 0x40, 0xc8, 0xac]],
      ["Float8e5m2", Uint8Array, [0x3c, 0x40, 0xc4], [0xbc, 0xc8, 0x40, 0xc4, 0xb4]],
    ];
    for (const [name, Type, inputs, expected] of cases) {
      const results = expected.map((_, op) => {
        const data = ranks.map((rank, r) => rank.upload([inputs[r]], Type));
        const type = nccl.ncclDataType_t["nccl" + name];
        must(grouped(() => ranks.forEach((rank, r) => nccl.ncclAllReduce(data[r], data[r], 1, type, op, ...rank.on))));
        return c.read(data[2], 1, Type)[0];
      });
      assert.deepEqual(results, expected, name);
    }`,
    devices,
  ));

test("sends meet receives in order, and a nested group launches at its outermost end", () =>
  expectToPass(
    `${three}
    const data = ranks.map((rank, r) => rank.upload([r, r + 10, -1, -1, -1]));
    must(grouped(() => {
      for (const [r, rank] of ranks.entries()) {
        must(grouped(() => {
          for (const at of [8n, 12n]) nccl.ncclRecv(data[r] + at, 1, ncclInt32, (r + 2) % 3, ...rank.on);
          nccl.ncclRecv(data[r] + 16n, 1, ncclInt32, r, ...rank.on);
          for (const at of [0n, 4n]) nccl.ncclSend(data[r] + at, 1, ncclInt32, (r + 1) % 3, ...rank.on);
          nccl.ncclSend(data[r], 1, ncclInt32, r, ...rank.on);
        }));
        assert.equal(cu.cuStreamQuery(rank.stream), 0);
      }
    }));
    assert.deepEqual(ranks.map((rank, r) => rank.read(data[r] + 8n, 3)), [[2, 12, 0], [0, 10, 1], [1, 11, 2]]);`,
    devices,
  ));

test("a collective holds its stream, later collectives and frees until the last rank has reached it", () =>
  expectToPass(
    `${three}
    const data = ranks.map((rank) => rank.upload([1]));
    const [spare, seconds] = [a.upload([0]), ranks.map((rank) => (cu.cuCtxSetCurrent(rank.context), newStream()))];
    const hold = sim.holdStream(c.stream);
    must(grouped(() => ranks.forEach((rank, r) => rank.sum(data[r]))));
    must(grouped(() => ranks.forEach((rank, r) => rank.sum(data[r], seconds[r]))));
    must(cu.cuCtxSetCurrent(context) || cu.cuMemsetD32Async(spare, 5, 1, other) || cu.cuStreamSynchronize(other));
    const freed = host.callOnThread(cu.cuMemFree, spare);
    assert.deepEqual(await Promise.all([isBusy(a.stream), isBusy(seconds[0]), isPending(freed)]), [true, true, true]);
    hold.release();
    must((await freed) || cu.cuStreamSynchronize(seconds[0]));
    assert.deepEqual(a.read(data[0], 1), [9]);`,
    devices,
  ));

test("each replay of a graph is a collective, and the last release waits until the graphs are gone", () =>
  expectToPass(
    `${three}
    const data = ranks.map((rank) => rank.upload([1]));
    must(cu.cuCtxSetCurrent(context) || cu.cuStreamBeginCapture(a.stream, 0) || a.sum(data[0]));
    const graph = make((out) => cu.cuStreamEndCapture(a.stream, out));
    const executable = make(cu.cuGraphInstantiate, graph, 0);
    for (const total of [3, 9]) {
      must(cu.cuGraphLaunch(executable, a.stream) || grouped(() => b.sum(data[1]) || c.sum(data[2])));
      assert.deepEqual(a.read(data[0], 1), [total]);
    }
    must(nccl.ncclCommDestroy(a.communicator) || nccl.ncclCommDestroy(b.communicator));
    const aborted = host.callOnThread(nccl.ncclCommAbort, c.communicator);
    assert.ok(await isPending(aborted));
    must(cu.cuGraphDestroy(graph) || cu.cuGraphExecDestroy(executable) || (await aborted));`,
    devices,
  ));

test.for([
  [
    "another count",
    "nccl.ncclAllReduce(y, y, 2, ncclInt32, 0, ...b.on)",
    "rank 0 calls ncclAllReduce of 1 ncclInt32 with ncclSum, but rank 1 calls ncclAllReduce of 2 ncclInt32 with ncclSum",
  ],
  ["another reduction", "nccl.ncclAllReduce(y, y, 1, ncclInt32, 2, ...b.on)", "with ncclMax"],
  ["another collective", "nccl.ncclBcast(y, 1, ncclInt32, 0, ...b.on)", "ncclBcast of 1 ncclInt32 from rank 0"],
])("a rank that calls with %s fails the communicator", async ([, call, message]) => {
  const script = `${withRanks}
    const [a, b] = joinAll(2);
    const [x, y] = [a.upload([1]), b.upload([1, 2])];
    must(grouped(() => a.sum(x) || ${call}));
    assert.deepEqual([...a.read(x, 1), asyncError(b.communicator), a.sum(x)], [POISON, ncclInvalidUsage, ncclInvalidUsage]);
    console.log(nccl.ncclGetLastError(null));`;
  const named = expect.stringContaining(message);
  expect(await simulate(script, devices)).toMatchObject({ code: 0, stdout: named, stderr: named });
});

test("calls that could corrupt data or hang on a GPU are refused, and explained", async () => {
  const { code, stderr } = await simulate(
    `${three}
    const [x, y] = [a.upload(Array(8).fill(0)), b.upload([0])];
    assert.equal(nccl.ncclAllReduce(x, x + 4n, 2, ncclInt32, 0, ...a.on), ncclInvalidArgument);
    assert.equal(nccl.ncclAllGather(x + 4n, x, 1, ncclInt32, ...a.on), ncclInvalidArgument);
    assert.equal(nccl.ncclAlltoAll(x, x, 1, ncclInt32, ...a.on), ncclInvalidArgument);
    assert.equal(a.sum(x, b.stream), nccl.ncclResult_t.ncclUnhandledCudaError);
    assert.deepEqual([a.sum(x), b.sum(y)], [0, ncclInvalidUsage]);`,
    devices,
  );
  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(/ncclAlltoAll: the input and the output overlap.*\n.*for ranks 0 and 1 outside a group/);
});

test.for([
  ["runs past its buffer", "a.upload([0]), 2"],
  ["is on another device", "b.upload([0]), 1"],
])("an operand that %s faults", ([, operand]) =>
  expectIllegalAddress(
    `${three} must(nccl.ncclBcast(${operand}, ncclInt32, 0, ...a.on) || cu.cuCtxSetCurrent(context))`,
    devices,
  ),
);
