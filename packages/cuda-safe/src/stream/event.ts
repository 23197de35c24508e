import { hasFunction } from "cuda-sys";
import { type CUevent, CUresult, cuEventElapsedTime, cuEventElapsedTime_v1 } from "cuda-sys/driver";
import type { Context } from "../context/context.js";
import { CudaError, check } from "../device/errors.js";
import { type Capture, refuseInCapture, rejectInsteadOfThrow } from "../ordering/capture.js";
import { type BorrowOptions, ContextResource, contextToBorrowIn } from "../ordering/context-handle.js";
import { type Dependencies, throwIfFailed } from "../ordering/dependencies.js";
import { EventHandle } from "../ordering/event-handle.js";
import { OwnerRecord } from "../ownership/owner-record.js";
import { abortable } from "../values/abort.js";
import { checkRawHandle } from "../values/checks.js";
import { describe } from "../values/describe.js";
import { awaitUnlessFailed, pollUnlessFailed } from "../waiting/failing-waits.js";
import { awaitEvent, type WaitOptions, waitSignal } from "../waiting/waiting.js";

/** A point in a stream's work, made by `stream.record()`. */
export class CudaEvent extends ContextResource<EventHandle> {
  /** The number of its stream's last host transfer before it. */
  readonly #lastTransfer: number;
  /** @internal The capture that it was recorded in, outside of which it means nothing. */
  readonly capture?: WeakRef<Capture>;
  /** @internal The segment of that capture. */
  readonly segment?: number;
  /** @internal Those of the work before it. */
  readonly dependencies: Dependencies;

  /** @internal */
  constructor(context: Context, event: EventHandle, record: OwnerRecord, capture?: Capture) {
    super(context, event, record);
    this.capture = capture && new WeakRef(capture);
    this.segment = capture?.segment;
    this.#lastTransfer = event.stream?.transfers.latest ?? 0;
    this.dependencies = event.stream?.dependenciesOfWait();
  }

  /** Wraps an event that someone else owns and will destroy. */
  static borrow(raw: CUevent, options?: BorrowOptions): CudaEvent {
    const context = contextToBorrowIn("CudaEvent.borrow", options);
    if (checkRawHandle("CudaEvent.borrow: the handle", raw) === 0n)
      throw new RangeError("CudaEvent.borrow: the handle is null.");
    return new CudaEvent(context, new EventHandle(context.held.driver, raw), new OwnerRecord("event"));
  }

  get handle(): CUevent {
    return this.live("handle").raw;
  }

  /** Whether the work before it has finished. */
  get done(): boolean {
    const event = this.#observable("done");
    const done = (event.stream?.transfers.isOver(this.#lastTransfer) ?? true) && event.query();
    throwIfFailed(this.dependencies);
    return done;
  }

  /** Resolves when the work before it has finished, and rejects if that faults. */
  finished(options?: WaitOptions): Promise<void> {
    return rejectInsteadOfThrow(() => {
      const signal = waitSignal("finished", options);
      const event = this.#observable("finished");
      signal?.throwIfAborted();
      return awaitUnlessFailed(this.dependencies, signal, (signal) =>
        abortable(Promise.all([awaitEvent(event, signal), event.stream?.transfers.over(this.#lastTransfer)]), signal),
      );
    });
  }

  /** The blocking twin of `finished`. */
  synchronize(): void {
    const event = this.#observable("synchronize");
    pollUnlessFailed(this.dependencies, () => event.query());
    this.finishTransfers();
    event.synchronize();
  }

  /** @internal */
  finishTransfers(): void {
    this.held.stream?.transfers.finishNow(this.#lastTransfer);
  }

  /** The GPU's time from `earlier` to this event. Both need `{ timing: true }` and must have finished. */
  millisecondsSince(earlier: CudaEvent): number {
    const start = checkEvent("millisecondsSince", earlier).#observable("millisecondsSince");
    const end = this.#observable("millisecondsSince");
    if (start.timing === false || end.timing === false) {
      throw new TypeError("millisecondsSince: both events must come from record({ timing: true }).");
    }
    if (start.driver !== end.driver) throw new TypeError("millisecondsSince: the events are on different devices.");
    const elapsed = hasFunction(cuEventElapsedTime) ? cuEventElapsedTime : cuEventElapsedTime_v1;
    const milliseconds = new Float32Array(1);
    end.driver.enter();
    const status = elapsed(milliseconds, start.raw, end.raw);
    if (status === CUresult.CUDA_ERROR_NOT_READY) {
      throw new CudaError(status, elapsed.name, "time two events", "Await finished() on both first.");
    }
    check(status, elapsed, "time two events");
    return milliseconds[0];
  }

  #observable(doing: string): EventHandle {
    const event = this.live(doing);
    refuseInCapture("Asking about an event");
    if (this.capture)
      throw new TypeError(`${doing}: this event was recorded in a capture, and only orders streams there.`);
    return event;
  }
}

/** @internal */
export function checkEvent(doing: string, value: unknown): CudaEvent {
  if (value instanceof CudaEvent) return value;
  throw new TypeError(`${doing}: expected a CudaEvent from stream.record(), but got ${describe(value)}.`);
}
