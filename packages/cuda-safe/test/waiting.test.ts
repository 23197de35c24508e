// Streams, events, and promise 6 where nothing faults.
import { getEventListeners } from "node:events";
import { CudaEvent, downloadAsync, memcpyAsync, memset } from "cuda-safe";
import { holdStream, traceCalls } from "cuda-sim";
import { cuLaunchHostFunc } from "cuda-sys/driver";
import { notification } from "cuda-sys/host";
import { needsSimulator, runScript } from "cuda-testing";
import { expect } from "vitest";
import { integers, isPending, pause, read, test } from "./fixture.js";

test("streams, events and contexts finish with their work", async ({ context, latch }) => {
  using stream = context.createStream();
  using before = stream.record();
  latch.hold(stream);
  using after = stream.record();
  const waits = [stream.finished(), after.finished(), context.finished()];
  await before.finished();
  await context.stream.finished();
  expect(await isPending(Promise.race(waits))).toBe(true);
  expect([before.done, after.done, stream.done]).toEqual([true, false, false]);
  latch.release();
  await Promise.all(waits);
  expect([after.done, stream.done]).toEqual([true, true]);
});

test("a wait covers only the work before it", async ({ context, kernels, latch }) => {
  using data = integers(context, [0]);
  kernels.set.launch({ threads: 1 }, data, 1, 1);
  const first = context.stream.finished();
  latch.hold(context.stream);
  await first;
  expect(context.stream.done).toBe(false);
});

test("a wait outlives its disposed event and stream", async ({ context, latch }) => {
  const stream = context.createStream();
  latch.hold(stream);
  const event = stream.record();
  const waits = Promise.all([stream.finished(), event.finished()]);
  await pause();
  event.dispose();
  stream.dispose();
  expect(await isPending(waits)).toBe(true);
  latch.release();
  await waits;
});

test("a wait can be aborted, and leaves no listener", async ({ context, latch }) => {
  const reason = new Error("enough");
  const lasting = new AbortController().signal;
  latch.hold(context.stream);
  using event = context.stream.record();
  for (const waitable of [context.stream, event, context]) {
    await expect(waitable.finished({ signal: AbortSignal.abort(reason) })).rejects.toBe(reason);
    await expect(waitable.finished({ signal: AbortSignal.timeout(10) })).rejects.toMatchObject({
      name: "TimeoutError",
    });
    await expect(waitable.finished({ signal: "soon" })).rejects.toThrow(TypeError);
  }
  const last = context.finished({ signal: lasting });
  latch.release();
  await last;
  await pause(1);
  expect(getEventListeners(lasting, "abort")).toEqual([]);
});

test("waitFor orders streams that share no buffer", async ({ context, latch }) => {
  using other = context.createStream();
  latch.hold(context.stream);
  using event = context.stream.record();
  using borrowed = CudaEvent.borrow(event.handle, { context });
  other.waitFor(borrowed);
  expect(await isPending(other.finished())).toBe(true);
  expect(() => other.waitFor(context.stream)).toThrow(/expected a CudaEvent/);
});

test("events time the work between them", async ({ context, latch }) => {
  using start = context.stream.record({ timing: true });
  using untimed = context.stream.record();
  latch.hold(context.stream);
  using end = context.stream.record({ timing: true });
  expect(() => end.millisecondsSince(start)).toThrow(/Await finished\(\) on both first/);
  expect(() => end.millisecondsSince(untimed)).toThrow(/timing: true/);
  await start.finished();
  await pause(30);
  latch.release();
  await end.finished();
  expect(end.millisecondsSince(start)).toBeGreaterThan(20);
});

test("streams have priorities", ({ context }) => {
  const { least, greatest } = context.streamPriorityRange;
  using urgent = context.createStream({ priority: greatest });
  expect([urgent.priority, context.stream.priority]).toEqual([greatest, least]);
  expect(() => context.createStream({ priority: greatest - 1 })).toThrow(RangeError);
  expect(() => context.createStream({ priorty: 0 })).toThrow(/no option "priorty"/);
});

test("timers keep firing while copies wait behind a kernel", async ({ context, latch }) => {
  using data = integers(context, [5]);
  using first = context.allocPinned(4);
  using second = context.allocPinned(4);
  latch.hold(context.stream);
  const copies = [memcpyAsync(first, data), memcpyAsync(second, first), downloadAsync(data, "i32")];
  for (let tick = 0; tick < 5; tick++) await pause(10);
  latch.release();
  await Promise.all(copies);
  expect(read(second)).toEqual([5]);
});

test("timers keep firing while another stream's copy occupies the bus", async ({ context, latch }) => {
  using other = context.createStream();
  using pinned = context.allocPinned(1 << 20);
  using blocked = context.alloc(1 << 20, { stream: other });
  using data = context.alloc(32 << 20);
  await memcpyAsync(data, new Uint8Array(32 << 20));
  latch.hold(other);
  const copies = [
    memcpyAsync(blocked, pinned),
    memcpyAsync(data, new Int32Array(8 << 20).fill(4)),
    downloadAsync(data, "i32"),
  ];
  for (let tick = 0; tick < 5; tick++) await pause(10);
  latch.release();
  expect((await Promise.all(copies))[2].every((value) => value === 4)).toBe(true);
});

test("a loop of short waits lets timers in", async ({ context }) => {
  using data = context.alloc(4);
  for (const wait of [() => context.stream.finished(), () => memcpyAsync(data, Int32Array.of(1))]) {
    let fired = false;
    setTimeout(() => {
      fired = true;
    }, 1);
    for (let i = 0; i < 1e6 && !fired; i++) await wait();
    expect(fired).toBe(true);
  }
});

test("a blocking wait returns past a JavaScript callback on the stream", async ({ context }) => {
  using data = context.alloc(4);
  const called = new Promise((resolve) => {
    context.stream.enqueue({}, (stream) =>
      cuLaunchHostFunc(
        stream,
        notification(() => resolve("called"), { once: true }),
        null,
      ),
    );
  });
  memset(data, 1, { type: "i32" });
  context.synchronize();
  expect([await called, ...read(data)]).toEqual(["called", 1]);
});

test("a pending wait keeps the process alive; an idle stream and an aborted wait do not", async () => {
  const script = (wait) => `
    import { Context } from "cuda-safe";
    const context = Context.default();
    const flag = context.allocPinned(4);
    const view = flag.viewSync("i32").fill(0);
    const module = context.compileSync("__global__ void hold(volatile int* flag) { while (!*flag) __nanosleep(10000); }");
    module.kernel("hold").launch({ grid: 1, block: 1 }, flag);
    globalThis.kept = [flag, module, context.createStream()];
    process.on("exit", () => { console.log("exit"); view[0] = 1; });
    ${wait}`;
  const outcomes = await Promise.all([
    runScript(
      script(
        `setTimeout(() => (view[0] = 1), 200).unref(); context.stream.finished().then(() => console.log("finished"));`,
      ),
    ),
    runScript(
      script(`context.stream.finished({ signal: AbortSignal.timeout(50) }).catch(() => console.log("aborted"));`),
    ),
    runScript(script("")),
  ]);
  expect(outcomes.map(({ code, stdout, stderr }) => [code, stdout, stderr])).toEqual([
    [0, "finished\nexit\n", ""],
    [0, "aborted\nexit\n", ""],
    [0, "exit\n", ""],
  ]);
});

test("a wait on many streams puts one listener on its signal", async ({ context, latch }) => {
  const streams = Array.from({ length: 7 }, () => context.createStream());
  const { signal } = new AbortController();
  for (const stream of streams) latch.hold(stream);
  const wait = context.finished({ signal });
  expect(getEventListeners(signal, "abort")).toHaveLength(1);
  latch.release();
  await wait;
  for (const stream of streams) stream.dispose();
});

test("an aborted wait leaves a borrowed event alone", async ({ context, skip }) => {
  needsSimulator({ skip }, "tracing driver calls");
  using _hold = holdStream(context.stream.handle);
  using event = context.stream.record();
  using borrowed = CudaEvent.borrow(event.handle, { context });
  await expect(borrowed.finished({ signal: AbortSignal.timeout(10) })).rejects.toThrow();
  await pause();
  const trace = traceCalls();
  await pause();
  expect(trace.stop()).not.toContain("cuEventQuery");
});

test("any number of waits and copies share one listener on a signal, and leave none", async ({ context, latch }) => {
  using stream = context.createStream();
  using memory = context.alloc(4);
  const start = (signal, event) =>
    Array.from({ length: 12 }, () => [
      stream.finished({ signal }),
      context.finished({ signal }),
      event.finished({ signal }),
      downloadAsync(memory, "i32", { stream, signal }),
    ]).flat();
  latch.hold(stream);
  using event = stream.record();
  const [kept, aborted] = [new AbortController(), new AbortController()];
  const [finishing, failing] = [kept, aborted].map(({ signal }) => Promise.allSettled(start(signal, event)));
  expect(getEventListeners(kept.signal, "abort")).toHaveLength(1);
  aborted.abort();
  expect(new Set((await failing).map(({ status }) => status))).toEqual(new Set(["rejected"]));
  latch.release();
  expect(new Set((await finishing).map(({ status }) => status))).toEqual(new Set(["fulfilled"]));
  for (const { signal } of [kept, aborted]) expect(getEventListeners(signal, "abort")).toEqual([]);
});
