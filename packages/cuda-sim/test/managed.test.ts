// These expectations come from NVIDIA's documentation, not from a recording.
import type { Settings } from "cuda-sim";
import { needsManagedMemory, runScript } from "cuda-testing";
import { beforeEach, describe, expect, test } from "vitest";
import { expectIllegalAddress, expectToPass, prelude, simulate } from "./simulated.js";

beforeEach(needsManagedMemory);

const tools = `
  const allocate = (size, flags = 1) => make(cu.cuMemAllocManaged, size, flags);
  const [cpu, gpu] = [{ type: 2, id: 0 }, { type: 1, id: 0 }];
  const advise = (address, count, advice, location = cpu) => cu.cuMemAdvise(address, count, advice, new cu.CUmemLocation(location));
  const prefetch = (address, count, location, flags = 0) => cu.cuMemPrefetchAsync(address, count, new cu.CUmemLocation(location), flags, stream);
  function range(attribute, address, count, length = 1) {
    const values = new Int32Array(length);
    must(cu.cuMemRangeGetAttribute(values, 4 * length, attribute, address, count));
    return values.join();
  }
  const viewOf = (address) => new Int32Array(host.arrayBufferAt(address, 4));`;

describe("on either backend", () => {
  test.for([
    [
      "bad arguments are refused",
      `
      for (const [size, flags] of [[0, 1], [16, 0], [16, 3], [16, 4]]) assert.equal(attempt(cu.cuMemAllocManaged, size, flags), 1);
      const memory = allocate(100);
      for (const [address, count] of [[memory, 0], [0n, 1], [memory, 2 ** 30]]) assert.equal(advise(address, count, 1), 1);
      assert.equal(advise(memory, 1, 1, { type: 0 }), 1);
      assert.equal(advise(memory, 1, 5, { type: 4 }), 1);
      assert.equal(advise(memory, 1, 3, { type: 1, id: 99 }), 101);
      assert.equal(prefetch(memory, 1, cpu, 1), 1);
      assert.equal(cu.cuMemRangeGetAttribute(new Int32Array(2), 8, 1, memory, 1), 1);
      assert.equal(cu.cuMemRangeGetAttribute(new Int32Array(2), 6, 3, memory, 1), 1);
      assert.equal(cu.cuStreamAttachMemAsync(null, memory, 0, 4), 1);
      assert.equal(cu.cuStreamAttachMemAsync(stream, memory, 50, 1), 1);`,
    ],
    [
      "advice is read back",
      `
      const memory = allocate(4096);
      const all = () => [range(1, memory, 4096), range(2, memory, 4096), range(3, memory, 4096, 3), range(4, memory, 4096)];
      assert.deepEqual(all(), ["0", "-2", "-2,-2,-2", "-2"]);
      must(advise(memory, 4096, 1) || advise(memory, 4096, 3) || advise(memory, 4096, 5) || advise(memory, 4096, 5, gpu));
      assert.deepEqual(all(), ["1", "-1", "0,-1,-2", "-2"]);
      must(advise(memory, 4096, 2) || advise(memory, 4096, 3, gpu) || advise(memory, 4096, 6) || prefetch(memory, 4096, gpu));
      assert.deepEqual(all(), ["0", "0", "0,-2,-2", "0"]);
      assert.deepEqual([5, 6, 7, 8].map((attribute) => range(attribute, memory, 4096)), ["1", "0", "1", "0"]);`,
    ],
    [
      "one address serves host and device",
      `
      const memory = allocate(4);
      must(launch(loadKernels().store, stream, memory, 9) || cu.cuStreamSynchronize(stream));
      assert.equal(viewOf(memory)[0], 9);
      assert.deepEqual(readInt(cu.cuPointerGetAttribute, 8, memory), [0, 1]);`,
    ],
  ])("%s", async ([, script]) => {
    expect(await runScript(prelude + tools + script)).toMatchObject({ code: 0, stderr: "" });
  });
});

test.for([4096, 65536])("advice on one byte marks exactly its page of %i bytes", (pageSize) =>
  expectToPass(
    `${tools}
    const memory = allocate(3 * ${pageSize});
    const second = memory + ${pageSize}n;
    must(advise(second + 5n, 1, 1) || advise(second + 5n, 1, 3) || advise(second + 5n, 1, 5));
    const all = (address, count) => [1, 2, 3, 5].map((attribute) => range(attribute, address, count)).join();
    assert.equal(all(second, ${pageSize}), "1,-1,-1,2");
    for (const [address, count] of [[second - 1n, 1], [second - 1n, 2], [second, ${pageSize} + 1]]) assert.equal(all(address, count), "0,-2,-2,0");`,
    { pageSize },
  ),
);

test("managed memory may exceed the device's", () =>
  expectToPass(`${tools} allocate(32 * MiB);`, { memory: 16 << 20 }));

test("pages that have moved to the device count as used, and give way to an allocation", () =>
  expectToPass(
    `${tools}
    const memory = allocate(8 * MiB);
    const used = () => { const free = new BigUint64Array(1); must(cu.cuMemGetInfo(free, null)); return 16 - Number(free[0]) / MiB; };
    assert.deepEqual([used(), cu.cuMemsetD8(memory, 0, 8 * MiB) || used(), prefetch(memory, 2 * MiB, cpu) || used()], [0, 8, 6]);
    make(cu.cuMemAlloc, 15 * MiB);`,
    { memory: 16 << 20 },
  ));

describe("without concurrent access", () => {
  const settings: Settings = { concurrentManagedAccess: 0, memory: 16 << 20, lag: 60_000 };
  const unrelatedWork = `${tools} const kernels = loadKernels();`;

  test("there is no oversubscription, and the GPU cannot be named", () =>
    expectToPass(
      `${tools}
      assert.equal(attempt(cu.cuMemAllocManaged, 32 * MiB, 1), 2);
      const memory = allocate(4);
      assert.deepEqual([prefetch(memory, 4, gpu), advise(memory, 4, 3, gpu), advise(memory, 4, 5, gpu), advise(memory, 4, 3)], [101, 101, 101, 0]);`,
      settings,
    ));

  test("managed and device allocations together cannot exceed the device's memory", () =>
    expectToPass(
      `${tools}
      const [first] = [allocate(6 * MiB), allocate(6 * MiB, 2)];
      assert.deepEqual([attempt(cu.cuMemAllocManaged, 6 * MiB, 1), attempt(cu.cuMemAlloc, 6 * MiB)], [2, 2]);
      must(cu.cuMemFree(first));
      const plain = make(cu.cuMemAlloc, 6 * MiB);
      assert.equal(attempt(cu.cuMemAllocManaged, 6 * MiB, 1), 2);
      must(cu.cuMemFree(plain));
      allocate(6 * MiB);`,
      settings,
    ));

  test("the host dies if it touches the memory while unrelated work is unsynchronized", async () => {
    const outcome = await simulate(
      `${unrelatedWork} const view = viewOf(allocate(4)); launch(kernels.nothing, stream); view[0] = 1;`,
      settings,
    );
    expect(outcome.signal).toBe("SIGSEGV");
  });

  test("a kernel faults on memory that is attached to the host, until that is undone", async () => {
    const script = `${unrelatedWork} const memory = allocate(4, 2);`;
    await expectIllegalAddress(`${script} launch(kernels.store, stream, memory, 3)`, settings);
    await expectToPass(
      `${script} must(cu.cuStreamAttachMemAsync(stream, memory, 0, 1) || launch(kernels.store, stream, memory, 3));
      must(cu.cuStreamSynchronize(stream));`,
      settings,
    );
  });

  test("a wait opens it again, and memory attached to the host or an idle stream stays open", () =>
    expectToPass(
      `${unrelatedWork}
      const [global, forHost, forOther] = [allocate(4), allocate(4, 2), allocate(4)];
      must(cu.cuStreamAttachMemAsync(other, forOther, 0, 4) || launch(kernels.store, stream, global, 3));
      viewOf(forHost)[0] = viewOf(forOther)[0] = 1;
      must(cu.cuStreamSynchronize(stream));
      assert.equal(viewOf(global)[0], 3);`,
      settings,
    ));
});
