import { type CUstream, cuStreamGetPriority } from "cuda-sys/driver";
import { check } from "../device/errors.js";
import { Graph } from "../graph/graph.js";
import { capture, refuseInCapture, rejectInsteadOfThrow } from "../ordering/capture.js";
import { type BorrowOptions, ContextResource, contextToBorrowIn } from "../ordering/context-handle.js";
import { merge, throwIfFailed } from "../ordering/dependencies.js";
import { EventHandle } from "../ordering/event-handle.js";
import { ForeignStream } from "../ordering/foreign-stream.js";
import { OperandList, type Operands } from "../ordering/operands.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { submit, submitRaw } from "../ordering/submit.js";
import { OwnerRecord } from "../ownership/owner-record.js";
import { checkFlag, checkFunction, checkOptions, checkRawHandle } from "../values/checks.js";
import { awaitUnlessFailed, pollStream } from "../waiting/failing-waits.js";
import { awaitStream, synchronizeStreams, type WaitOptions, waitSignal } from "../waiting/waiting.js";
import { CudaEvent, checkEvent } from "./event.js";

/** A queue of GPU work. Work on one stream runs in order; work on two is ordered where it shares a buffer. */
export class Stream extends ContextResource<StreamHandle> {
  /** Wraps a stream that someone else owns. It must outlive this wrapper and the buffers made with it. */
  static borrow(raw: CUstream, options?: BorrowOptions): Stream {
    const context = contextToBorrowIn("Stream.borrow", options);
    const handle = new ForeignStream(context.held.driver, checkRawHandle("Stream.borrow: the handle", raw));
    handle.addParent(context.held);
    return new Stream(context, handle, new OwnerRecord("stream"));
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
    const stream = this.live("done");
    refuseInCapture("Asking about a stream");
    const done = stream.transfers.isOver() && stream.query();
    throwIfFailed(stream.dependenciesOfWait());
    return done;
  }

  /** Resolves when the work that is queued now has finished, and rejects if that faults. */
  finished(options?: WaitOptions): Promise<void> {
    return rejectInsteadOfThrow(() => {
      const signal = waitSignal("finished", options);
      const stream = this.live("finished");
      return awaitUnlessFailed(stream.dependenciesOfWait(), signal, (signal) => awaitStream(stream, signal));
    });
  }

  /** The blocking twin of `finished`. */
  synchronize(): void {
    const stream = this.live("synchronize");
    pollStream(stream);
    synchronizeStreams([stream]);
  }

  /** Marks the present end of this stream's work. For timing, its copies with typed arrays are finished first. */
  record(options?: { timing?: boolean }): CudaEvent {
    const timing = checkFlag("record: timing", checkOptions("record", options, ["timing"]).timing, false);
    const stream = this.live("record");
    if (timing) refuseInCapture("Timing");
    if (timing) stream.transfers.finishNow();
    stream.endRun();
    capture?.branch(stream);
    const event = EventHandle.record(stream.driver, stream.raw, timing);
    // A position of its own, or an earlier event's passing would count as this one's.
    if (!capture) event.at(stream, stream.takePosition());
    return new CudaEvent(this.context, event, this.context.held.ownerRecord("event"), capture);
  }

  /** Makes later work on this stream wait for `event`. The host only finishes the copies with typed arrays before it. */
  waitFor(event: CudaEvent): void {
    const handle = checkEvent("waitFor", event).live("waitFor");
    if (event.capture ? !capture || event.capture.deref() !== capture : capture) {
      throw new TypeError(
        "waitFor: an event orders streams only within the capture it was recorded in, or outside all.",
      );
    }
    const stream = this.live("waitFor");
    event.finishTransfers();
    submit(stream, [], () => {
      // A segment of a capture already follows all of the earlier ones.
      if (event.segment === capture?.segment) handle.makeStreamWait(stream);
    });
    stream.dependencies = merge(stream.dependencies, event.dependencies);
  }

  /**
   * Runs raw calls that queue work on this stream, with its context current. That work is ordered, and keeps
   * its operands alive, as a launch's does. `queue` gets the raw stream, and its result is returned.
   */
  enqueue<T>(operands: Operands, queue: (stream: CUstream) => T): T {
    checkFunction("enqueue: the second argument", queue);
    const { reads, writes } = checkOptions("enqueue", operands, ["reads", "writes"]);
    const accesses = new OperandList("enqueue", reads, writes).accesses(this.held.driver);
    const stream = this.live("enqueue");
    return submitRaw([{ stream, accesses }], () => queue(stream.expose()));
  }

  /** Records the launches, fills and copies that `body` makes, without running them. This is the default stream there. */
  capture(body: () => void): Graph {
    return Graph.capture(this.context, this.live("capture"), body);
  }

  /** Does nothing for a context's default stream, which goes with its context. */
  override dispose(): void {
    if (this.ref.record) super.dispose();
  }

  /** @internal */
  override summary(): object {
    return { device: this.held.driver.device.ordinal };
  }
}
