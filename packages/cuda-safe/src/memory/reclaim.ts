// Getting memory back: on request, when an allocation fails, and before unreleased memory piles up.

import { totalmem } from "node:os";
import { CUresult, cuMemGetInfo } from "cuda-sys/driver";
import { drainReleasesSync, hasCollectivesInFlight, sharedTotal } from "cuda-sys/host";
import { CudaError, check } from "../device/errors.js";
import { capture, isCapturing, refuseInCapture } from "../ordering/capture.js";
import { allStreams } from "../ordering/stream-handle.js";
import { LONGEST_WAIT_FOR_PEERS_MS, mayWaitForGpu } from "../ownership/collectives.js";
import { DriverContext } from "../ownership/driver-context.js";
import type { CreateSpec, NativeHandle } from "../ownership/native-handle.js";
import { releaseDropped } from "../ownership/owners.js";
import { RefCounted } from "../ownership/ref-counted.js";
import { backlogBytes, backlogs } from "../ownership/release-backlog.js";
import { byteCounts, type MemoryKind, viewedBytes } from "../ownership/statistics.js";
import { synchronizeStreams } from "../waiting/waiting.js";
import { notifyTrimListeners } from "./trim-listeners.js";

/** Blocks until all that this thread has disposed is released, which means waiting for the work that uses it. */
export function finishReleases(synchronize = synchronizeStreams): void {
  // The second round waits for the stream-ordered frees of the first, and frees the streams and pools they used.
  // Further rounds are for what a queued release was keeping alive.
  for (let round = 0; round < 2 || RefCounted.sweep(); round++) {
    synchronize(allStreams());
    RefCounted.sweep();
    if (round > 0) drainReleasesSync();
  }
}

/** For a copy whose staging found no memory. It runs inside a host transfer, so it does not wait for those. */
export function makeRoomForStaging(): void {
  if (capture || !mayWaitForGpu()) return;
  finishReleases((all) => {
    for (const stream of all) stream.synchronize();
  });
}

/** Hands cached and disposed memory back to the system. It blocks until this thread's GPU work has finished. */
export function trim(): void {
  refuseInCapture("trim");
  notifyTrimListeners();
  finishReleases();
  for (const driver of DriverContext.all()) driver.dropCaches();
  drainReleasesSync();
}

export function memoryInfo(driver: DriverContext): { free: number; total: number } {
  const [free, total] = [new BigUint64Array(1), new BigUint64Array(1)];
  driver.enter();
  check(cuMemGetInfo(free, total), cuMemGetInfo, "read the device's free memory");
  return { free: Number(free[0]), total: Number(total[0]) };
}

let hostBytes: number | undefined;

/** The host's memory, or this process's container's if that is less. */
export function hostCapacity(): number {
  hostBytes ??= Math.min(totalmem(), process.constrainedMemory?.() || Infinity);
  return hostBytes;
}

/** What to do about the memory that views hold, as a sentence to append. */
export function viewedMemoryFix(): string {
  if (viewedBytes() === 0) return "";
  return (
    ` Views of disposed buffers hold ${viewedBytes()} bytes until they are garbage collected: let the event loop ` +
    "run, or call detachViews() before dispose()."
  );
}

/** What to do about the memory that was shared or transferred, as a sentence to append. */
function sharedMemoryFix(kind: MemoryKind): string {
  const bytes = sharedTotal(kind, "heldBytes") + sharedTotal(kind, "pooledBytes");
  if (bytes === 0) return "";
  return (
    ` In this process ${bytes} bytes were shared or transferred, and stay until every holder has disposed them and ` +
    "every ticket is opened or given to revokeTicket()."
  );
}

function outOfMemory(driver: DriverContext, kind: MemoryKind, bytes: number, { call, doing }: CreateSpec): CudaError {
  const { free, total } = memoryInfo(driver);
  const room =
    kind === "pinned" ? `The host has ${hostCapacity()} bytes` : `The device has ${free} bytes free of ${total}`;
  const { live, disposed, viewed } = byteCounts[kind];
  const kept =
    disposed > viewed
      ? ` Another ${disposed - viewed} are disposed, but kept by a graph, by a resource that is built on them, or by ` +
        "the capture or enqueue callback that is running."
      : "";
  const fix = isCapturing()
    ? "A capture can free nothing, so dispose what you can and call trim() before it."
    : hasCollectivesInFlight()
      ? `Disposed memory may be held up by a collective, whose peers are over ${LONGEST_WAIT_FOR_PEERS_MS} ms late. ` +
        "Await the communicator's finished() first, or work in smaller parts."
      : "Dispose what is no longer needed, or work in smaller parts.";
  const detail =
    `${bytes} bytes were requested. ${room}, and ${live} bytes of ${kind} memory are live in this thread.${kept} ` +
    `${fix}${sharedMemoryFix(kind)}${kind === "device" ? "" : viewedMemoryFix()}`;
  return new CudaError(CUresult.CUDA_ERROR_OUT_OF_MEMORY, call.name, doing, detail);
}

export function isOutOfMemory(error: unknown): boolean {
  return error instanceof CudaError && error.code === "CUDA_ERROR_OUT_OF_MEMORY";
}

/** When memory is short: as `trim`, and also for what was dropped and has not been collected yet. */
export function releaseAllUnused(): void {
  // Inside a capture nothing can be waited for or freed.
  if (isCapturing()) return;
  releaseDropped();
  if (mayWaitForGpu()) {
    trim();
    return;
  }
  notifyTrimListeners();
  RefCounted.sweep();
  for (const stream of allStreams()) stream.trySynchronize(stream.position);
  for (const driver of DriverContext.all()) driver.dropCaches();
}

/** The system would end the process rather than refuse to pin too much. */
function fitsHost(bytes: number): boolean {
  return backlogs.pinned.heldBytes + backlogBytes("pinned") + bytes <= hostCapacity();
}

/** Makes an object that takes `bytes` of memory. If that is short, frees what can be freed and tries once more. */
export function acquireMemory(driver: DriverContext, kind: MemoryKind, bytes: number, spec: CreateSpec): NativeHandle {
  const capacity = (kind === "device" ? 0 : hostCapacity()) + (kind === "pinned" ? 0 : driver.device.totalMemory);
  if (bytes > capacity) throw outOfMemory(driver, kind, bytes, spec);
  const counts = byteCounts[kind];
  if (counts.inUse > 0) RefCounted.sweepIfDue();
  const most = Math.min(kind === "device" ? Infinity : hostCapacity(), driver.device.totalMemory) / 4;
  if (counts.inUse + backlogBytes(kind) > most) RefCounted.sweep();
  if (counts.inUse + backlogBytes(kind) > most && !isCapturing() && mayWaitForGpu()) finishReleases();
  for (let retried = false; ; retried = true) {
    try {
      if (kind !== "pinned" || fitsHost(bytes)) return driver.acquire(spec);
    } catch (error) {
      if (!isOutOfMemory(error)) throw error;
    }
    if (retried) throw outOfMemory(driver, kind, bytes, spec);
    releaseAllUnused();
  }
}
