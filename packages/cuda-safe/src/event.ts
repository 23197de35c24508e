import { hasFunction } from "cuda-sys";
import { type CUevent, CUresult, cuEventElapsedTime, cuEventElapsedTime_v1 } from "cuda-sys/driver";
import type { Context } from "./context.js";
import { abortable } from "./core/aborting.js";
import { type Capture, promised, refuseInCapture } from "./core/capture.js";
import { borrowedDeed, contextOrDefault } from "./core/home.js";
import { Mark } from "./core/mark.js";
import { type Deed, Resource } from "./core/resource.js";
import { awaitMark } from "./core/waiting.js";
import { CudaError, check } from "./errors.js";
import { checkOptions, checkRawHandle, checkSignal } from "./values/checks.js";
import { describe } from "./values/describe.js";

export interface WaitOptions {
  /** Rejects the wait. The GPU's work goes on. */
  signal?: AbortSignal | undefined;
}

/** @internal */
export function waitSignal(doing: string, options: WaitOptions | undefined): AbortSignal | undefined {
  return options === undefined ? undefined : checkSignal(doing, checkOptions(doing, options, ["signal"]).signal);
}

/** A point in a stream's work, made by `stream.record()`. */
export class CudaEvent extends Resource<Mark> {
  readonly #context: Context;
  /** The number of its stream's last host transfer before it. */
  readonly #lastTransfer: number;
  /** @internal The capture that it was recorded in, outside of which it means nothing. */
  readonly capture?: WeakRef<Capture>;

  /** @internal */
  constructor(context: Context, mark: Mark, deed: Deed, capture?: Capture) {
    super(mark, deed);
    this.#context = context;
    this.capture = capture && new WeakRef(capture);
    this.#lastTransfer = mark.timeline?.transfers.latest ?? 0;
  }

  /** Wraps an event that someone else owns and will destroy. */
  static borrow(raw: CUevent, options?: { context?: Context | undefined }): CudaEvent {
    const context = contextOrDefault(
      checkOptions("CudaEvent.borrow", options, ["context"]).context,
      "CudaEvent.borrow",
    );
    if (checkRawHandle("CudaEvent.borrow: the handle", raw) === 0n)
      throw new RangeError("CudaEvent.borrow: the handle is null.");
    return new CudaEvent(context, new Mark(context.held.driver, raw), borrowedDeed("event"));
  }

  get context(): Context {
    return this.#context;
  }

  get handle(): CUevent {
    return this.live("handle").raw;
  }

  /** Whether the work before it has finished. */
  get done(): boolean {
    const mark = this.#observable("done");
    return (mark.timeline?.transfers.isOver(this.#lastTransfer) ?? true) && mark.query();
  }

  /** Resolves when the work before it has finished, and rejects if that faults. */
  finished(options?: WaitOptions): Promise<void> {
    return promised(() => {
      const signal = waitSignal("finished", options);
      const mark = this.#observable("finished");
      signal?.throwIfAborted();
      return abortable(
        Promise.all([awaitMark(mark, signal), mark.timeline?.transfers.over(this.#lastTransfer)]),
        signal,
      );
    });
  }

  /** The blocking twin of `finished`. */
  synchronize(): void {
    const mark = this.#observable("synchronize");
    this.finishTransfers();
    mark.synchronize();
  }

  /** @internal */
  finishTransfers(): void {
    this.held.timeline?.transfers.finishNow(this.#lastTransfer);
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

  #observable(doing: string): Mark {
    const mark = this.live(doing);
    refuseInCapture("Asking about an event");
    if (this.capture)
      throw new TypeError(`${doing}: this event was recorded in a capture, and only orders streams there.`);
    return mark;
  }
}

/** @internal */
export function checkEvent(doing: string, value: unknown): CudaEvent {
  if (value instanceof CudaEvent) return value;
  throw new TypeError(`${doing}: expected a CudaEvent from stream.record(), but got ${describe(value)}.`);
}
