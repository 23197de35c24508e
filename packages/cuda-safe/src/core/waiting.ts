// The waiting rule: spin for microseconds, then poll between turns of the event loop, then sleep on a thread.

import { abortable } from "./aborting.js";
import { refuseInCapture } from "./capture.js";
import { now, setImmediate } from "./clock.js";
import type { Mark } from "./mark.js";
import { MarkWaits } from "./mark-waits.js";
import type { Timeline } from "./timeline.js";
import type { Usage } from "./usage.js";

const SPIN_MS = 0.03;
const POLL_MS = 0.3;
/** A copy's end is foreseeable, so it is polled for: up to this long, at a slow bus's speed. */
const LONGEST_COPY_POLL_MS = 10;
const BUS_BYTES_PER_MS = 20e6;
const TURN_MS = 1;

let turnStart: number | undefined;

function endTurn(): void {
  turnStart = undefined;
}

/** How many turns' worth of time have passed since something first finished inside this turn of the event loop. */
export function turnsSpent(time: number): number {
  if (turnStart !== undefined) return (time - turnStart) / TURN_MS;
  turnStart = time;
  setImmediate(endTurn);
  return 0;
}

/**
 * Whether something may finish without leaving this turn of the event loop. A loop of awaits that all did
 * would keep timers and I/O out for ever.
 */
export function mayFinishInline(time: number): boolean {
  return turnsSpent(time) < 1;
}

/** Resolves in a turn of the event loop of its own, so the caller resumes with nothing else in between. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}

/** Resolves once `mark` is passed. An aborted wait rejects, and no longer keeps the process alive. */
export function awaitMark(mark: Mark, signal?: AbortSignal, copyBytes = 0): Promise<void> {
  const pollMilliseconds = POLL_MS + Math.min(copyBytes / BUS_BYTES_PER_MS, LONGEST_COPY_POLL_MS);
  return (mark.timeline?.waits ?? new MarkWaits()).add(mark, signal, pollMilliseconds);
}

/** Resolves once the GPU has finished what is on the stream now. Pending host transfers do not count. */
export function awaitGpu(timeline: Timeline, signal?: AbortSignal, copyBytes = 0): Promise<void> {
  const position = timeline.end();
  const start = now();
  if (mayFinishInline(start)) {
    do {
      if (timeline.query()) return Promise.resolve();
    } while (now() - start < SPIN_MS);
  }
  const mark = timeline.pending(position);
  return mark ? awaitMark(mark, signal, copyBytes) : nextTurn();
}

/** Resolves once everything that is on the stream now has finished, host transfers included. */
export function awaitStream(timeline: Timeline, signal: AbortSignal | undefined): Promise<void> {
  refuseInCapture("Waiting");
  signal?.throwIfAborted();
  const [gpu, transfers] = [awaitGpu(timeline, signal), timeline.transfers.over()];
  return transfers ? abortable(Promise.all([gpu, transfers]), signal) : gpu;
}

/** The blocking twin of `awaitStream`, for any number. */
export function synchronizeStreams(timelines: readonly Timeline[]): void {
  refuseInCapture("Waiting");
  for (const timeline of timelines) {
    timeline.transfers.finishNow();
    timeline.synchronize();
  }
}

/** Blocks until every use of an allocation so far, by the host or the GPU, has finished. */
export function synchronizeUses(usage: Usage<Timeline>): void {
  usage.finishTransfers(true);
  for (const [timeline, position] of usage.conflicts(true)) timeline.pending(position)?.synchronize();
}
