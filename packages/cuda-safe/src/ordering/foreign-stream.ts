import { cuEventRecord, cuEventSynchronize } from "cuda-sys/driver";
import { check, WAITING } from "../device/errors.js";
import type { DriverContext } from "../ownership/driver-context.js";
import { retryUntilDone } from "../ownership/ref-counted.js";
import { StreamHandle } from "./stream-handle.js";

/**
 * A stream that other code owns, and may capture on or destroy. So native threads never touch it: they ask `native`, an
 * event that is recorded again after each of our operations.
 */
export class ForeignStream extends StreamHandle {
  readonly isOwned = false;
  override exposed = true;

  constructor(driver: DriverContext, raw: bigint) {
    super(driver, raw, driver.createEvent(false, "event"));
  }

  /** The event follows the work however `work` ends: by an error, or with its Worker. */
  override run<T>(work: (stream: bigint) => T): T {
    return super.run((stream) => {
      let result: T;
      let status: number;
      this.native.release.beginWork(stream);
      try {
        result = work(stream);
      } finally {
        status = this.native.release.endWork();
      }
      check(status, cuEventRecord, "record an event on a borrowed stream");
      return result;
    });
  }

  /** Buffers may go on using a closed stream, which may be destroyed before anyone asks about that work. */
  override takePosition(): number {
    const position = super.takePosition();
    try {
      if (this.closed) this.#coverWithEvent(position);
    } catch {
      // Whoever waits for that position tries again, and gets the error.
    }
    return position;
  }

  #coverWithEvent(position: number): void {
    const previous = this.events.from(position - 1);
    // Captured work does not run, so it is over when the work before it is.
    if (!this.isCapturing()) this.eventAt(position);
    else if (this.completed >= position - 1) this.noteCompleted(position);
    else if (previous) previous.position = position;
  }

  /** Here every position completes through a synchronizing call: on its event, or in `synchronizeIdle`. */
  requireSynchronize(): void {}

  trySynchronize(position: number): boolean {
    return this.reached(position);
  }

  protected synchronizeIdle(): void {
    check(cuEventSynchronize(this.native.raw), cuEventSynchronize, WAITING);
  }

  /** Its owner may now destroy it, although releases that wait for its work still hold this object. */
  override disowned(): void {
    retryUntilDone(this, () => this.tryClose(this.position));
  }
}
