// Joining, splitting, failing and releasing the simulator's communicators.
import { test } from "vitest";
import { expectToPass, withRanks } from "./simulated.js";

const passes = (script: string) => expectToPass(withRanks + script, { devices: 3 });

const joining = `
  /** Starts to join without blocking, and gives the handle. */
  function begin(id, rank, size, device = rank) {
    openContext(device);
    const handle = new BigUint64Array(1);
    const config = new nccl.ncclConfig_t({ ...nccl.NCCL_CONFIG_INITIALIZER, blocking: 0 });
    assert.equal(nccl.ncclCommInitRankConfig(handle, size, id, rank, config), ncclInProgress);
    return handle[0];
  }
  async function settled(handle) {
    while (asyncError(handle) === ncclInProgress) await sleep(1);
    return asyncError(handle);
  }`;

test("ranks on several threads join by an id, which serves once unless it is an address", () =>
  passes(`
    const join = (id) => Promise.all([0, 1].map(async (rank) => {
      const handle = new BigUint64Array(1);
      openContext(rank);
      return [await host.callOnThread(nccl.ncclCommInitRank, handle, 2, id, rank), handle[0]];
    }));
    const statuses = async (id) => (await join(id)).map(([status]) => status);
    const id = newId();
    const ranks = (await join(id)).map(([status, handle], rank) => (must(status), new Rank(rank, handle)));
    const data = ranks.map((rank) => rank.upload([rank.rank + 1]));
    must(grouped(() => ranks.forEach((rank, r) => rank.sum(data[r]))));
    assert.deepEqual(ranks[1].read(data[1], 1), [3]);
    assert.deepEqual(await statuses(id), [ncclRemoteError, ncclRemoteError]);
    process.env.NCCL_COMM_ID = "127.0.0.1:29400";
    assert.deepEqual([await statuses(newId()), await statuses(newId())], [[0, 0], [0, 0]]);`));

test("a communicator that does not block is in progress until its peers come, and keeps its errors", () =>
  passes(`${joining}
    const id = newId();
    const a = new Rank(0, begin(id, 0, 2));
    await sleep(20);
    assert.deepEqual([asyncError(a.communicator), nccl.ncclCommCount(a.communicator, new Int32Array(1))], [ncclInProgress, ncclInvalidArgument]);
    const b = new Rank(1, begin(id, 1, 2));
    const [x, y] = [a.upload([1]), b.upload([2])];
    must((await settled(a.communicator)) || (await settled(b.communicator)));
    assert.deepEqual([a.sum(x), b.sum(y)], [ncclInProgress, ncclInProgress]);
    must((await settled(a.communicator)) || (await settled(b.communicator)));
    assert.deepEqual(a.read(x, 1), [3]);
    assert.equal(nccl.ncclBcast(x, 1, ncclInt32, 2, ...a.on), ncclInvalidArgument);
    assert.equal(nccl.ncclCommDestroy(a.communicator), ncclInvalidArgument);
    must(nccl.ncclCommAbort(a.communicator) || nccl.ncclCommDestroy(b.communicator));`));

test("ranks that cannot be one group all fail, and a join that nobody meets can be aborted", () =>
  passes(`${joining}
    const before = sim.liveObjects();
    for (const [second, reason] of [[[1, 2, 0], /both on device 0/], [[0, 2, 1], /rank 0 joins twice/], [[1, 3], /the sizes/]]) {
      const id = newId();
      const handles = [begin(id, 0, 2), begin(id, ...second)];
      assert.deepEqual(await Promise.all(handles.map(settled)), [ncclInvalidUsage, ncclInvalidUsage]);
      assert.match(nccl.ncclGetLastError(null), reason);
      for (const handle of handles) must(nccl.ncclCommAbort(handle));
    }
    must(nccl.ncclCommAbort(begin(newId(), 0, 2)));
    assert.match(nccl.ncclGetLastError(null), /none can come from another process/);
    assert.deepEqual({ ...sim.liveObjects(), contexts: 1 }, before);`));

test("a split orders each color by key, and aborting the parent ends one that a rank never makes", () =>
  passes(`
    const ranks = joinAll(3);
    const children = ranks.map(() => new BigUint64Array(1));
    const split = (colors) => grouped(() => ranks.forEach((rank, r) => nccl.ncclCommSplit(rank.communicator, colors[r], -r, children[r], null)));
    const ask = (call) => children.map(([child]) => (child ? readInt((out) => call(child, out))[1] : null));
    must(split([5, 7, 5]));
    assert.deepEqual([nccl.ncclCommUserRank, nccl.ncclCommCount, nccl.ncclCommCuDevice].map(ask), [[1, 0, 0], [2, 1, 2], [0, 1, 2]]);
    const [a, c] = [0, 2].map((r) => new Rank(r, children[r][0]));
    const [x, y] = [a.upload([1]), c.upload([2])];
    must(grouped(() => nccl.ncclBcast(x, 1, ncclInt32, 0, ...a.on) || nccl.ncclBcast(y, 1, ncclInt32, 0, ...c.on)));
    assert.deepEqual(a.read(x, 1), [2]);
    must(split([0, nccl.NCCL_SPLIT_NOCOLOR, 0]));
    assert.deepEqual(ask(nccl.ncclCommCount), [2, null, 2]);

    const alone = host.callOnThread(nccl.ncclCommSplit, ranks[0].communicator, 0, 0, children[0], null);
    assert.ok(await isPending(alone));
    must(nccl.ncclGroupStart() || nccl.ncclCommAbort(ranks[0].communicator));
    assert.deepEqual([await alone, children[0][0], nccl.ncclGroupEnd()], [ncclInternalError, 0n, 0]);`));

test("an abort ends a rank's own collectives with poison, and leaves its peers waiting", () =>
  passes(`
    const [a, b, c] = joinAll(3);
    const [x, y] = [a.upload([1, 1]), b.upload([1])];
    must(grouped(() => a.sum(x) || b.sum(y)) || a.sum(x + 4n));
    assert.ok(await isBusy(a.stream));
    // In a group the flag is set at once, and the handle lasts until the end.
    must(nccl.ncclGroupStart() || nccl.ncclCommAbort(a.communicator));
    assert.deepEqual(a.read(x, 2), [POISON, POISON]);
    must(asyncError(a.communicator) || nccl.ncclGroupEnd());
    assert.deepEqual([await isBusy(b.stream), asyncError(b.communicator)], [true, 0]);
    must(nccl.ncclCommAbort(b.communicator) || nccl.ncclCommDestroy(c.communicator));
    assert.equal(cu.cuStreamSynchronize(b.stream), 0);`));

test("ranks that wait for a killed peer get ncclRemoteError, and stay busy until they abort", () =>
  passes(`
    assert.throws(() => sim.killPeer(2), /no communicator has a rank on device 2/);
    assert.throws(() => sim.killPeer("2"), TypeError);
    const [a, b] = joinAll(3);
    const [x, y] = [a.upload([1]), b.upload([1])];
    must(a.sum(x));
    assert.ok(await isBusy(a.stream));
    sim.killPeer(2);
    must(asyncError(b.communicator) || grouped(() => b.sum(y)));
    for (const rank of [a, b]) {
      while (asyncError(rank.communicator) !== ncclRemoteError) await sleep(1);
      assert.match(nccl.ncclGetLastError(null), /device 2 was killed/);
      assert.ok(await isBusy(rank.stream));
      must(nccl.ncclCommAbort(rank.communicator) || cu.cuStreamSynchronize(rank.stream));
    }`));

test("communicators are counted, stale ones too, and a failed call fails its group", () =>
  passes(`
    const before = sim.liveObjects().deviceMemory;
    const [a, b] = joinAll(2);
    assert.equal(sim.liveObjects().libraryHandles, 2);
    const [x, y] = [a.upload([1]), b.upload([2])];
    sim.failCall("ncclAllReduce", { nth: 2, code: 2 });
    assert.equal(grouped(() => a.sum(x) || b.sum(y)), 2);
    assert.deepEqual(a.read(x, 1), [1]);
    must(grouped(() => a.sum(x) || b.sum(y)));
    must(nccl.ncclCommDestroy(a.communicator) || nccl.ncclCommDestroy(b.communicator));
    assert.deepEqual(a.read(x, 1), [3]);
    assert.deepEqual([a.sum(x), nccl.ncclCommAbort(b.communicator)], [ncclInvalidArgument, ncclInvalidArgument]);
    const { libraryHandles, deviceMemory } = sim.liveObjects();
    assert.deepEqual([libraryHandles, deviceMemory - before, sim.staleHandleUses()], [0, 2, 2]);`));
