// The waiting rule: spin for microseconds, then poll between turns of the event loop, then sleep on a thread.

import type { AccessHistory } from "../ordering/access-history.js";
import { refuseInCapture } from "../ordering/capture.js";
import type { EventHandle } from "../ordering/event-handle.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { abortable } from "../values/abort.js";
import { checkOptions, checkSignal } from "../values/checks.js";
import { now, setImmediate } from "../values/clock.js";
import { EventWaits } from "./event-waits.js";

export interface WaitOptions {
  /** Rejects the wait. The GPU's work goes on. */
  signal?: AbortSignal | undefined;
}

/** @internal */
export function waitSignal(doing: string, options: WaitOptions | undefined): AbortSignal | undefined {
  return options === undefined ? undefined : checkSignal(doing, checkOptions(doing, options, ["signal"]).signal);
}

const SPIN_MS = 0.03;
const POLL_MS = 0.3;
/** A copy is polled for as long as a slow bus would take, up to this limit. */
const LONGEST_COPY_POLL_MS = 10;
const BUS_BYTES_PER_MS = 20e6;
const TURN_MS = 1;

/** The key is the event's stream. A borrowed event has none, and is its own key. */
const eventWaits = new WeakMap<object, EventWaits>();
let turnStart: number | undefined;

function endTurn(): void {
  turnStart = undefined;
}

/** The time, in units of `TURN_MS`, since something first finished without leaving this turn of the event loop. */
export function turnsSpent(time: number): number {
  if (turnStart !== undefined) return (time - turnStart) / TURN_MS;
  turnStart = time;
  setImmediate(endTurn);
  return 0;
}

/**
 * Whether something may finish without leaving this turn of the event loop. If every await in a loop did,
 * timers and I/O would never run.
 */
export function mayFinishInline(time: number): boolean {
  return turnsSpent(time) < 1;
}

/** Resolves in a turn of the event loop of its own, so the caller resumes with nothing else in between. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

/** Resolves once `event` is passed. An aborted wait rejects, and no longer keeps the process alive. */
export function awaitEvent(event: EventHandle, signal?: AbortSignal, copyBytes = 0): Promise<void> {
  const pollMilliseconds = POLL_MS + Math.min(copyBytes / BUS_BYTES_PER_MS, LONGEST_COPY_POLL_MS);
  const key = event.stream ?? event;
  if (!eventWaits.has(key)) eventWaits.set(key, new EventWaits());
  return (eventWaits.get(key) as EventWaits).add(event, signal, pollMilliseconds);
}

/** Resolves once the GPU has finished what is on the stream now. Pending host transfers do not count. */
export function awaitGpu(stream: StreamHandle, signal?: AbortSignal, copyBytes = 0): Promise<void> {
  const position = stream.end();
  const start = now();
  if (mayFinishInline(start)) {
    do {
      if (stream.query()) return Promise.resolve();
    } while (now() - start < SPIN_MS);
  }
  const event = stream.pending(position);
  return event ? awaitEvent(event, signal, copyBytes) : nextTurn();
}

/** Resolves once everything that is on the stream now has finished, host transfers included. */
export function awaitStream(stream: StreamHandle, signal: AbortSignal | undefined): Promise<void> {
  refuseInCapture("Waiting");
  signal?.throwIfAborted();
  const [gpu, transfers] = [awaitGpu(stream, signal), stream.transfers.over()];
  return transfers ? abortable(Promise.all([gpu, transfers]), signal) : gpu;
}

/** The blocking twin of `awaitStream`, for any number. */
export function synchronizeStreams(streams: readonly StreamHandle[]): void {
  refuseInCapture("Waiting");
  for (const stream of streams) {
    stream.transfers.finishNow();
    stream.synchronize();
  }
}

/** Resolves once the uses of an allocation that an access has to follow have finished. It may throw at once too. */
export function awaitAccesses(
  history: AccessHistory<StreamHandle>,
  writes: boolean,
  signal: AbortSignal | undefined,
): Promise<unknown> {
  const waits: (Promise<void> | undefined)[] = [(writes ? history.transfers?.at(-1) : history.lastWrite)?.over];
  try {
    for (const [stream, position] of history.conflicts(writes)) {
      const event = stream.pending(position);
      if (event) waits.push(awaitEvent(event, signal));
    }
  } catch (error) {
    Promise.allSettled(waits);
    throw error;
  }
  return signal ? abortable(Promise.all(waits), signal) : Promise.all(waits);
}

/** Blocks until every use of an allocation so far, by the host or the GPU, has finished. */
export function synchronizeAccesses(history: AccessHistory<StreamHandle>): void {
  history.finishTransfers(true);
  for (const [stream, position] of history.conflicts(true)) stream.pending(position)?.synchronize();
}
