// What is known of a stream's progress. Each operation takes the next position. An event is recorded only when another
// stream or the host needs to know that a position has been passed.

import { CUresult, cuStreamIsCapturing, cuStreamQuery, cuStreamSynchronize } from "cuda-sys/driver";
import { check, checkReady, isSticky, WAITING } from "../device/errors.js";
import { LaunchLog } from "../device/launch-log.js";
import { withRelaxedCaptureMode } from "../ownership/capture-mode.js";
import { DriverContext, perContext } from "../ownership/driver-context.js";
import type { NativeHandle } from "../ownership/native-handle.js";
import { RefCounted } from "../ownership/ref-counted.js";
import type { WorkQueue } from "./access-history.js";
import { type Dependencies, type Peers, unfinishedOnStream } from "./dependencies.js";
import { EventHandle, orderAfter } from "./event-handle.js";
import { PositionQueue } from "./position-queue.js";
import { TransferLog } from "./transfer-log.js";

/** Beyond this many pending events, the oldest are polled before another is recorded. */
const MANY_EVENTS = 16;
const captureStatus = new Int32Array(1);

/** This thread's streams in a context. */
export const streamsOf = perContext(() => new Set<StreamHandle>());

export function allStreams(): StreamHandle[] {
  return DriverContext.all().flatMap((driver) => [...streamsOf(driver)]);
}

export abstract class StreamHandle extends RefCounted implements WorkQueue {
  abstract readonly isOwned: boolean;
  position = 0;
  completed = 0;
  /** The position of the latest raw calls, which may have freed pooled memory. */
  lastRawWork = 0;
  /** Whether other code has the raw stream. It may then queue work that takes no position, or begin a capture. */
  exposed = false;
  /** Set once it is disposed. From then on it is given no frees, and only events are asked about its work. */
  closed = false;
  /** Those of all its work. */
  dependencies: Dependencies = undefined;
  /** Set from an operation with peers until `endRun`. */
  openRun: Peers | undefined = undefined;
  readonly transfers = new TransferLog();
  readonly launches: LaunchLog = new LaunchLog(this);
  /** The recorded events that are not known to have been passed. */
  protected readonly events = new PositionQueue<EventHandle>();
  /** How far this stream has been made to wait for each other one. */
  private readonly followed = new WeakMap<StreamHandle, number>();
  /** The sticky error that ended its work, once that has been seen. */
  private fault: unknown = undefined;

  /** `native` is released with it. */
  constructor(
    readonly driver: DriverContext,
    readonly raw: bigint,
    protected readonly native: NativeHandle,
  ) {
    super([driver]);
    streamsOf(driver).add(this);
  }

  /**
   * The driver returns freed blocks to their pools, and flushes kernels' output, in a synchronizing call and not in a
   * query. After this, whoever finds the latest position passed makes such a call too.
   */
  abstract requireSynchronize(): void;

  /** Whether a synchronizing call has covered `position`. It makes one if that would not block. */
  abstract trySynchronize(position: number): boolean;

  /** Makes the synchronizing call that is due, if any, after a query has found the stream idle. */
  protected abstract synchronizeIdle(): void;

  /** Call this once for each operation, after queuing it. */
  takePosition(): number {
    return ++this.position;
  }

  /** Runs `work`, which queues one operation. It takes a position even if it throws, since part may be queued. */
  run<T>(work: (stream: bigint) => T): T {
    try {
      return work(this.raw);
    } finally {
      this.takePosition();
    }
  }

  /** A position after all that is on the stream now. Waiting for it asks the driver, and so finds a fault too. */
  end(): number {
    // Unless the stream is exposed, an event at the latest position serves any number of waits.
    const isNew = this.exposed || !(this.closed || this.events.last?.position === this.position);
    return isNew ? this.takePosition() : this.position;
  }

  /** Call this before queuing other work than the open run's, or asking the driver about the stream. */
  endRun(): void {
    const peers = this.openRun;
    this.openRun = undefined;
    peers?.link.endRun();
  }

  /** What a wait that begins now has to check when it is over. */
  dependenciesOfWait(): Dependencies {
    if (this.dependencies !== undefined) this.dependencies = unfinishedOnStream(this.dependencies);
    return this.dependencies;
  }

  /** The raw stream, for code that may keep it. */
  expose(): bigint {
    this.endRun();
    this.exposed = !this.closed;
    return this.raw;
  }

  /** Records that a synchronizing call has covered `position`. */
  noteSynchronized(position: number): void {
    this.noteCompleted(position);
  }

  protected noteCompleted(position: number): void {
    if (position <= this.completed) return;
    this.completed = position;
    while ((this.events.first?.position ?? Infinity) <= position) this.events.shift()?.release();
  }

  /** An event at or after `position`, which must not be completed yet. Retain it to keep it. */
  protected eventAt(position: number): EventHandle {
    if (this.fault) throw this.fault;
    const covering = this.events.from(position);
    if (covering) return covering;
    this.endRun();
    if (this.events.size >= MANY_EVENTS) this.poll();
    const event = EventHandle.record(this.driver, this.raw, false).at(this, this.position);
    this.events.add(event);
    return event;
  }

  follow(other: StreamHandle, position: number): void {
    if (other.completed >= position || (this.followed.get(other) ?? 0) >= position) return;
    this.endRun();
    if (other.isHiddenByCapture(position)) {
      // This stream joins that capture.
      orderAfter(this, other);
      this.expose();
      return;
    }
    const event = other.eventAt(position);
    event.makeStreamWait(this);
    this.followed.set(other, event.position);
  }

  /** Whether all work on the stream has finished. */
  query(): boolean {
    if (this.closed) return this.pending(this.position) === undefined;
    this.endRun();
    this.driver.enter();
    if (!checkReady(cuStreamQuery(this.raw), cuStreamQuery, WAITING)) return false;
    this.synchronizeIdle();
    this.noteCompleted(this.position);
    return true;
  }

  /** As `query`, but it asks the driver only if there can be work. */
  isIdle(): boolean {
    return (!this.exposed && this.completed >= this.position) || this.query();
  }

  /** Undefined if `position` has been passed. Otherwise an event to wait for, since the stream may never be idle. */
  pending(position: number): EventHandle | undefined {
    if (this.completed >= position) return undefined;
    if (this.fault) throw this.fault;
    if (!this.events.from(position)) return !this.closed && this.query() ? undefined : this.eventAt(position);
    this.poll();
    return this.completed >= position ? undefined : this.eventAt(position);
  }

  /** Whether the work up to `position` can no longer touch anything, because it has finished or faulted. */
  reached(position: number): boolean {
    if (this.completed >= position) return true;
    if (this.isHiddenByCapture(position)) return false;
    try {
      return withRelaxedCaptureMode(WAITING, () => this.pending(position)) === undefined;
    } catch (error) {
      if (!isSticky(error)) throw error;
      this.fault = error;
      return true;
    }
  }

  /** Blocks until the GPU has finished this stream's work. */
  synchronize(): void {
    if (this.closed) {
      this.pending(this.position)?.synchronize();
      return;
    }
    this.endRun();
    this.driver.enter();
    check(cuStreamSynchronize(this.raw), cuStreamSynchronize, WAITING);
    this.noteSynchronized(this.position);
  }

  /** Whether other code is capturing on the stream. An event or a free would join that, and a query would ruin it. */
  isInRawCapture(): boolean {
    return this.exposed && this.isCapturing();
  }

  /** Whether asking about `position`, or following it, needs a call that other code's capture forbids. */
  isHiddenByCapture(position: number): boolean {
    return this.completed < position && !this.events.from(position) && this.isInRawCapture();
  }

  protected isCapturing(): boolean {
    this.driver.enter();
    const status = cuStreamIsCapturing(this.raw, captureStatus);
    // The null stream gives this error while a blocking stream is capturing. Any other comes again from the next call.
    return status === 0 ? captureStatus[0] !== 0 : status === CUresult.CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  }

  /** Makes sure that an event covers `position`, and closes the stream. A raw capture may prevent that for now. */
  protected tryClose(position: number): boolean {
    if (this.closed) return true;
    if (this.isHiddenByCapture(position)) return false;
    this.reached(position);
    this.closed = true;
    this.exposed = false;
    return true;
  }

  /** Subclasses close it first. */
  protected free(): boolean {
    if (!this.reached(this.position)) return false;
    // After a fault, `completed` stays behind, so that those who still wait get the error.
    while (this.events.size > 0) this.events.shift()?.release();
    streamsOf(this.driver).delete(this);
    this.launches.close();
    this.native.release.run();
    return true;
  }

  private poll(): void {
    while (this.events.first?.query());
  }
}
