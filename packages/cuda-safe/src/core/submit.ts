// How work reaches a stream.

import { cuEventRecord } from "cuda-sys/driver";
import {
  hasQueuedReleases,
  type PendingRelease,
  type PreparedLaunch,
  pauseReleases,
  resumeReleases,
} from "cuda-sys/host";
import { check } from "../errors.js";
import { capture } from "./capture.js";
import { freezeReleases } from "./handle.js";
import type { StreamHandle } from "./stream-handle.js";
import type { Timeline } from "./timeline.js";
import type { Use } from "./tracked.js";
import type { Line, Ordered } from "./usage.js";

/** The frees of the pools whose raw handles the caller has. Any raw work may add to them. */
export const exposedFrees = new Set<{ note(timeline: Timeline): void }>();

/** The stream whose `enqueue` callback is running. */
let enqueuing: StreamHandle | undefined;

/** Nothing is known of the raw work until the callback has returned, so nothing can be ordered with it before. */
export function refuseInEnqueue(doing: string): void {
  if (enqueuing) throw new TypeError(`${doing} cannot be done inside enqueue's callback. Do it before or after.`);
}

/** As `submit`, for a `queue` that is the caller's own code. What that disposes stays until it has returned. */
export function submitRaw<T>(stream: StreamHandle, uses: readonly Use[], queue: (stream: bigint) => T): T {
  const outer = enqueuing;
  const thaw = freezeReleases();
  try {
    return submit(stream, uses, () => {
      enqueuing = stream;
      return queue(stream.expose());
    });
  } finally {
    enqueuing = outer;
    if (capture) stream.driver.mayPrint = true;
    else for (const frees of exposedFrees) frees.note(stream.timeline);
    thaw();
  }
}

/**
 * Whether work on `stream` with these uses has nothing to be ordered after or refused for, so that a short way may take
 * it. Both short ways ask this, of the same uses that `submit` would get.
 */
export function isClear(stream: StreamHandle, uses: readonly Use[]): boolean {
  if (capture !== undefined || enqueuing !== undefined || stream.borrowed) return false;
  const line = stream.timeline;
  for (let i = 0; i < uses.length; i++) if (!uses[i].handle.usage.isClearFor(line, uses[i].writes)) return false;
  return true;
}

/** As `submit`, for a launch that has nothing to be ordered after. If it may have, this returns undefined instead. */
export function submitAtOnce(stream: StreamHandle, uses: readonly Use[], launch: PreparedLaunch): number | undefined {
  if (!isClear(stream, uses) || hasQueuedReleases()) return undefined;
  const line = stream.timeline;
  const status = launch.launch(stream.raw);
  line.position++;
  for (let i = 0; i < uses.length; i++) uses[i].handle.usage.note(line, uses[i].writes);
  return status;
}

/** Runs `queue`, and has `activity` follow its work however that ends: by an error, or with the Worker. */
function queueOnBorrowed<T>(activity: PendingRelease, stream: bigint, queue: (stream: bigint) => T): T {
  activity.beginWork(stream);
  let result: T;
  try {
    result = queue(stream);
  } catch (error) {
    activity.endWork();
    throw error;
  }
  check(activity.endWork(), cuEventRecord, "record an event on a borrowed stream");
  return result;
}

/** Orders `stream` after the work that conflicts with `uses`, and runs `queue` under its context. */
export function submit<T>(stream: StreamHandle, uses: readonly Use[], queue: (stream: bigint) => T): T {
  if (enqueuing !== undefined && enqueuing !== stream) refuseInEnqueue("Work on another stream");
  const line: Line = capture ? capture.branch(stream) : stream.timeline;
  const operands: readonly Ordered[] = capture ? capture.track(uses) : uses;
  for (let i = 0; i < operands.length; i++) operands[i].handle.usage.order(line, operands[i].writes);
  stream.driver.enter();
  const activity = capture ? undefined : stream.timeline.activity;
  const paused = pauseReleases();
  try {
    return activity ? queueOnBorrowed(activity, stream.raw, queue) : queue(stream.raw);
  } finally {
    if (paused) resumeReleases();
    // Also after a failure, since part of the work may have been queued.
    line.position++;
    for (let i = 0; i < operands.length; i++) operands[i].handle.usage.note(line, operands[i].writes);
    if (activity) stream.coverIfClosed();
  }
}
