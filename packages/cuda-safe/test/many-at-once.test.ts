// Cost is measured in driver calls, promises and threads, since a timed test would depend on the machine.
import { createHook } from "node:async_hooks";
import { mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { download, downloadAsync, memcpyAsync, memoryFromFile, memset, trim } from "cuda-safe";
import { holdStream, traceCalls } from "cuda-sim";
import { needsConcurrentKernels, needsSimulator } from "cuda-testing";
import { expect } from "vitest";
import { isPending, pause, read, test } from "./fixture.js";

const count = (names, name) => names.filter((each) => each === name).length;

test.for(["stream", "context", "event"])(
  "requests that each wait for their %s make promises in proportion to their number",
  async (what, { context, kernels }) => {
    async function request(value) {
      using memory = context.alloc(4);
      await memcpyAsync(memory, Int32Array.of(value));
      kernels.step.launch({ threads: 1 }, memory, 1);
      const result = downloadAsync(memory, "i32");
      using event = context.stream.record();
      await { stream: context.stream, context, event }[what].finished();
      return (await result)[0];
    }
    async function promisesFor(requests) {
      let promises = 0;
      const hook = createHook({ init: (_id, type) => void (type === "PROMISE" && promises++) }).enable();
      const results = await Promise.all(Array.from({ length: requests }, (_, i) => request(i)));
      hook.disable();
      expect(results).toEqual(results.map((_, i) => 3 * i + 1));
      return promises;
    }
    expect(await promisesFor(1000)).toBeLessThan(15 * (await promisesFor(100)));
  },
);

test.for([false, true])(
  "of a stream's waits, one is asked about (work between: %s)",
  async (work, { context, skip }) => {
    needsSimulator({ skip }, "counting driver calls");
    using memory = context.alloc(4);
    using hold = holdStream(context.stream.held.raw);
    using trace = traceCalls();
    const waits = Array.from({ length: 2000 }, () => {
      if (work) memset(memory, 0);
      return context.stream.finished();
    });
    expect(count(trace.stop(), "cuEventRecord")).toBe(work ? 2000 : 1);
    using waiting = traceCalls();
    const start = performance.now();
    await pause(50);
    // The thread sleeps at least 10 µs between two queries.
    expect(count(waiting.stop(), "cuEventQuery")).toBeLessThan(100 * (performance.now() - start));
    hold.release();
    await Promise.all(waits);
  },
);

test("waits end in any order of making and aborting", async ({ context, latch, skip }) => {
  needsConcurrentKernels({ skip });
  using memory = context.alloc(4);
  latch.hold(context.stream);
  const events = Array.from({ length: 6 }, () => {
    memset(memory, 0);
    return context.stream.record();
  });
  const controllers = events.map(() => new AbortController());
  const waits = [3, 5, 0, 4, 1, 2].map((i) =>
    events[i].finished({ signal: controllers[i].signal }).catch(() => "aborted"),
  );
  await pause();
  for (const i of [0, 3, 5]) controllers[i].abort();
  expect(await Promise.all(waits.slice(0, 3))).toEqual(["aborted", "aborted", "aborted"]);
  expect(await isPending(Promise.race(waits.slice(3)))).toBe(true);
  latch.release();
  expect(await Promise.all(waits.slice(3))).toEqual([undefined, undefined, undefined]);
  for (const event of events) event.dispose();
});

test("an allocation costs the same however many frees are waiting for work", ({ context, skip }) => {
  needsSimulator({ skip }, "counting driver calls");
  const callsFor = (buffers) => {
    trim();
    using _hold = holdStream(context.stream.held.raw);
    using trace = traceCalls();
    for (let i = 0; i < buffers; i++) {
      using memory = context.allocPinned(64);
      memset(memory, 0);
    }
    return trace.stop().length;
  };
  expect(callsFor(2000)).toBeLessThan(15 * callsFor(200));
});

test("many files load at once on few threads and descriptors", async ({ context, skip }) => {
  skip(process.platform !== "linux", "it counts through /proc");
  const load = () => memoryFromFile("device", "u8", import.meta.filename, { context, length: 2 });
  const sample = () => ["task", "fd"].map((folder) => readdirSync(`/proc/self/${folder}`).length);
  (await load()).dispose();
  const before = sample();
  const most = [0, 0];
  const loads = Array.from({ length: 400 }, async () => {
    using memory = await load();
    for (const [i, now] of sample().entries()) most[i] = Math.max(most[i], now - before[i]);
    return Buffer.from(download(memory, "u8")).toString();
  });
  expect(new Set(await Promise.all(loads))).toEqual(new Set(["//"]));
  expect(most[0]).toBeLessThan(16);
  expect(most[1]).toBeLessThan(80);
});

test("loads that wait for a busy stream hold up no other, and can be aborted", async ({ context, latch, skip }) => {
  needsConcurrentKernels({ skip });
  using stream = context.createStream();
  const controller = new AbortController();
  const load = (options?) => memoryFromFile("device", "i32", import.meta.filename, { context, length: 1, ...options });
  latch.hold(context.stream);
  const loads = Array.from({ length: 70 }, () => load());
  const aborted = load({ signal: controller.signal });
  const other = await load({ stream });
  controller.abort("enough");
  await expect(aborted).rejects.toBe("enough");
  latch.release();
  const loaded = [other, ...(await Promise.all(loads))];
  expect(new Set(loaded.map((memory) => read(memory)[0])).size).toBe(1);
  for (const memory of loaded) memory.dispose();
});

test("a file that is replaced while its load waits is loaded whole", async ({ context, latch, onTestFinished }) => {
  const folder = mkdtempSync(join(tmpdir(), "cuda-safe-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [path, next] = ["data", "next"].map((name) => join(folder, name));
  writeFileSync(path, Int32Array.of(1));
  latch.hold(context.stream);
  const loading = memoryFromFile("device", "i32", path, { context });
  await pause();
  writeFileSync(next, Int32Array.of(2, 3));
  renameSync(next, path);
  latch.release();
  using memory = await loading;
  expect(read(memory)).toEqual([2, 3]);
});

test("waits for a context ask once about each stream that has no new work", async ({ context, skip }) => {
  needsSimulator({ skip }, "counting driver calls");
  async function callsFor(requests) {
    using hold = holdStream(context.stream.held.raw);
    const streams = [];
    const waits = Array.from({ length: requests }, () => {
      streams.push(context.createStream());
      return context.finished();
    });
    // In a new turn, a wait that covers a stream would query it.
    await pause();
    using last = traceCalls();
    waits.push(context.finished());
    const calls = last.stop().filter((name) => /^cuStream|Record/.test(name)).length;
    hold.release();
    await Promise.all(waits);
    for (const stream of streams) stream.dispose();
    return calls;
  }
  expect(await callsFor(100)).toBeLessThan(5);
});

test("an event is asked about even after an earlier wait at its place has ended", async ({ context, skip }) => {
  needsSimulator({ skip }, "counting driver calls");
  using hold = holdStream(context.stream.held.raw);
  const earlier = context.stream.finished();
  using event = context.stream.record({ timing: true });
  hold.release();
  await earlier;
  using trace = traceCalls();
  event.synchronize();
  expect(trace.stop()).toContain("cuEventSynchronize");
});
