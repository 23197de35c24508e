import { type CUstream, cuStreamGetPriority } from "cuda-sys/driver";
import type { Context } from "./context.js";
import { capture, promised, refuseInCapture } from "./core/capture.js";
import { borrowedDeed, contextOrDefault } from "./core/home.js";
import { Mark } from "./core/mark.js";
import { type Deed, Resource } from "./core/resource.js";
import { StreamHandle } from "./core/stream-handle.js";
import { submit, submitRaw } from "./core/submit.js";
import { awaitStream, synchronizeStreams } from "./core/waiting.js";
import { check } from "./errors.js";
import { CudaEvent, checkEvent, type WaitOptions, waitSignal } from "./event.js";
import { Graph } from "./graph.js";
import { type Operands, operandUses } from "./operands.js";
import { checkFlag, checkFunction, checkOptions, checkRawHandle } from "./values/checks.js";

/** A queue of GPU work. Work on one stream runs in order; work on two is ordered where it shares a buffer. */
export class Stream extends Resource<StreamHandle> {
  readonly #context: Context;
  readonly #isDefault: boolean;

  /** @internal */
  constructor(context: Context, handle: StreamHandle, from: Deed | Context) {
    super(handle, from);
    this.#context = context;
    this.#isDefault = from === context;
  }

  /** Wraps a stream that someone else owns. It must outlive this wrapper and the buffers made with it. */
  static borrow(raw: CUstream, options?: { context?: Context | undefined }): Stream {
    const context = contextOrDefault(checkOptions("Stream.borrow", options, ["context"]).context, "Stream.borrow");
    const handle = StreamHandle.borrow(context.held.driver, checkRawHandle("Stream.borrow: the handle", raw));
    handle.addParent(context.held);
    return new Stream(context, handle, borrowedDeed("stream"));
  }

  get context(): Context {
    return this.#context;
  }

  get handle(): CUstream {
    return this.live("handle").expose();
  }

  /** A lower number is a higher priority. */
  get priority(): number {
    const { driver, raw } = this.live("priority");
    const priority = new Int32Array(1);
    driver.enter();
    check(cuStreamGetPriority(raw, priority), cuStreamGetPriority, "read a stream's priority");
    return priority[0];
  }

  /** Whether all of its work has finished. */
  get done(): boolean {
    const { timeline } = this.live("done");
    refuseInCapture("Asking about a stream");
    return timeline.transfers.isOver() && timeline.query();
  }

  /** Resolves when the work that is queued now has finished, and rejects if that faults. */
  finished(options?: WaitOptions): Promise<void> {
    return promised(() => {
      const signal = waitSignal("finished", options);
      return awaitStream(this.live("finished").timeline, signal);
    });
  }

  /** The blocking twin of `finished`. */
  synchronize(): void {
    synchronizeStreams([this.live("synchronize").timeline]);
  }

  /** Marks the present end of this stream's work. For timing, its copies with typed arrays are finished first. */
  record(options?: { timing?: boolean }): CudaEvent {
    const timing = checkFlag("record: timing", checkOptions("record", options, ["timing"]).timing, false);
    const stream = this.live("record");
    if (timing) refuseInCapture("Timing");
    if (timing) stream.timeline.transfers.finishNow();
    capture?.branch(stream);
    // A position of its own, or an earlier event's passing would count as this one's.
    const position = capture ? 0 : ++stream.timeline.position;
    const mark = Mark.record(stream.driver, stream.raw, timing);
    if (!capture) Object.assign(mark, { timeline: stream.timeline, position });
    return new CudaEvent(this.#context, mark, this.#context.held.deed("event"), capture);
  }

  /** Makes later work on this stream wait for `event`. The host only finishes the copies with typed arrays before it. */
  waitFor(event: CudaEvent): void {
    const mark = checkEvent("waitFor", event).live("waitFor");
    if (event.capture ? !capture || event.capture.deref() !== capture : capture) {
      throw new TypeError(
        "waitFor: an event orders streams only within the capture it was recorded in, or outside all.",
      );
    }
    const stream = this.live("waitFor");
    event.finishTransfers();
    submit(stream, [], (raw) => mark.block(stream.driver, raw));
  }

  /**
   * Runs raw calls that queue work on this stream, with its context current. That work is ordered, and keeps
   * its operands alive, as a launch's does. `queue` gets the raw stream, and its result is returned.
   */
  enqueue<T>(operands: Operands, queue: (stream: CUstream) => T): T {
    checkFunction("enqueue: the second argument", queue);
    const { reads, writes } = checkOptions("enqueue", operands, ["reads", "writes"]);
    const uses = operandUses("enqueue", reads, writes)(this.held.driver);
    const stream = this.live("enqueue");
    const result = submitRaw(stream, uses, queue);
    if (!(result instanceof Promise)) return result;
    result.catch(() => {});
    throw new TypeError("enqueue: the callback must be synchronous. What it queues after an await is not tracked.");
  }

  /** Records the launches, fills and copies that `body` makes, without running them. This is the default stream there. */
  capture(body: () => void): Graph {
    return Graph.capture(this.#context, this.live("capture"), body);
  }

  /** Does nothing for a context's default stream, which goes with its context. */
  override dispose(): void {
    if (!this.#isDefault) super.dispose();
  }

  /** @internal */
  override summary(): object {
    return { device: this.held.driver.device.ordinal };
  }
}
