// The fast path of `enqueue`, for raw work that has nothing to wait for.

import { hasQueuedReleases } from "cuda-sys/host";
import { DEBUG } from "../device/debug.js";
import { takeLibraryCall } from "../device/status-check.js";
import { deferReleases } from "../ownership/ref-counted.js";
import { type Dependencies, type Peers, withLatest } from "./dependencies.js";
import type { OperandList, TrackedResource } from "./operands.js";
import type { StreamHandle } from "./stream-handle.js";
import { allowsFastPath, checkSynchronous, RAW_CALLS, runRaw } from "./submit.js";

/** The peers of the work, which name their resource first. */
const peersOf = (writes: readonly TrackedResource[]): Peers | undefined =>
  writes.length > 0 ? writes[0].ref.handle.peers : undefined;

/** Whether the list says nothing that a new operation with `peers` would not. */
const isOnly = (list: Dependencies, peers: Peers | undefined): boolean =>
  list === undefined || (list.peers === peers && list.next === undefined);

function areReady(
  doing: string,
  stream: StreamHandle,
  resources: readonly TrackedResource[],
  writes: boolean,
  peers: Peers | undefined,
): boolean {
  for (let i = 0; i < resources.length; i++) {
    const handle = resources[i].ref.live(doing);
    handle.checkUsable(doing, stream.driver, writes);
    if (handle.history.needsOrdering(stream, writes || handle.readsCountAsWrites === true)) return false;
    if (!isOnly(handle.history.dependencies, peers) || (handle.peers ?? peers) !== peers) return false;
  }
  return true;
}

function record(stream: StreamHandle, resources: readonly TrackedResource[], writes: boolean): void {
  for (let i = 0; i < resources.length; i++) {
    const { handle } = resources[i].ref;
    handle.history.record(stream, writes || handle.readsCountAsWrites === true);
  }
}

function dependOnLatest(stream: StreamHandle, writes: readonly TrackedResource[], peers: Peers): void {
  stream.dependencies = withLatest(undefined, peers);
  for (let i = 1; i < writes.length; i++) {
    const { handle } = writes[i].ref;
    if (handle.holdsData === true) handle.history.dependencies = stream.dependencies;
  }
}

/** It throws for an operand that cannot be used. */
export function allowsFastRaw(stream: StreamHandle, { doing, reads, writes }: OperandList): boolean {
  const peers = peersOf(writes);
  if (DEBUG || !allowsFastPath(stream, peers)) return false;
  if (peers !== undefined && (stream.exposed || !isOnly(stream.dependencies, peers))) return false;
  return (
    areReady(doing, stream, reads, false, peers) && areReady(doing, stream, writes, true, peers) && !hasQueuedReleases()
  );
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
    const peers = peersOf(writes);
    try {
      const returned = runRaw(stream, stream.driver, callback, { stream: stream.raw, scratch: 0n });
      if (peers !== undefined) dependOnLatest(stream, writes, peers);
      return returned;
    } finally {
      stream.openRun = peers;
      stream.lastRawWork = stream.takePosition();
      stream.requireSynchronize();
      stream.launches.add(takeLibraryCall() ?? RAW_CALLS);
      record(stream, reads, false);
      record(stream, writes, true);
    }
  });
  return checkSynchronous(result);
}
