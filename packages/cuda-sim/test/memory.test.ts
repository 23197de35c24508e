import { expect, test } from "vitest";
import { expectIllegalAddress, expectToPass, prelude, simulate } from "./simulated.js";

const poison = 0xdb;

test("fresh memory of every kind is poisoned, and so is pooled memory that was freed", () =>
  expectToPass(`
    const large = make(cu.cuMemAlloc, 100 * MiB + 1);
    const pooled = make(cu.cuMemAllocAsync, 8, stream);
    for (const address of [make(cu.cuMemAlloc, 8), large, large + 55_555_555n, large + BigInt(100 * MiB), pooled, make(cu.cuMemAllocHost, 8), mappedRange()]) {
      assert.deepEqual(download(address, 1), [0, ${poison}]);
    }
    must(cu.cuMemsetD8Async(pooled, 1, 8, stream) || cu.cuMemFreeAsync(pooled, stream));
    assert.equal(make(cu.cuMemAllocAsync, 8, stream), pooled);
    assert.deepEqual(download(pooled, 1), [0, ${poison}]);`));

test("an overlapping copy poisons its target", () =>
  expectToPass(`
    const memory = make(cu.cuMemAlloc, 4);
    must(cu.cuMemsetD8(memory, 1, 4) || cu.cuMemcpyDtoD(memory + 1n, memory, 2));
    assert.deepEqual(download(memory, 4), [0, 1, ${poison}, ${poison}, 1]);`));

test("memory is finite, and what is freed or idle in a pool comes back", () =>
  expectToPass(
    `
    const first = make(cu.cuMemAlloc, 40 * MiB);
    assert.equal(freeBytes(), BigInt(24 * MiB));
    assert.equal(attempt(cu.cuMemAlloc, 40 * MiB), 2);
    assert.equal(attempt(cu.cuMemAllocAsync, 40 * MiB, stream), 2);
    must(cu.cuMemFree(first) || cu.cuMemFreeAsync(make(cu.cuMemAllocAsync, 40 * MiB, stream), stream));
    must(cu.cuMemFreeAsync(make(cu.cuMemAllocAsync, 50 * MiB, other), other));
    while (cu.cuStreamQuery(other));
    must(attempt(cu.cuMemAlloc, 64 * MiB));`,
    { memory: 64 << 20 },
  ));

test("a loop of pooled allocations of changing sizes stays flat, with nothing finished", () =>
  expectToPass(`
    const [hold, total] = [sim.holdStream(stream), freeBytes()];
    for (let round = 0; round < 500; round++) {
      must(cu.cuMemFreeAsync(make(cu.cuMemAllocAsync, 16 * MiB + round * 4096, stream), stream));
      assert.ok(total - freeBytes() < 40 * MiB);
    }
    hold.release();
    must(cu.cuStreamSynchronize(stream));
    assert.equal(freeBytes(), total);`));

test("a buffer above 4 GiB works without its pages being touched", () =>
  expectToPass(
    `
    const size = 2 ** 32 + 4096;
    const memory = make(cu.cuMemAlloc, size);
    must(cu.cuMemsetD8(memory, 0, size - 1) || cu.cuMemcpyHtoD(memory + 2n ** 32n, Uint8Array.of(7), 1));
    assert.deepEqual(download(memory + 2n ** 32n - 1n, 3), [0, 0, 7, 0]);
    assert.deepEqual(download(memory + BigInt(size - 2), 2), [0, 0, ${poison}]);
    assert.ok(process.memoryUsage.rss() < 2 ** 30);`,
    { memory: 2 ** 33 },
  ));

test.for([
  ["writes one element past its buffer", "launch(store, stream, cell + 8n, 1)"],
  ["writes far past its buffer", "launch(store, stream, cell + 4096n, 1)"],
  ["reads freed memory", "const gone = make(cu.cuMemAlloc, 4); cu.cuMemFree(gone); launch(load, stream, cell, gone)"],
  [
    "writes to a read-only mapping",
    "const range = mappedRange(); cu.cuMemSetAccess(range, 2 * MiB, accessOf(1), 1); launch(store, stream, range, 1)",
  ],
])("a kernel that %s faults", async ([, script]) => {
  await expectIllegalAddress(`const { store, load } = loadKernels(); const cell = make(cu.cuMemAlloc, 8); ${script}`);
});

test.for([
  ["pooled memory given to cuMemFree", "make(cu.cuMemAllocAsync, 8, stream)", "cu.cuMemFree(memory)"],
  ["a range that is unmapped", "mappedRange()", "cu.cuMemUnmap(memory, 2 * MiB)"],
])("work still queued on %s faults", async ([, allocate, free]) => {
  await expectIllegalAddress(`
    const memory = ${allocate};
    const hold = sim.holdStream(stream);
    must(cu.cuMemsetD8Async(memory, 1, 8, stream) || ${free});
    hold.release()`);
});

test.for(["cu.cuMemFree(cell)", "cu.cuModuleUnload(kernels.module)"])(
  "a graph faults when launched after %s",
  async (release) => {
    await expectIllegalAddress(`
    const [kernels, cell] = [loadKernels(), make(cu.cuMemAlloc, 4)];
    must(cu.cuStreamBeginCapture(stream, 1) || launch(kernels.store, stream, cell, 1));
    const graph = make(cu.cuGraphInstantiateWithFlags, make((out) => cu.cuStreamEndCapture(stream, out)), 0);
    must(${release} || cu.cuGraphLaunch(graph, stream))`);
  },
);

test("a copy through a deferred array that has no memory faults", async () => {
  await expectIllegalAddress("must(cu.cuMemcpyDtoA(newArray({ Width: 4, Flags: 128 }), 0, make(cu.cuMemAlloc, 4), 4))");
});

test("another device's memory is for copies until peer access is enabled", async () => {
  const setup = `
    const remote = make(cu.cuMemAlloc, 4);
    openContext(1);
    const [kernels, local] = [loadKernels(), make(cu.cuMemAlloc, 4)];`;
  await expectToPass(
    `${setup}
    must(cu.cuCtxEnablePeerAccess(context, 0));
    assert.equal(cu.cuCtxEnablePeerAccess(context, 0), 704);
    must(launch(kernels.store, null, remote, 8) || cu.cuCtxSynchronize() || cu.cuCtxDisablePeerAccess(context));
    must(cu.cuMemcpyDtoD(local, remote, 4));
    assert.equal(intAt(local), 8);`,
    { devices: 2 },
  );
  const { stderr } = await expectIllegalAddress(`${setup} launch(kernels.store, null, remote, 8)`, { devices: 2 });
  expect(stderr).toContain("store was given memory that its context has no access to");
});

test("two processes share memory through an IPC handle", () => {
  const importer = `${prelude}
    const handle = cu.CUipcMemHandle.view(Uint8Array.from(JSON.parse(process.argv[1])));
    const shared = make(cu.cuIpcOpenMemHandle, handle, 1);
    must(cu.cuMemsetD32(shared, intAt(shared) + 1, 1) || cu.cuIpcCloseMemHandle(shared));`;
  return expectToPass(`
    const { spawnSync } = await import("node:child_process");
    const [memory, handle] = [make(cu.cuMemAlloc, 4), new Uint8Array(64)];
    const runImporter = () => spawnSync(process.execPath, ["--input-type=module", "-e", ${JSON.stringify(importer)}, JSON.stringify([...handle])], { encoding: "utf8" });
    must(cu.cuMemsetD32(memory, 41, 1) || cu.cuCtxSynchronize() || cu.cuIpcGetMemHandle(handle, memory));
    assert.equal(runImporter().stderr, "");
    assert.equal(intAt(memory), 42);
    must(cu.cuMemFree(memory));
    assert.match(runImporter().stderr, /CUDA_ERROR_INVALID_VALUE/);`);
});

test("what is not modelled is refused by name", async () => {
  const { stdout, stderr } = await simulate(`
    must(cu.cuStreamBeginCapture(stream, 1));
    console.log(attempt(cu.cuMemAllocAsync, 8, stream));
    assert.throws(() => cu.cuLinkDestroy(null), { name: "MissingSymbolError", message: /cuLinkDestroy/ });`);
  expect(stdout).toBe("801\n");
  expect(stderr).toBe("cuda-sim: cuMemAllocAsync: the simulator does not model allocating or freeing inside a graph\n");
});

test("a reset does not recover from a fault", async () => {
  const { stdout } = await simulate(`
    launch(loadKernels().store, stream, 0n, 1);
    console.log(cu.cuCtxSynchronize(), cu.cuDevicePrimaryCtxReset(0), attempt(cu.cuDevicePrimaryCtxRetain, 0), attempt(cu.cuMemAlloc, 1));`);
  expect(stdout).toBe("700 0 700 709\n");
});
