import { expect, test } from "vitest";
import { expectToPass, simulate } from "./simulated.js";

// With a long lag nothing starts unasked, however slowly the script runs.
const lag = 60_000;
const twoCells = `
  const [source, target] = [make(cu.cuMemAlloc, 4), make(cu.cuMemAlloc, 4)];
  must(cu.cuMemsetD32(source, 1, 1) || cu.cuCtxSynchronize());`;

test("a read that does not wait for another stream's write sees the old value", () =>
  expectToPass(
    `${twoCells}
    cu.cuMemsetD32Async(source, 2, 1, stream);
    cu.cuMemcpyDtoDAsync(target, source, 4, other);
    assert.equal(intAt(target), 1);`,
    { lag },
  ));

test("a write that does not wait for another stream's read overtakes it", () =>
  expectToPass(
    `${twoCells}
    cu.cuMemcpyDtoDAsync(target, source, 4, stream);
    cu.cuMemsetD32Async(source, 2, 1, other);
    cu.cuStreamSynchronize(stream);
    assert.equal(intAt(target), 2);`,
    { lag },
  ));

test.for([0, 1, 2])("an event orders the two, with seed %i", (seed) =>
  expectToPass(
    `${twoCells}
    const event = make(cu.cuEventCreate, 2);
    for (let value = 2; value < 200; value++) {
      must(cu.cuMemsetD32Async(source, value, 1, stream) || cu.cuEventRecord(event, stream));
      must(cu.cuStreamWaitEvent(other, event, 0) || cu.cuMemcpyDtoDAsync(target, source, 4, other));
      assert.equal(intAt(target), value);
    }`,
    { seed },
  ),
);

test("seeds give different orders", async () => {
  const script = `${twoCells}
    const streams = Array.from({ length: 8 }, newStream);
    for (let round = 0; round < 8; round++) {
      streams.forEach((each, index) => cu.cuMemsetD32Async(target, index, 1, each));
      process.stdout.write(String(intAt(target)));
    }`;
  const orders = await Promise.all([0, 1, 2].map(async (seed) => (await simulate(script, { seed, lag })).stdout));
  expect(orders[0]).toBe("00000000");
  expect(new Set(orders).size).toBe(3);
});

test("the host that does not wait sees nothing, and polling alone finishes the work", () =>
  expectToPass(
    `
    const cell = Int32Array.of(0);
    must(cu.cuMemHostRegister(cell, 4, 0) || cu.cuMemsetD32Async(host.addressOf(cell), 5, 1, stream));
    await sleep(20);
    assert.equal(cell[0], 0);
    while (cu.cuStreamQuery(stream) === 600);
    assert.equal(cell[0], 5);`,
    { lag },
  ));

test("work that nobody asks about still runs", () =>
  expectToPass(`
    const cell = Int32Array.of(0);
    must(cu.cuMemHostRegister(cell, 4, 0) || cu.cuMemsetD32Async(host.addressOf(cell), 5, 1, stream));
    while (Atomics.load(cell, 0) !== 5) await sleep(1);`));

test("one stream can release a kernel that spins on another", () =>
  expectToPass(`
    const kernels = loadKernels();
    const flag = make(cu.cuMemAlloc, 4);
    must(cu.cuMemsetD32(flag, 0, 1) || cu.cuCtxSynchronize());
    must(launch(kernels.store, other, flag, 1) || launch(kernels.latch, stream, flag, 2n ** 62n));
    must(cu.cuStreamSynchronize(stream));`));

test("a free on one thread holds up another's launches, but not its queries", () =>
  expectToPass(`
    const { Worker } = await import("node:worker_threads");
    const kernels = loadKernels();
    const [open, memory] = [make(cu.cuMemAllocHost, 4), make(cu.cuMemAlloc, 4)];
    must(cu.cuMemsetD32(open, 0, 1));
    const hold = sim.holdStream(stream);
    must(launch(kernels.latch, stream, open, 200_000_000n));
    let trace = sim.traceCalls();
    new Worker('import("cuda-sys/driver").then((cu) => cu.cuMemFree(' + memory + 'n))', { eval: true, execArgv: [] });
    for (let calls = []; !calls.includes("cuMemFree"); ) {
      await sleep(1);
      const next = sim.traceCalls();
      calls = trace.stop();
      trace = next;
    }
    assert.equal(cu.cuStreamQuery(stream), 600);
    hold.release();
    must(launch(kernels.nothing, other));
    assert.equal(cu.cuStreamQuery(stream), 0);`));

test.for([
  ["its end", "", 0],
  ["process.exit", "process.exit(3)", 3],
] as const)("a process with work in flight leaves quietly by %s", async ([, ending, code]) => {
  const outcome = await simulate(`
    const kernels = loadKernels();
    const [flag, large] = [make(cu.cuMemAlloc, 4), make(cu.cuMemAlloc, 64 * MiB)];
    must(cu.cuMemsetD32(flag, 0, 1) || cu.cuCtxSynchronize() || launch(kernels.latch, stream, flag, 2n ** 62n));
    for (let count = 0; count < 1000; count++) cu.cuMemsetD8Async(large, 1, 64 * MiB, other);
    sim.holdStream(newStream());
    await sleep(50);
    ${ending}`);
  expect(outcome).toEqual({ code, signal: null, stdout: "", stderr: "" });
});
