// Queued releases of different contexts do not wait for each other. The scripted driver's calls block on request.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { cuDevicePrimaryCtxRelease, cuEventDestroy, cuMemFree, cuStreamDestroy } from "cuda-sys/driver";
import {
  addressOf,
  drainReleases,
  drainReleasesSync,
  PendingRelease,
  pauseReleases,
  resumeReleases,
} from "cuda-sys/host";
import { afterEach, expect, test, vi } from "vitest";
import { temporaryFolder, useScriptedDriver } from "./fixtures/compiler.js";

await useScriptedDriver(temporaryFolder());

const [FIRST, SECOND] = [1n, 2n];
const pause = () => new Promise((resolve) => setTimeout(resolve, 30));
const released = (release: PendingRelease) => vi.waitUntil(() => !release.queued, 30_000);

/** What the driver's threads may still reach. */
const kept: Int32Array[] = [];
const cleanUps: (() => void)[] = [];
afterEach(() => {
  for (const cleanUp of cleanUps.splice(0)) cleanUp();
  drainReleasesSync();
});

function driverObject(): [words: Int32Array, handle: bigint] {
  const words = new Int32Array(new SharedArrayBuffer(8));
  kept.push(words);
  return [words, addressOf(words)];
}

function queued(context?: bigint): PendingRelease {
  const release = new PendingRelease(cuEventDestroy, { context, handle: driverObject()[1] });
  release.queue();
  return release;
}

function busyStream(context: bigint) {
  const [words, handle] = driverObject();
  const entry = new PendingRelease(cuStreamDestroy, { context, handle, style: "stream" });
  expect(entry.handle).toBe(handle);
  cleanUps.push(() => entry.cancel());
  return { finish: () => Atomics.store(words, 0, 1), queries: () => Atomics.load(words, 1) };
}

/** Resolves once the release is inside the driver, where it stays until `finish`. */
async function blockedRelease(context: bigint) {
  const [words, handle] = driverObject();
  const release = new PendingRelease(cuMemFree, { context, handle });
  const finish = () => Atomics.store(words, 1, 1);
  cleanUps.push(finish);
  release.queue();
  await vi.waitUntil(() => Atomics.load(words, 0) === 1, 30_000);
  return { release, finish, words };
}

test("a pause of one context stops its releases and queries, and no other's", async () => {
  const stream = busyStream(FIRST);
  stream.finish();
  pauseReleases(true, FIRST);
  const [paused, other] = [queued(FIRST), queued(SECOND)];
  await released(other);
  await pause();
  expect([paused.queued, stream.queries()]).toEqual([true, 0]);
  resumeReleases();
  await released(paused);
  expect(stream.queries()).toBe(1);
});

test("a pause with no context stops all, and resuming ends the latest pause", async () => {
  pauseReleases(true, FIRST);
  pauseReleases(true);
  const [first, second] = [queued(FIRST), queued(SECOND)];
  await pause();
  expect([first.queued, second.queued]).toEqual([true, true]);
  resumeReleases();
  await released(second);
  await pause();
  expect(first.queued).toBe(true);
  resumeReleases();
  await released(first);
});

test("a busy stream delays only its own context", async () => {
  const stream = busyStream(FIRST);
  const [waiting, other] = [queued(FIRST), queued(SECOND)];
  await released(other);
  expect(waiting.queued).toBe(true);
  stream.finish();
  await released(waiting);
});

test("a running release delays the later ones of its context, and nothing in another", async () => {
  const { release, finish } = await blockedRelease(FIRST);
  const later = queued(FIRST);
  expect(pauseReleases(false, SECOND)).toBe(true);
  const other = queued(SECOND);
  resumeReleases();
  await released(other);
  expect([release.reclaim(), release.queued, later.queued]).toEqual([false, true, true]);
  finish();
  await released(later);
});

test.for([
  ["its context", FIRST],
  ["all contexts", undefined],
] as const)("a pause of %s waits for a running release", async ([, context]) => {
  const { words } = await blockedRelease(FIRST);
  const source = `setTimeout(() => Atomics.store(require("node:worker_threads").workerData, 1, 1), 50);`;
  new Worker(source, { eval: true, workerData: words });
  pauseReleases(true, context);
  resumeReleases();
  expect(Atomics.load(words, 1)).toBe(1);
});

test("a primary context follows its own releases, and an entry with no context follows all", async () => {
  const stream = busyStream(FIRST);
  queued(FIRST);
  const [first, second] = [FIRST, SECOND].map((handle) => {
    const release = new PendingRelease(cuDevicePrimaryCtxRelease, { handle, style: "primaryContext" });
    release.queue();
    return release;
  });
  const contextless = queued();
  await released(second);
  await pause();
  expect([first.queued, contextless.queued]).toEqual([true, true]);
  stream.finish();
  await released(contextless);
  expect(first.queued).toBe(false);
});

test("a drain waits for the earlier releases of all contexts, and leaves later ones to an idle moment", async () => {
  const { finish } = await blockedRelease(FIRST);
  busyStream(SECOND);
  const earlier = queued(SECOND);
  const drained = vi.fn();
  const drain = drainReleases().then(drained);
  const later = queued(SECOND);
  await released(earlier);
  await pause();
  expect(drained).not.toHaveBeenCalled();
  finish();
  await drain;
  expect(later.queued).toBe(true);
});

test("a Worker's pause holds for other threads, in that context only, until the Worker ends", async () => {
  const source = `
    require("cuda-sys/host").pauseReleases(true, ${FIRST}n);
    require("node:worker_threads").parentPort.postMessage("paused");
    for (;;);`;
  const worker = new Worker(source, { eval: true });
  await once(worker, "message");
  const [paused, other] = [queued(FIRST), queued(SECOND)];
  await released(other);
  expect(paused.queued).toBe(true);
  await worker.terminate();
  await released(paused);
});

test("pauseReleases refuses a context that is no bigint", () => {
  expect(() => pauseReleases(false, 1)).toThrow("context must be a bigint");
});
