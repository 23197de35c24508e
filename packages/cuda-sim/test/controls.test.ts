import { environment } from "cuda-sim";
import { needsSimulator, runNode, runScript } from "cuda-testing";
import { expect, test } from "vitest";
import { expectToPass } from "./simulated.js";

const unselected = Object.fromEntries(Object.keys(environment({})).map((name) => [name, undefined]));
const describeDevices = `
  const cu = await import("cuda-sys/driver");
  const [count, name] = [new Int32Array(1), Buffer.alloc(64)];
  const status = cu.cuInit(0) || cu.cuDeviceGetCount(count) || cu.cuDeviceGetName(name, 64, 0);
  console.log(status, count[0], /simulator/.test(name), (await import("cuda-sim")).isActive());`;
const registered = (CUDA_SIM: string) =>
  runNode(["--import", "cuda-sim/register", "--input-type=module", "-e", describeDevices], {
    env: { ...unselected, CUDA_SIM },
  });

test("register selects the simulator, and CUDA_SIM sets the machine", async () => {
  expect((await registered("devices=3, memory=268435456")).stdout).toBe("0 3 true true\n");
  expect((await registered("devices=0")).stdout).toBe("100 0 false true\n");
});

test("register works inside a Worker, with that Worker's settings", async () => {
  const script = `(async () => { await import("cuda-sim/register"); ${describeDevices} })()`;
  const outcome = await runScript(
    `import { Worker } from "node:worker_threads";
     new Worker(${JSON.stringify(script)}, { eval: true, execArgv: [], env: { CUDA_SIM: "devices=2" } });`,
    { env: unselected },
  );
  expect(outcome.stdout, outcome.stderr).toBe("0 2 true true\n");
});

test("importing the controls selects nothing", async () => {
  const { stdout, stderr } = await runScript(
    `import { isActive, liveObjects } from "cuda-sim"; console.log(isActive()); liveObjects();`,
    { env: unselected },
  );
  expect(stdout).toBe("false\n");
  expect(stderr).toContain("liveObjects: the simulator is not in use");
});

test("a bad setting is named, with what would do", async () => {
  expect((await registered("memory=2GB")).stderr).toContain('CUDA_SIM has "memory=2GB". Use a whole number from');
  expect((await registered("device=2")).stderr).toContain("The settings are devices, memory, pageSize");
  expect(() => environment({ pageSize: 5000 })).toThrow("Use a power of two");
  expect(() => environment({ devices: -1 })).toThrow(RangeError);
});

test("a hold stops later work on its stream alone", () =>
  expectToPass(`
    const [cell, earlier] = [make(cu.cuMemAlloc, 4), make(cu.cuEventCreate, 0)];
    must(cu.cuMemsetD32Async(cell, 1, 1, stream) || cu.cuEventRecord(earlier, stream));
    const hold = sim.holdStream(stream);
    must(cu.cuMemsetD32Async(cell, 2, 1, stream) || cu.cuEventSynchronize(earlier));
    assert.equal(cu.cuStreamQuery(stream), 600);
    await sleep(50);
    const seen = new Int32Array(1);
    must(cu.cuMemcpyDtoHAsync(seen, cell, 4, other));
    assert.equal(seen[0], 1);
    hold.release();
    hold[Symbol.dispose]();
    assert.equal(intAt(cell), 2);
    assert.throws(() => sim.holdStream(12345n), /0x3039: it is not a live stream/);
    assert.throws(() => sim.holdStream({}), TypeError);`));

test("failCall fails the nth call once, on whichever thread, and does none of its work", () =>
  expectToPass(`
    const elsewhere = otherThread();
    must(elsewhere("cuCtxSetCurrent", context));
    const failure = sim.failCall("cuMemAlloc", { nth: 2, code: 2 });
    assert.deepEqual([attempt(cu.cuMemAlloc, 8), failure.fired], [0, false]);
    assert.deepEqual([elsewhere("cuMemAlloc", new BigUint64Array(1), 8), failure.fired], [2, true]);
    failure.dispose();
    sim.failCall("cuMemAlloc").dispose();
    assert.deepEqual([attempt(cu.cuMemAlloc, 8), failure.fired, sim.liveObjects().deviceMemory], [0, true, 2]);
    sim.failCall("cudaMalloc");
    assert.equal(attempt((await import("cuda-sys/runtime")).cudaMalloc, 8), 999);
    assert.throws(() => sim.failCall("cuMemAlloc", { nth: 0 }), RangeError);
    assert.throws(() => sim.failCall("malloc"), TypeError);`));

test("failCall takes a function under each of its names, and refuses one that could never fail", () =>
  expectToPass(`
    for (const name of ["cuInit", "cuMemAlloc", "cuMemAlloc_v2", "cuCtxCreate", "cuGraphInstantiate", "cudaMemcpy"]) {
      sim.failCall(name).dispose();
    }
    for (const name of ["cuMemAloc", "cudaMaloc", "cuMemAlloc_v9"]) {
      assert.throws(() => sim.failCall(name), { name: "RangeError", message: new RegExp("no function " + name) });
    }`));

test("traceCalls names the calls made meanwhile", () =>
  expectToPass(`
    must(cu.cuMemFree(make(cu.cuMemAlloc, 8)));
    const trace = sim.traceCalls();
    must(cu.cuMemFree(make(cu.cuMemAlloc, 8)));
    assert.deepEqual(trace.stop(), ["cuMemAlloc", "cuMemFree"]);
    cu.cuCtxSynchronize();
    assert.equal(trace.stop().length, 2);`));

test("liveObjects counts by kind, and a context takes its own with it", () =>
  expectToPass(`
    const live = () => Object.fromEntries(Object.entries(sim.liveObjects()).filter(([, count]) => count > 0));
    make(cu.cuMemAlloc, 8), make(cu.cuMemAllocHost, 8), make(cu.cuMemAllocAsync, 8, stream), make(cu.cuEventCreate, 0);
    newTexture(newArray({ Width: 4 })), loadKernels(), mappedRange();
    const lasting = { pooledMemory: 1, physicalMemory: 1, addressReservations: 1, mappings: 1 };
    assert.deepEqual(live(), { ...lasting, contexts: 1, streams: 2, events: 1, deviceMemory: 1, pinnedMemory: 1, arrays: 1, textures: 1, modules: 1 });
    must(cu.cuDevicePrimaryCtxRelease(0));
    assert.deepEqual(live(), lasting);
    assert.equal(cu.cuStreamQuery(stream), 400);`));

test.for([
  ["nothing", "", 1],
  ["a query", "while (cu.cuStreamQuery(stream));", 1],
  ["a trim", "while (cu.cuStreamQuery(stream)); must(cu.cuMemPoolTrimTo(pool, 0));", 1],
  ["a wait for another stream", "must(cu.cuStreamSynchronize(other));", 1],
  ["a wait for an earlier event", "must(cu.cuEventSynchronize(event));", 1],
  ["a wait for a later event", "must(cu.cuEventRecord(event, stream) || cu.cuEventSynchronize(event));", 0],
  ["a wait for the stream", "must(cu.cuStreamSynchronize(stream));", 0],
  ["the stream's end", "while (cu.cuStreamQuery(stream)); must(cu.cuStreamDestroy(stream));", 0],
])("unsafePoolDestroys, with %s between a free and its pool's end", ([, between, count]) =>
  expectToPass(`
    const pool = make(cu.cuMemPoolCreate, new cu.CUmemPoolProps({ allocType: 1, location: { type: 1, id: 0 } }));
    const [address, event] = [make(cu.cuMemAllocFromPoolAsync, 8, pool, stream), make(cu.cuEventCreate, 0)];
    must(cu.cuEventRecord(event, stream) || cu.cuMemFreeAsync(address, stream));
    ${between}
    must(cu.cuMemPoolDestroy(pool));
    assert.equal(sim.unsafePoolDestroys(), ${count});`),
);

test("staleHandleUses counts the calls on what was destroyed", () =>
  expectToPass(`
    const event = make(cu.cuEventCreate, 0);
    must(cu.cuEventDestroy(event) || cu.cuStreamDestroy(stream));
    assert.deepEqual([cu.cuEventQuery(null), sim.staleHandleUses()], [400, 0]);
    const answers = [cu.cuStreamIsCapturing(stream, new Int32Array(1)), cu.cuEventQuery(event), cu.cuEventDestroy(event)];
    assert.deepEqual([answers, sim.staleHandleUses()], [[400, 400, 400], 3]);`));

test("a call on a thread makes no context call that is disabled", async (context) => {
  needsSimulator(context, "tracing driver calls");
  const script = `import { traceCalls } from "cuda-sim";
    import { cuInit } from "cuda-sys/driver";
    import { callOnThread } from "cuda-sys/host";
    cuInit(0);
    const trace = traceCalls();
    await callOnThread(cuInit, 0);
    console.log(trace.stop().join());`;
  expect((await runScript(script, { disable: ["cuCtxGetCurrent"] })).stdout).toBe("cuInit\n");
});
