// Waits for work that has dependencies. They end at the failure, since a long queue of aborted kernels is slow to drain.

import type { AccessHistory } from "../ordering/access-history.js";
import { refuseInCapture } from "../ordering/capture.js";
import { type Dependencies, type PeerLink, throwIfFailed } from "../ordering/dependencies.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { listenForAbort, stopListening } from "../values/abort.js";
import { now } from "../values/clock.js";

const SPIN_MS = 2;
const SLEEP_MS = 0.05;

/** Runs `wait` with a signal that aborts when the caller's does, or when one of the dependencies fails. */
export function awaitUnlessFailed<T>(
  dependencies: Dependencies,
  signal: AbortSignal | undefined,
  wait: (signal: AbortSignal | undefined) => Promise<T>,
): Promise<T> {
  if (dependencies === undefined) return wait(signal);
  signal?.throwIfAborted();
  throwIfFailed(dependencies);
  const controller = new AbortController();
  const waiting = wait(controller.signal);
  const giveUp = () => {
    try {
      signal?.throwIfAborted();
      throwIfFailed(dependencies);
    } catch (error) {
      controller.abort(error);
    }
  };
  const links: PeerLink[] = [];
  for (let entry: Dependencies = dependencies; entry; entry = entry.next) links.push(entry.peers.link);
  for (const link of links) link.onFailure.add(giveUp);
  listenForAbort(signal, giveUp);
  return waiting
    .then((result) => {
      throwIfFailed(dependencies);
      return result;
    })
    .finally(() => {
      stopListening(signal, giveUp);
      for (const link of links) {
        link.onFailure.delete(giveUp);
        if (signal?.aborted) link.abandon();
      }
    });
}

let sleeper: Int32Array | undefined;

/** Comes before a blocking wait. If there are dependencies, it polls until `isOver`, and throws if one fails. */
export function pollUnlessFailed(dependencies: Dependencies, isOver: () => boolean): void {
  if (dependencies === undefined) return;
  sleeper ??= new Int32Array(new SharedArrayBuffer(4));
  for (const start = now(); !isOver(); ) {
    throwIfFailed(dependencies);
    if (now() - start > SPIN_MS) Atomics.wait(sleeper, 0, 0, SLEEP_MS);
  }
  throwIfFailed(dependencies);
}

export function pollStream(stream: StreamHandle): void {
  refuseInCapture("Waiting");
  pollUnlessFailed(stream.dependenciesOfWait(), () => stream.query());
}

/** For a blocking read of an allocation, whose `dependencies` these are. */
export function pollWrites(history: AccessHistory<StreamHandle>, dependencies: Dependencies): void {
  if (dependencies === undefined) return;
  // The last write may be a copy that the host carries out, which no stream shows.
  history.finishTransfers(false);
  pollUnlessFailed(dependencies, () =>
    history.conflicts(false).every(([stream, position]) => stream.reached(position)),
  );
}
