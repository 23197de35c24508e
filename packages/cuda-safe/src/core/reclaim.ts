// Getting memory back: on request, when an allocation fails, and before unreleased memory piles up.
import { totalmem } from "node:os";
import { CUresult, cuMemGetInfo } from "cuda-sys/driver";
import { drainReleasesSync } from "cuda-sys/host";
import type { Device } from "../device.js";
import { CudaError, check } from "../errors.js";
import { capture, refuseInCapture } from "./capture.js";
import { DriverContext } from "./driver-context.js";
import { Handle } from "./handle.js";
import type { Native, Recipe } from "./native.js";
import { backlogBytes, backlogs } from "./release-backlog.js";
import { releaseDropped } from "./resource.js";
import { type MemoryKind, memoryStats, unreleased } from "./statistics.js";
import { timelines } from "./timeline.js";
import { synchronizeStreams } from "./waiting.js";

/** This thread's memory pools. */
export const pools = new Set<{
  driver: DriverContext;
  readonly reservedBytes: number;
  trim(): void;
  openTo(device: Device): void;
}>();

/** Blocks until all that this thread has disposed is released, which means waiting for the work that uses it. */
export function finishReleases(synchronize = synchronizeStreams): void {
  // The second round waits for the stream-ordered frees of the first, and frees the streams and pools they used.
  for (let round = 0; round < 2; round++) {
    synchronize([...timelines]);
    Handle.sweep();
  }
  drainReleasesSync();
}

/** For a copy whose staging found no memory. It leaves the host transfers alone, since it runs inside one. */
export function makeRoomForStaging(): void {
  if (capture) return;
  finishReleases((all) => {
    for (const timeline of all) timeline.synchronize();
  });
}

/** Hands cached and disposed memory back to the system. It blocks until this thread's GPU work has finished. */
export function trim(): void {
  refuseInCapture("trim");
  finishReleases();
  for (const pool of pools) pool.trim();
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
  if (unreleased.viewed === 0) return "";
  return (
    ` Views of disposed buffers hold ${unreleased.viewed} bytes until they are garbage collected: let the event loop ` +
    "run, or call detachViews() before dispose()."
  );
}

function outOfMemory(driver: DriverContext, kind: MemoryKind, bytes: number, { call, doing }: Recipe): CudaError {
  const { free, total } = memoryInfo(driver);
  const room =
    kind === "pinned" ? `The host has ${hostCapacity()} bytes` : `The device has ${free} bytes free of ${total}`;
  const detail =
    `${bytes} bytes were requested. ${room}, and ${memoryStats()[kind].live} bytes of ${kind} memory are live in this ` +
    `thread. Dispose what is no longer needed, or work in smaller parts.${kind === "device" ? "" : viewedMemoryFix()}`;
  return new CudaError(CUresult.CUDA_ERROR_OUT_OF_MEMORY, call.name, doing, detail);
}

export function isOutOfMemory(error: unknown): boolean {
  return error instanceof CudaError && error.code === "CUDA_ERROR_OUT_OF_MEMORY";
}

/** When memory is short: as `trim`, and also for what was dropped and has not been collected yet. */
export function releaseAllUnused(): void {
  releaseDropped();
  trim();
}

/** The system would end the process rather than refuse to pin too much. */
function fitsHost(bytes: number): boolean {
  return backlogs.pinned.heldBytes + backlogBytes("pinned") + bytes <= hostCapacity();
}

/** Makes an object that takes `bytes` of memory. If that is short, frees what can be freed and tries once more. */
export function acquireMemory(driver: DriverContext, kind: MemoryKind, bytes: number, recipe: Recipe): Native {
  const capacity = (kind === "device" ? 0 : hostCapacity()) + (kind === "pinned" ? 0 : driver.device.totalMemory);
  if (bytes > capacity) throw outOfMemory(driver, kind, bytes, recipe);
  if (unreleased.inUse[kind] > 0) Handle.sweepIfDue();
  const most = Math.min(kind === "device" ? Infinity : hostCapacity(), driver.device.totalMemory) / 4;
  if (unreleased.inUse[kind] + backlogBytes(kind) > most) Handle.sweep();
  if (unreleased.inUse[kind] + backlogBytes(kind) > most) finishReleases();
  try {
    if (kind !== "pinned" || fitsHost(bytes)) return driver.acquire(recipe);
  } catch (error) {
    if (!isOutOfMemory(error)) throw error;
  }
  releaseAllUnused();
  try {
    if (kind !== "pinned" || fitsHost(bytes)) return driver.acquire(recipe);
  } catch (error) {
    if (!isOutOfMemory(error)) throw error;
  }
  throw outOfMemory(driver, kind, bytes, recipe);
}
