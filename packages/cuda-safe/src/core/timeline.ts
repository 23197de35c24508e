// What is known about a stream's progress. Each operation takes the next position. Events are recorded only
// when another stream or the host needs to know that a position was passed.
import {
  cuEventQuery,
  cuEventRecord,
  cuEventSynchronize,
  cuStreamQuery,
  cuStreamSynchronize,
  cuStreamWaitEvent,
} from "cuda-sys/driver";
import { check, checkReady, isSticky } from "../errors.js";
import type { DriverContext } from "./driver-context.js";
import { Handle, orRelease } from "./handle.js";
import type { Native } from "./native.js";
import type { Line, PendingTransfer } from "./usage.js";

const WAITING = "wait for the GPU";

/** An event, and the position that it proves. */
export class Mark extends Handle {
  timeline?: Timeline;
  position = 0;
  /** See `Timeline.fence`. */
  isFence = false;
  readonly raw: bigint;
  readonly #event?: Native;

  /** With a raw event in place of `timing`, that event is borrowed. */
  constructor(
    readonly driver: DriverContext,
    readonly timing: boolean | bigint,
  ) {
    const event = typeof timing === "bigint" ? undefined : driver.takeEvent(timing);
    super([driver]);
    this.#event = event;
    this.raw = event?.raw ?? (timing as bigint);
  }

  static record(driver: DriverContext, stream: bigint, timing: boolean): Mark {
    const mark = new Mark(driver, timing);
    return orRelease(mark, () => {
      driver.enter();
      check(cuEventRecord(mark.raw, stream), cuEventRecord, "record an event");
      return mark;
    });
  }

  get borrowed(): boolean {
    return this.#event === undefined;
  }

  /** Takes in what a query of the event answered, on this thread or another. */
  observe(status: number): boolean {
    if (!checkReady(status, cuEventQuery, WAITING)) return false;
    this.timeline?.advance(this.position);
    return true;
  }

  query(): boolean {
    if (this.#known()) return true;
    this.driver.enter();
    return this.observe(cuEventQuery(this.raw));
  }

  synchronize(): void {
    if (this.#known()) return;
    this.driver.enter();
    check(cuEventSynchronize(this.raw), cuEventSynchronize, WAITING);
    this.timeline?.advance(this.position);
  }

  /** Makes `stream` wait for this event. */
  block(driver: DriverContext, stream: bigint): void {
    driver.enter();
    check(cuStreamWaitEvent(stream, this.raw, 0), cuStreamWaitEvent, "order two streams");
  }

  #known(): boolean {
    return this.timeline !== undefined && this.timeline.completed >= this.position;
  }

  protected free(): boolean {
    if (this.#event) this.driver.returnEvent(this.#event, this.timing === true);
    return true;
  }
}

/** The timelines of this thread's streams. */
export const timelines = new Set<Timeline>();

export class Timeline implements Line {
  position = 0;
  completed = 0;
  readonly transfers = new Set<PendingTransfer>();
  readonly #marks: Mark[] = [];
  readonly #followed = new WeakMap<Timeline, number>();
  /** Whether the stream may be gone at any time, so that only events are asked about its work. */
  closed = false;
  /** Whether the caller has the raw stream, and so may have queued work that took no position. */
  exposed: boolean;
  /** The sticky error that ended its work, once that has been seen. */
  #fault: unknown;
  /** Whether the stream is someone else's, whose own work on it need not be waited for. */
  readonly borrowed: boolean;

  constructor(
    readonly driver: DriverContext,
    readonly raw: bigint,
    /** Only for a borrowed stream: the event by which native threads learn when our work on it is over. */
    private readonly activity?: bigint,
  ) {
    this.borrowed = activity !== undefined;
    this.exposed = this.borrowed;
    timelines.add(this);
  }

  /** For a borrowed stream, after each operation. */
  markActivity(): void {
    if (this.activity === undefined) return;
    this.driver.enter();
    check(cuEventRecord(this.activity, this.raw), cuEventRecord, "record an event on a borrowed stream");
  }

  /** A position that also covers raw work, which takes none of its own. */
  end(): number {
    return this.closed ? this.position : ++this.position;
  }

  advance(position: number): void {
    if (position <= this.completed) return;
    const marks = this.#marks;
    while (marks.length > 0 && marks[0].position <= position) {
      if (marks[0].isFence) check(cuEventSynchronize(marks[0].raw), cuEventSynchronize, WAITING);
      marks.shift()?.release();
    }
    this.completed = position;
  }

  /**
   * A position behind all work so far. Once it has been passed, and before it counts as completed, its event is
   * synchronized: that returns at once, but makes the driver tidy up as no query does.
   */
  fence(): number {
    if (this.closed && this.borrowed) return this.position;
    this.mark(++this.position).isFence = true;
    return this.position;
  }

  /** An event at or after `position`, which has not been passed as far as is known. Retain it to keep it. */
  mark(position: number): Mark {
    if (this.#fault) throw this.#fault;
    const covering = this.#covering(position);
    if (covering) return covering;
    if (this.#marks.length >= 16) this.#poll();
    const mark = Mark.record(this.driver, this.raw, false);
    mark.timeline = this;
    mark.position = this.position;
    this.#marks.push(mark);
    return mark;
  }

  follow(other: Timeline, position: number): void {
    if (other.completed >= position || (this.#followed.get(other) ?? 0) >= position) return;
    const mark = other.mark(position);
    mark.block(this.driver, this.raw);
    this.#followed.set(other, mark.position);
  }

  /** Whether all work on the stream has finished. */
  query(): boolean {
    if (this.closed) return this.pending(this.position) === undefined;
    this.driver.enter();
    if (!checkReady(cuStreamQuery(this.raw), cuStreamQuery, WAITING)) return false;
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
    try {
      return this.pending(position) === undefined;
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
    this.advance(this.position);
  }

  /** Returns whether the work has finished. From now on the stream is left alone, unless it is given more work. */
  close(): boolean {
    const finished = this.reached(this.borrowed ? this.position : this.end());
    this.closed = true;
    return finished;
  }

  /** Closes it for good if its work has finished, and returns whether it has. */
  retire(): boolean {
    if (!this.close()) return false;
    // After a fault nothing counts as completed: those who still wait must get the error.
    for (const mark of this.#marks.splice(0)) mark.release();
    timelines.delete(this);
    return true;
  }

  #covering(position: number): Mark | undefined {
    const marks = this.#marks;
    let index = marks.length;
    while (index > 0 && marks[index - 1].position >= position) index--;
    return marks[index];
  }

  #poll(): void {
    while (this.#marks.length > 0 && this.#marks[0].query());
  }
}
