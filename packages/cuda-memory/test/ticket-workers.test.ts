// Memory lives until its last holder's last work has finished, whichever thread ends first.
import { Context, DeviceBuffer, revokeTicket, trim } from "cuda-memory";
import { liveObjects } from "cuda-sim";
import { drainReleasesSync, sharedTotal } from "cuda-sys/host";
import { needsSimulator, onSimulator, runScript, Thread } from "cuda-testing";
import { isAllocated } from "cuda-testing/is-allocated";
import { expect } from "vitest";
import { classOf } from "./fixtures.js";
import { eventually, MIB, SOURCES, test, VALUES } from "./ticket-fixture.js";

test("tickets open after their Worker was terminated, and what it never posted is freed", async ({ skip }) => {
  const sources = SOURCES.filter(({ kind }) => onSimulator || kind !== "managed");
  const names = sources.map(({ kind, options }) => ({ name: classOf({ skip }, kind).name, options }));
  await using sender = new Thread();
  const [tickets, unposted] = await sender.run(async (cuda, names) => {
    const make = ({ name, options }) => cuda[name].alloc("i32", 4, options).fill(7);
    cuda.kept.buffers = [...names.map(make), ...names.map(make)];
    const addresses = cuda.kept.buffers.map((buffer) => buffer.address);
    cuda.kept.tickets = await Promise.all(cuda.kept.buffers.map((buffer, i) => buffer[i % 2 ? "share" : "transfer"]()));
    cuda.post([cuda.kept.tickets.slice(0, names.length), addresses.slice(names.length)]);
    for (;;);
  }, names);
  await sender.terminate();
  await eventually(() => expect(unposted.filter(isAllocated)).toEqual([]));
  for (const [i, ticket] of tickets.entries()) {
    using opened = classOf({ skip }, sources[i].kind).open(ticket);
    expect([...(await opened.toArray())]).toEqual([7, 7, 7, 7]);
  }
});

test("a terminated receiver keeps the memory until its work has finished", async ({ latch, side }) => {
  await using receiver = new Thread();
  const buffer = DeviceBuffer.fromSync(VALUES);
  const { address } = buffer;
  const ticket = await buffer.share();
  buffer.dispose();
  latch.hold(side);
  await receiver.run(
    ({ DeviceBuffer, Stream, copy, kept }, [ticket, raw]) => {
      kept.stream = Stream.borrow(raw);
      kept.buffers = [DeviceBuffer.alloc("i32", 4), DeviceBuffer.open(ticket)];
      copy(...kept.buffers, { stream: kept.stream });
    },
    [ticket, side.handle],
  );
  await receiver.terminate();
  // A Worker's releases stop waiting for an idle GPU during this call.
  drainReleasesSync();
  expect(isAllocated(address)).toBe(true);
  latch.release();
  await eventually(() => expect(isAllocated(address)).toBe(false));
});

test("Workers that are terminated anywhere in a loop of tickets leave nothing behind", async () => {
  using matrix = DeviceBuffer.fromSync(VALUES);
  for (let round = 0; round < 3; round++) {
    await using worker = new Thread();
    await worker.run(
      async ({ DeviceBuffer, PinnedBuffer, revokeTicket, post }, ticket) => {
        const opened = DeviceBuffer.open(ticket);
        for (let i = 0; ; i++) {
          const frames = [DeviceBuffer, PinnedBuffer].map((Class) => Class.alloc("i32", 4));
          const [shared, moved] = await Promise.all([opened.share(), ...frames.map((frame) => frame.transfer())]);
          DeviceBuffer.open(shared).dispose();
          revokeTicket(moved);
          if (i === 3) post();
        }
      },
      await matrix.share(),
    );
    await new Promise((resolve) => setTimeout(resolve, round));
  }
  expect(await matrix.toArray()).toEqual(VALUES);
});

test("of two Workers that open one ticket at once, one succeeds", async () => {
  await using first = new Thread();
  await using second = new Thread();
  using buffer = DeviceBuffer.fromSync(VALUES);
  const tickets = await Promise.all(Array.from({ length: 200 }, () => buffer.share()));
  const openAll = ({ DeviceBuffer }, [tickets, ready]) => {
    for (Atomics.add(ready, 0, 1); Atomics.load(ready, 0) < 2; );
    return tickets.filter((ticket) => {
      try {
        DeviceBuffer.open(ticket).dispose();
        return true;
      } catch (error) {
        if (!error.message.includes("already opened")) throw error;
        return false;
      }
    }).length;
  };
  const ready = new Int32Array(new SharedArrayBuffer(4));
  const counts = await Promise.all([first, second].map((thread) => thread.run(openAll, [tickets, ready])));
  expect(counts[0] + counts[1]).toBe(200);
});

test("frames that go from Worker to Worker on a busy GPU use the same memory again", async ({ latch, side }) => {
  await using producer = new Thread();
  await using consumer = new Thread();
  latch.hold(side);
  const blocks = new Set();
  for (const [name, options] of [["DeviceBuffer"], ["DeviceBuffer", { pooled: false }], ["PinnedBuffer"]]) {
    for (let i = 0; i < 30; i++) {
      const ticket = await producer.run(
        (cuda, [name, options, i]) =>
          cuda[name]
            .allocUnsafe("u8", 2 ** 20, options)
            .fill(i)
            .transfer(),
        [name, options, i],
      );
      const [address, last] = await consumer.run(async (cuda, ticket) => {
        const frame = cuda[ticket.class].open(ticket);
        const result = [frame.address, (await frame.subarray(frame.length - 1).toArray())[0]];
        frame.dispose();
        return result;
      }, ticket);
      expect(last).toBe(i);
      if (options || name === "PinnedBuffer") blocks.add(address);
    }
  }
  expect(blocks.size, "one unpooled block and one pinned").toBe(2);
  const [used, reserved] = await producer.run(({ Context }) => {
    const { pool } = Context.default();
    return [pool.usedBytes, pool.reservedBytes];
  });
  expect([used, reserved <= 32 * MIB]).toEqual([0, true]);
  latch.release();
});

test("a deep queue of frames of many sizes does not make the next allocation wait", async ({ latch, side }) => {
  latch.hold(side);
  const sizes = Array.from({ length: 40 }, (_, i) => 2 * MIB + 4096 * i);
  const tickets = [];
  for (const size of sizes) tickets.push(await DeviceBuffer.allocUnsafe("u8", size, { pooled: false }).transfer());
  for (const ticket of tickets) revokeTicket(ticket);
  DeviceBuffer.allocUnsafe("u8", 4 * MIB, { pooled: false }).dispose();
  expect(sharedTotal("device", "queued")).toBe(40);
  latch.release();
});

test("a small ticket keeps none of its pool's cache, and the next context takes that pool over", async ({ skip }) => {
  needsSimulator({ skip }, "the device's free memory to itself");
  const [{ free }, { pools }] = [Context.default().memoryInfo(), liveObjects()];
  const tickets = [];
  for (let i = 0; i < 5; i++) {
    using own = Context.open(0);
    const small = DeviceBuffer.fromSync(VALUES, { context: own });
    own.alloc(64 * MIB).dispose();
    tickets.push(await small.transfer());
    own.dispose();
    trim();
  }
  expect(free - Context.default().memoryInfo().free).toBeLessThan(MIB);
  expect(liveObjects().pools).toBe(pools + 1);
  for (const ticket of tickets) revokeTicket(ticket);
});

test("the pool of a terminated Worker counts only what is still held", async () => {
  await using sender = new Thread();
  const ticket = await sender.run(({ DeviceBuffer, kept }) => {
    const small = DeviceBuffer.alloc("u8", 1000);
    kept.large = DeviceBuffer.alloc("u8", 2 ** 20);
    return small.transfer();
  });
  await sender.terminate();
  await eventually(() => {
    using context = Context.open(0);
    expect(context.pool.usedBytes).toBe(1000);
  });
  revokeTicket(ticket);
});

test("shared memory takes no room from its pool's cache, and goes back to the device at the end", async ({ skip }) => {
  needsSimulator({ skip }, "a device so small that memory can exceed the cache");
  const { pool, stream } = Context.default();
  const large = DeviceBuffer.allocUnsafe("u8", 4 * pool.releaseThreshold);
  const ticket = await large.transfer();
  DeviceBuffer.allocUnsafe("u8", 20 * MIB).dispose();
  stream.synchronize();
  expect(pool.reservedBytes).toBe(ticket.length + 20 * MIB);
  revokeTicket(ticket);
  expect(pool.reservedBytes).toBeLessThanOrEqual(pool.releaseThreshold);
});

test("a ticket keeps the context when no thread has it, and a thread with none can revoke it", async () => {
  const outcome = await runScript(`
    import { once } from "node:events";
    import { Worker } from "node:worker_threads";
    import { revokeTicket } from "cuda-memory";
    import { cuDevicePrimaryCtxGetState } from "cuda-sys/driver";
    function isActive(active = new Int32Array(1)) {
      cuDevicePrimaryCtxGetState(0, new Uint32Array(1), active);
      return active[0];
    }
    async function answerOf(expression, workerData) {
      const source = \`
        const { DeviceBuffer, PinnedBuffer } = require("cuda-memory");
        const { parentPort, workerData } = require("node:worker_threads");
        \${expression}.then((answer) => parentPort.postMessage(answer));\`;
      const worker = new Worker(source, { eval: true, execArgv: [], workerData });
      const [[answer]] = await Promise.all([once(worker, "message"), once(worker, "exit")]);
      return answer;
    }
    const [device, pinned] = await answerOf(
      'Promise.all([DeviceBuffer, PinnedBuffer].map((Class) => Class.alloc("u8", 2).fill(5).transfer()))',
    );
    console.log((await answerOf("(globalThis.kept = DeviceBuffer.open(workerData)).toArray()", device)).join());
    console.log(isActive(), revokeTicket(pinned));
    while (isActive()) await new Promise((resolve) => setTimeout(resolve, 5));`);
  expect(outcome).toMatchObject({ code: 0, stdout: "5,5\n1 true\n", stderr: "" });
});
