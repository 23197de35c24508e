import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { failCall, traceCalls } from "cuda-sim";
import {
  CUresult,
  CUstreamCaptureMode,
  cuCtxSetCurrent,
  cuEventCreate,
  cuEventDestroy,
  cuEventQuery,
  cuEventRecord,
  cuEventSynchronize,
  cuGraphDestroy,
  cuMemAlloc,
  cuMemFree,
  cuMemFreeAsync,
  cuStreamBeginCapture,
  cuStreamDestroy,
  cuStreamEndCapture,
} from "cuda-sys/driver";
import {
  drainReleases,
  drainReleasesSync,
  hasQueuedReleases,
  PendingRelease,
  pauseReleases,
  resumeReleases,
  waitForEvent,
} from "cuda-sys/host";
import { needsSimulator, runScript } from "cuda-testing";
import { isAllocated } from "cuda-testing/is-allocated";
import { describe, expect, vi } from "vitest";
import { pause, test } from "./host-threads-fixture.js";

function allocate(context: bigint): [PendingRelease, bigint] {
  const release = new PendingRelease(cuMemFree, { context });
  expect(cuMemAlloc(release.slot, 1024)).toBe(0);
  return [release, release.handle];
}

describe("a PendingRelease", () => {
  test("can be taken back from the queue until it runs", ({ context }) => {
    const [[kept, address], [released]] = [allocate(context), allocate(context)];
    pauseReleases(true);
    for (const release of [kept, released]) release.queue();
    expect([kept.queued, kept.reclaim(), kept.queued, kept.reclaim(), kept.handle]).toEqual([
      true,
      true,
      false,
      false,
      address,
    ]);
    resumeReleases();
    drainReleasesSync();
    expect([released.queued, released.reclaim(), isAllocated(address)]).toEqual([false, false, true]);
    kept.queue();
    drainReleasesSync();
    expect(isAllocated(address)).toBe(false);
  });

  test("that is hurried goes ahead on a busy GPU, though not during a pause", async ({ context, held }) => {
    const [waiting] = allocate(context);
    const hurried = new PendingRelease(cuEventDestroy, { context });
    expect(cuEventCreate(hurried.slot, 0)).toBe(0);
    held.hold();
    pauseReleases(true);
    for (const release of [waiting, hurried]) release.queue();
    hurried.hurry();
    await pause();
    expect(hurried.queued).toBe(true);
    resumeReleases();
    await vi.waitFor(() => expect(hurried.queued).toBe(false), 5000);
    expect(waiting.queued).toBe(true);
  });

  test("runs once, under its own context", ({ context }) => {
    const [release, address] = allocate(context);
    expect(isAllocated(address)).toBe(true);
    cuCtxSetCurrent(null);
    expect([release.run(), release.run()]).toEqual([0, 0]);
    expect(isAllocated(address)).toBe(false);
    expect(() => release.handle).toThrow("already run or was cancelled");
  });

  test("releases nothing when it is cancelled, or its slot was never written", ({ context }) => {
    const [release, address] = allocate(context);
    release.cancel();
    release.queue();
    drainReleasesSync();
    expect(new PendingRelease(cuMemFree, { context }).run()).toBe(0);
    expect(new PendingRelease(cuMemFree, { context, handle: address }).run()).toBe(0);
    expect(isAllocated(address)).toBe(false);
  });

  test("stays when runAs fails", ({ context, skip }) => {
    needsSimulator({ skip }, "a call that fails on request");
    const [release, address] = allocate(context);
    using _ = failCall("cuMemFreeAsync");
    expect(release.runAs(cuMemFreeAsync, 0n)).toBe(CUresult.CUDA_ERROR_UNKNOWN);
    expect(release.handle).toBe(address);
    expect(release.run()).toBe(0);
  });

  test("records its event at the end of each piece of work", ({ context, held }) => {
    const release = new PendingRelease(cuEventDestroy, { context, style: "event" });
    expect(cuEventCreate(release.slot, 0)).toBe(0);
    release.beginWork(held.stream);
    release.beginWork(held.stream);
    expect([release.endWork(), cuEventSynchronize(release.handle)]).toEqual([0, 0]);
    held.hold();
    cuCtxSetCurrent(null);
    expect([release.endWork(), cuEventQuery(release.handle)]).toEqual([0, CUresult.CUDA_ERROR_NOT_READY]);
    held.release();
    expect(() => release.endWork()).toThrow("no beginWork came before it");
    expect(() => release.beginWork(1)).toThrow("stream must be a bigint");
    expect(release.run()).toBe(0);
  });

  test("records nothing on a capturing stream, so a query of it leaves the capture intact", ({ context, held }) => {
    const release = new PendingRelease(cuEventDestroy, { context, style: "event" });
    const graph = new BigUint64Array(1);
    const relaxed = CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_RELAXED;
    expect([cuEventCreate(release.slot, 0), cuStreamBeginCapture(held.stream, relaxed)]).toEqual([0, 0]);
    release.beginWork(held.stream);
    expect([release.endWork(), cuEventQuery(release.handle), cuStreamEndCapture(held.stream, graph)]).toEqual([
      0, 0, 0,
    ]);
    expect([cuGraphDestroy(graph[0]), release.run()]).toEqual([0, 0]);
  });

  test("takes work only as an event", ({ context, held }) => {
    const [release] = allocate(context);
    expect(() => release.beginWork(held.stream)).toThrow('needs style "event"');
    expect(release.run()).toBe(0);
  });

  test("takes no work as an event of no context", ({ held }) => {
    const release = new PendingRelease(cuEventDestroy, { style: "event" });
    expect(cuEventCreate(release.slot, 0)).toBe(0);
    expect(() => release.beginWork(held.stream)).toThrow("the event's context");
    expect(release.run()).toBe(0);
  });

  test("that is queued waits until the context's streams are idle", async ({ context, held }) => {
    const [release, address] = allocate(context);
    held.hold();
    release.queue();
    await pause();
    expect([hasQueuedReleases(), isAllocated(address)]).toEqual([true, true]);
    held.release();
    await vi.waitUntil(() => !hasQueuedReleases(), 30_000);
    expect(isAllocated(address)).toBe(false);
  });

  test("that is queued waits while releases are paused, unless they are drained", async ({ context }) => {
    const [release, address] = allocate(context);
    expect([pauseReleases(), pauseReleases(true)]).toEqual([false, true]);
    release.queue();
    await pause();
    expect(isAllocated(address)).toBe(true);
    await drainReleases();
    resumeReleases();
    expect(isAllocated(address)).toBe(false);
  });

  test("runs when its Worker is terminated, newest first, and not before", async ({ context, skip }) => {
    needsSimulator({ skip }, "a trace of calls");
    const source = `
      const { cuCtxSetCurrent, cuEventCreate, cuEventDestroy, cuMemAlloc, cuMemFree } = require("cuda-sys/driver");
      const { PendingRelease } = require("cuda-sys/host");
      const { parentPort, workerData: context } = require("node:worker_threads");
      cuCtxSetCurrent(context);
      cuMemAlloc(new PendingRelease(cuMemFree, { context }).slot, 1024);
      cuEventCreate(new PendingRelease(cuEventDestroy, { context }).slot, 0);
      const unwritten = new PendingRelease(cuMemFree, { context });
      parentPort.postMessage(unwritten.handle);
      for (;;);`;
    using trace = traceCalls();
    using lastRelease = failCall("cuMemFree");
    const worker = new Worker(source, { eval: true, workerData: context });
    await once(worker, "message");
    expect(lastRelease.fired).toBe(false);
    await worker.terminate();
    await vi.waitUntil(() => lastRelease.fired, 30_000);
    expect(trace.stop().filter((name) => /Free|Destroy/.test(name))).toEqual(["cuEventDestroy", "cuMemFree"]);
  });

  test("refuses bad input", ({ context }) => {
    expect(() => new PendingRelease(() => 0)).toThrow("expected a function of cuda-sys");
    expect(() => new PendingRelease(cuMemFree, { context: 1 })).toThrow("context must be a bigint");
    expect(() => new PendingRelease(cuMemFree, { context, handle: -1n })).toThrow("handle must fit in 64 bits");
    expect(() => new PendingRelease(cuMemFree, { style: "later" })).toThrow("style must be one of");
    expect(() => new PendingRelease(cuStreamDestroy, { style: "stream" })).toThrow("needs the stream's context");
  });
});

describe("waitForEvent", () => {
  function record(stream: bigint | null, onTestFinished: (cleanUp: () => void) => void): bigint {
    const event = new BigUint64Array(1);
    expect([cuEventCreate(event, 0), cuEventRecord(event[0], stream)]).toEqual([0, 0]);
    onTestFinished(() => void cuEventDestroy(event[0]));
    return event[0];
  }

  test("answers each wait when its own event is passed", async ({ context, held, onTestFinished }) => {
    const early = record(held.stream, onTestFinished);
    held.hold();
    const late = record(held.stream, onTestFinished);
    const answers: string[] = [];
    for (let i = 0; i < 100; i++) waitForEvent(context, late, (status) => answers.push(`late ${status}`));
    waitForEvent(context, early, (status) => answers.push(`early ${status}`));
    await vi.waitUntil(() => answers.length > 0, 30_000);
    await pause();
    expect(answers).toEqual(["early 0"]);
    held.release();
    await vi.waitUntil(() => answers.length === 101, 30_000);
    expect(new Set(answers.slice(1))).toEqual(new Set(["late 0"]));
  });

  test("passes on the driver's error", async ({ context, skip, onTestFinished }) => {
    needsSimulator({ skip }, "a call that fails on request");
    const event = record(null, onTestFinished);
    using _ = failCall("cuEventQuery", { code: CUresult.CUDA_ERROR_ILLEGAL_ADDRESS });
    const status = await new Promise((resolve) => waitForEvent(context, event, resolve));
    expect(status).toBe(CUresult.CUDA_ERROR_ILLEGAL_ADDRESS);
  });

  test("makes an error in `done` an uncaught exception", async () => {
    const outcome = await runScript(`
      import { Context } from "cuda-safe";
      import { cuCtxSetCurrent, cuEventCreate } from "cuda-sys/driver";
      import { waitForEvent } from "cuda-sys/host";
      const [{ handle }, event] = [Context.default(), new BigUint64Array(1)];
      cuCtxSetCurrent(handle);
      cuEventCreate(event, 0);
      process.on("uncaughtException", ({ message }) => console.log(message));
      waitForEvent(handle, event[0], (status) => {
        throw new Error("status " + status);
      });`);
    expect(outcome).toMatchObject({ code: 0, stdout: "status 0\n", stderr: "" });
  });

  test("refuses bad input", ({ context }) => {
    expect(() => waitForEvent(context, 5, () => {})).toThrow("event must be a bigint");
    expect(() => waitForEvent(context, 5n, undefined)).toThrow("done must be a function");
  });
});
