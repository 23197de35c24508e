// The ordering within a capture. Work from before the capture plays no part in it: each replay is ordered after that.

import { pauseReleases, resumeReleases } from "cuda-sys/host";
import type { Context } from "../context/context.js";
import { rethrowForCaller } from "../device/errors.js";
import { withRelaxedCaptureMode } from "../ownership/capture-mode.js";
import type { DriverContext } from "../ownership/driver-context.js";
import type { RefCounted } from "../ownership/ref-counted.js";
import { AccessHistory, type WorkQueue } from "./access-history.js";
import { EventHandle, orderAfter } from "./event-handle.js";
import { OwnedStream } from "./owned-stream.js";
import type { StreamHandle } from "./stream-handle.js";
import type { Access, TrackedHandle } from "./tracked-handle.js";

/** The capture that this thread is in. Its callback is synchronous, so there is at most one. */
export let capture: Capture | undefined;

export function isCapturing(): boolean {
  return capture !== undefined;
}

/** Whether the body of a `repeatWhile` or `runIf` is being recorded. */
export function isCapturingBody(): boolean {
  return capture !== undefined && capture.bodies.length > 0;
}

/** Throws inside a capture, where the driver would refuse `doing` and ruin the capture as well. */
export function refuseInCapture(doing: string): void {
  if (!capture) return;
  throw new TypeError(`${doing} cannot be done inside a capture, where no work runs. Do it before or after.`);
}

/** Runs `make`, which creates something at once and adds nothing to the graph, so that a capture survives it. */
export function outsideCapture<T>(doing: string, make: () => T): T {
  return capture ? withRelaxedCaptureMode(doing, make) : make();
}

/** For a function that returns a promise. In a capture it still throws, since that callback cannot await. */
export function rejectInsteadOfThrow<T>(start: () => Promise<T>): Promise<T> {
  try {
    return capture ? start() : start().catch(rethrowForCaller);
  } catch (error) {
    if (capture) throw error;
    return Promise.reject(error);
  }
}

/** What a promise-returning copy gives inside a capture, where it has only been recorded. */
export const RECORDED: Promise<void> = Promise.resolve();

/** One stream's part of a capture. */
class Branch implements WorkQueue {
  position = 0;
  /** Where the present segment began. Each segment follows all of the one before. */
  completed = 0;
  readonly #followed = new Map<Branch, number>();

  constructor(readonly stream: StreamHandle) {}

  follow(other: Branch, position: number): void {
    if (other.completed >= position || (this.#followed.get(other) ?? -1) >= position) return;
    orderAfter(this.stream, other.stream);
    this.#followed.set(other, other.position);
  }

  run<T>(work: (stream: bigint) => T): T {
    try {
      return work(this.stream.raw);
    } finally {
      this.position++;
    }
  }
}

/** What the body of a loop or a condition does, with the bodies inside it. */
export class BodyEffects {
  readonly written = new Set<TrackedHandle>();
  readonly allocated = new Set<TrackedHandle>();
  /** Reused memory from just before the body, which still holds its earlier owner's data unless the body runs. */
  readonly firstWritten = new Set<TrackedHandle>();
}

export class Capture {
  /** All that the captured work uses, and whether it writes to it. */
  readonly operands = new Map<TrackedHandle, boolean>();
  /** The operands that are the graph's own, and hold no result. */
  readonly state = new Set<TrackedHandle>();
  /** The bodies that are being recorded, the outermost first. */
  readonly bodies: BodyEffects[] = [];
  /** What has ruined the capture, even if its callback caught the error. */
  readonly failures: unknown[] = [];
  /** The number of the driver's present capture. A graph with loops or conditions takes several, one after another. */
  segment = 0;
  /** Reused memory that an earlier owner wrote to and the new one has not. The key is its history, which views share. */
  readonly #unwritten = new Map<object, TrackedHandle>();
  readonly #branches = new Map<StreamHandle, Branch>();
  readonly #histories = new Map<AccessHistory<StreamHandle>, AccessHistory<Branch>>();
  readonly #outside = new Map<DriverContext, StreamHandle>();
  readonly #held = new Set<RefCounted>();
  readonly #cleanups: (() => void)[] = [];
  #start?: EventHandle;

  constructor(
    readonly context: Context,
    readonly origin: StreamHandle,
  ) {
    this.#addBranch(origin);
  }

  checkIntact(): void {
    if (this.failures.length > 0) throw this.failures[0];
  }

  /** Call this each time that the origin has begun capturing. The other branches join it again. */
  startSegment(): void {
    this.segment++;
    this.#start = this.adopt(EventHandle.record(this.origin.driver, this.origin.raw, false));
    for (const branch of this.#branches.values()) {
      branch.completed = branch.position;
      if (branch.stream !== this.origin) this.#start.makeStreamWait(branch.stream);
    }
  }

  /** Runs `body` with this as the current capture. */
  run(body: () => void): void {
    this.checkIntact();
    capture = this;
    try {
      body();
    } finally {
      capture = undefined;
    }
    for (const handle of this.#unwritten.values()) if (handle.owners > 0) throw notWritten("outlives it");
  }

  /** The steps that make the origin wait for each other branch, as the driver requires before the capture ends. */
  joinSteps(): (() => void)[] {
    const [trunk, ...others] = this.#branches.values();
    return others.map((branch) => () => trunk.follow(branch, Infinity));
  }

  /** Keeps `object` alive until `close`. */
  hold<T extends RefCounted>(object: T): T {
    if (!this.#held.has(object)) this.#held.add(object.retain());
    return object;
  }

  onClose(cleanup: () => void): void {
    this.#cleanups.push(cleanup);
  }

  close(): void {
    for (const cleanup of this.#cleanups) cleanup();
    for (const object of this.#held) object.release();
  }

  /** A stream that is not captured, for work that has to run now. */
  streamOutside(driver: DriverContext): StreamHandle {
    if (!this.#outside.has(driver)) this.#outside.set(driver, this.adopt(new OwnedStream(driver)));
    return this.#outside.get(driver) as StreamHandle;
  }

  /** As `hold`, for a new object, whose reference it takes over. */
  adopt<T extends RefCounted>(object: T): T {
    this.#held.add(object);
    return object;
  }

  /** A stream joins the capture when it is first used in it, and depends only on the work that shares its operands. */
  branch(stream: StreamHandle): Branch {
    this.checkIntact();
    if (this.bodies.length > 0 && stream.driver !== this.origin.driver) {
      throw new TypeError(
        `The body of repeatWhile or runIf runs on device ${this.origin.driver.device.ordinal}, so it cannot use a ` +
          `stream of another context on device ${stream.driver.device.ordinal}.`,
      );
    }
    return this.#branches.get(stream) ?? this.#addBranch(stream);
  }

  #addBranch(stream: StreamHandle): Branch {
    // The release thread queries the context's streams, which would ruin the capture.
    pauseReleases(true, stream.driver.raw);
    this.onClose(resumeReleases);
    this.#start?.makeStreamWait(stream);
    const branch = new Branch(this.hold(stream));
    this.#branches.set(stream, branch);
    return branch;
  }

  /** Has the graph keep new memory, even if no work names it. */
  keep<H extends TrackedHandle>(handle: H, writes: boolean): H {
    this.operands.set(this.hold(handle), writes);
    return handle;
  }

  /** Retains memory that was disposed in this capture, for its next owner. */
  reuse<H extends TrackedHandle>(handle: H): H {
    if (this.#histories.get(handle.history)?.writes) this.#unwritten.set(handle.history, handle);
    return handle.retain();
  }

  isUnwritten(handle: TrackedHandle): boolean {
    return this.#unwritten.has(handle.history);
  }

  #noteWrite(handle: TrackedHandle): void {
    for (const { written } of this.bodies) written.add(handle);
    const unwritten = this.#unwritten.get(handle.history);
    if (!unwritten) return;
    this.#unwritten.delete(handle.history);
    this.bodies.find(({ allocated }) => !allocated.has(unwritten))?.firstWritten.add(unwritten);
  }

  /** Adds `accesses` to the operands, and gives each one's history within the capture. */
  track(accesses: readonly Access[]): AccessHistory<Branch>[] {
    for (const { handle, writes } of accesses) if (writes) this.#noteWrite(handle);
    if (accesses.some(({ handle }) => this.isUnwritten(handle))) throw notWritten("is read there");
    return accesses.map(({ handle, writes }) => {
      this.operands.set(this.hold(handle), writes || this.operands.get(handle) === true);
      handle.history.count(writes);
      if (!this.#histories.has(handle.history)) this.#histories.set(handle.history, new AccessHistory());
      return this.#histories.get(handle.history) as AccessHistory<Branch>;
    });
  }
}

function notWritten(what: string): TypeError {
  return new TypeError(
    `A buffer that was allocated inside a capture ${what} without being written there first. It reuses the memory of ` +
      "one that was disposed there, which each replay overwrites. Allocate it before the capture.",
  );
}
