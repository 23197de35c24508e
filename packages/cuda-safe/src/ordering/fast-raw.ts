// The fast path of `enqueue`, for raw work that has nothing to wait for.

import { hasQueuedReleases } from "cuda-sys/host";
import { DEBUG } from "../device/debug.js";
import { takeLibraryCall } from "../device/status-check.js";
import { deferReleases } from "../ownership/ref-counted.js";
import type { OperandList, TrackedResource } from "./operands.js";
import type { StreamHandle } from "./stream-handle.js";
import { allowsFastPath, checkSynchronous, RAW_CALLS, runRaw } from "./submit.js";

function areReady(
  doing: string,
  stream: StreamHandle,
  resources: readonly TrackedResource[],
  writes: boolean,
): boolean {
  for (let i = 0; i < resources.length; i++) {
    const handle = resources[i].ref.live(doing);
    handle.checkUsable(doing, stream.driver, writes);
    if (handle.history.requiresSlowPath(stream, writes || handle.readsCountAsWrites === true)) return false;
  }
  return true;
}

function record(stream: StreamHandle, resources: readonly TrackedResource[], writes: boolean): void {
  for (let i = 0; i < resources.length; i++) {
    const { handle } = resources[i].ref;
    handle.history.record(stream, writes || handle.readsCountAsWrites === true);
  }
}

/** It throws for an operand that cannot be used. */
export function allowsFastRaw(stream: StreamHandle, { doing, reads, writes }: OperandList): boolean {
  if (DEBUG || !allowsFastPath(stream)) return false;
  return areReady(doing, stream, reads, false) && areReady(doing, stream, writes, true) && !hasQueuedReleases();
}

/** What `submitRaw` comes to where `allowsFastRaw` holds. */
export function submitRawFast<T>(
  stream: StreamHandle,
  { reads, writes }: OperandList,
  callback: (target: { stream: bigint; scratch: bigint }) => T,
): T {
  takeLibraryCall();
  stream.driver.enter();
  const result = deferReleases(true, () => {
    try {
      return runRaw(stream, stream.driver, callback, { stream: stream.raw, scratch: 0n });
    } finally {
      stream.lastRawWork = stream.takePosition();
      stream.requireSynchronize();
      stream.launches.add(takeLibraryCall() ?? RAW_CALLS);
      record(stream, reads, false);
      record(stream, writes, true);
    }
  });
  return checkSynchronous(result);
}
