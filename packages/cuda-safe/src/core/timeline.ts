// What is known about a stream's progress. Each operation takes the next position. Events are recorded only
// when another stream or the host needs to know that a position was passed.
import { CUresult, cuStreamIsCapturing, cuStreamQuery, cuStreamSynchronize } from "cuda-sys/driver";
import type { PendingRelease } from "cuda-sys/host";
import { check, checkReady, isSticky } from "../errors.js";
import { besideCaptures } from "./capture-mode.js";
import type { DriverContext } from "./driver-context.js";
import { Mark, WAITING } from "./mark.js";
import { MarkWaits } from "./mark-waits.js";
import { PositionQueue } from "./position-queue.js";
import { TransferLog } from "./transfer-log.js";
import type { Line } from "./usage.js";

const MANY_MARKS = 16;
const captureStatus = new Int32Array(1);

/** The timelines of this thread's streams. */
export const timelines = new Set<Timeline>();

export class Timeline implements Line {
  position = 0;
  completed = 0;
  readonly transfers = new TransferLog();
  readonly waits = new MarkWaits();
  /** How far the last wait for its whole context reached. */
  awaited: { chain: object; position: number; transfers: number } | undefined = undefined;
  /** Its latest small uploads. */
  readonly uploads = new PositionQueue<{ position: number }>();
  readonly #marks = new PositionQueue<Mark>();
  readonly #followed = new WeakMap<Timeline, number>();
  /** Whether the stream may be gone at any time, so that only events are asked about its work. */
  closed = false;
  /** Whether the caller has the raw stream, and so may have queued work that took no position. */
  exposed: boolean;
  /** The sticky error that ended its work, once that has been seen. */
  #fault: unknown;
  /** The last position that a synchronizing call has covered. The driver tidies up in those, and not in a query. */
  #synchronized = 0;
  /** Until `#synchronized` is here, whatever finds a position passed also makes a synchronizing call for it. */
  #toSynchronize = 0;
  /** Whether the stream is someone else's, whose own work on it need not be waited for. */
  readonly borrowed: boolean;

  constructor(
    readonly driver: DriverContext,
    readonly raw: bigint,
    /** Only for a borrowed stream: the event by which native threads learn when our work on it is over. */
    readonly activity?: PendingRelease,
  ) {
    this.borrowed = activity !== undefined;
    this.exposed = this.borrowed;
    timelines.add(this);
  }

  /** A position that also covers raw work, which takes none of its own. */
  end(): number {
    // Without raw work, an event at the last position will do for any number of waits.
    const covered = !this.exposed && this.#marks.last?.position === this.position;
    return this.closed || covered ? this.position : ++this.position;
  }

  advance(position: number): void {
    if (position <= this.completed) return;
    this.completed = position;
    while ((this.#marks.first?.position ?? Infinity) <= position) this.#marks.shift()?.release();
  }

  noteSynchronized(position: number): void {
    if (position > this.#synchronized) this.#synchronized = position;
    this.advance(position);
  }

  /** `position`, which is not known to be passed, will count as completed only after a synchronizing call. */
  synchronizeOncePassed(position: number): void {
    this.#toSynchronize = position;
    // An event that is recorded later might land behind the work of whoever else has the stream.
    if (!this.exposed || this.isInRawCapture()) return;
    besideCaptures(WAITING, () => this.mark(position));
    // Behind a long kernel there would be one for each free. The newest does for the one before it.
    if (this.#marks.size > MANY_MARKS) this.#marks.removeSecondToLast().release();
  }

  /** Whether a synchronizing call has covered `position`. It makes one only where there is no work to wait for. */
  trySynchronize(position: number): boolean {
    if (this.#synchronized >= position) return true;
    if (this.#toSynchronize < position) {
      this.synchronizeOncePassed(this.completed < position ? position : ++this.position);
    }
    return this.reached(this.#toSynchronize) || this.#synchronized >= position;
  }

  /** An event at or after `position`, which has not been passed as far as is known. Retain it to keep it. */
  mark(position: number): Mark {
    if (this.#fault) throw this.#fault;
    const covering = this.#covering(position);
    if (covering) return covering;
    if (this.#marks.size >= MANY_MARKS) this.#poll();
    const mark = Mark.record(this.driver, this.raw, false);
    mark.timeline = this;
    mark.position = this.position;
    this.#marks.add(mark);
    return mark;
  }

  follow(other: Timeline, position: number): void {
    if (other.completed >= position || (this.#followed.get(other) ?? 0) >= position) return;
    if (other.isHiddenByCapture(position)) {
      this.#joinCapture(other);
      return;
    }
    const mark = other.mark(position);
    mark.block(this.driver, this.raw);
    this.#followed.set(other, mark.position);
  }

  /** For the operation just queued on a closed stream, which may be gone by the time that is asked about. */
  coverLatest(): void {
    const { position } = this;
    const previous = this.#covering(position - 1);
    // Captured work does not run, so it is over when the work before it is.
    if (!this.#isCapturing()) this.mark(position);
    else if (this.completed >= position - 1) this.advance(position);
    else if (previous) previous.position = position;
  }

  /** Whether all work on the stream has finished. */
  query(): boolean {
    if (this.closed) return this.pending(this.position) === undefined;
    this.driver.enter();
    if (!checkReady(cuStreamQuery(this.raw), cuStreamQuery, WAITING)) return false;
    // Only a synchronizing call takes freed blocks back and prints kernels' output. It adds over a microsecond, so it is
    // made only for those. On an exposed stream it might find new work from another thread, and block.
    const hasFrees = this.#synchronized < this.#toSynchronize;
    if (this.exposed) {
      if (hasFrees) this.mark(this.#toSynchronize).synchronize();
      this.driver.flushOutput();
    } else if (hasFrees || this.driver.mayPrint) {
      this.synchronize();
    }
    this.advance(this.position);
    return true;
  }

  /** As `query`, but it asks the driver only if there can be work. */
  isIdle(): boolean {
    return (!this.exposed && this.completed >= this.position) || this.query();
  }

  /** Undefined if `position` has been passed; otherwise an event that will tell, even if the stream never rests. */
  pending(position: number): Mark | undefined {
    if (this.completed >= position) return undefined;
    if (this.#fault) throw this.#fault;
    if (!this.#covering(position)) return !this.closed && this.query() ? undefined : this.mark(position);
    this.#poll();
    return this.completed >= position ? undefined : this.mark(position);
  }

  /** Whether work up to `position` can no longer touch anything, which is also so after a fault. */
  reached(position: number): boolean {
    if (this.completed >= position) return true;
    if (this.isHiddenByCapture(position)) return false;
    try {
      return besideCaptures(WAITING, () => this.pending(position)) === undefined;
    } catch (error) {
      if (!isSticky(error)) throw error;
      this.#fault = error;
      return true;
    }
  }

  /** Blocks until the GPU has finished this stream's work. */
  synchronize(): void {
    if (this.closed) {
      this.pending(this.position)?.synchronize();
      return;
    }
    this.driver.enter();
    check(cuStreamSynchronize(this.raw), cuStreamSynchronize, WAITING);
    this.noteSynchronized(this.position);
  }

  /**
   * Returns whether the work has finished. From now on the stream is left alone, unless it is given more work.
   * It stays open if a raw capture keeps that from being found out.
   */
  close(): boolean {
    const position = this.borrowed ? this.position : this.end();
    if (this.isHiddenByCapture(position)) return false;
    const finished = this.reached(position);
    this.closed = true;
    return finished;
  }

  /** Closes it for good if its work has finished, and returns whether it has. */
  retire(): boolean {
    if (!this.close()) return false;
    // After a fault nothing counts as completed: those who still wait must get the error.
    while (this.#marks.size > 0) this.#marks.shift()?.release();
    timelines.delete(this);
    return true;
  }

  /** Whether other code is capturing on the stream. An event or a free would join that, and a query would ruin it. */
  isInRawCapture(): boolean {
    return this.exposed && !this.closed && this.#isCapturing();
  }

  /** Whether asking about `position`, or following it, would take a call that a raw capture rules out. */
  isHiddenByCapture(position: number): boolean {
    return this.completed < position && !this.#covering(position) && this.isInRawCapture();
  }

  /** The event is not kept, since one that was recorded in a capture cannot be queried. */
  #joinCapture(other: Timeline): void {
    const mark = Mark.record(other.driver, other.raw, false);
    try {
      mark.block(this.driver, this.raw);
      this.exposed = true;
    } finally {
      mark.release();
    }
  }

  #isCapturing(): boolean {
    this.driver.enter();
    const status = cuStreamIsCapturing(this.raw, captureStatus);
    // The null stream's answer beside a blocking stream's capture. Other errors come again from the next call.
    return status === 0 ? captureStatus[0] !== 0 : status === CUresult.CUDA_ERROR_STREAM_CAPTURE_IMPLICIT;
  }

  #covering(position: number): Mark | undefined {
    return this.#marks.from(position);
  }

  #poll(): void {
    while (this.#marks.first?.query());
  }
}
