import { WAITING } from "../device/errors.js";
import { withRelaxedCaptureMode } from "../ownership/capture-mode.js";
import type { DriverContext } from "../ownership/driver-context.js";
import type { NativeHandle } from "../ownership/native-handle.js";
import { StreamHandle } from "./stream-handle.js";

/** A stream that this package made, and will destroy. */
export class OwnedStream extends StreamHandle {
  readonly isOwned = true;
  /** The last position that a synchronizing call has covered. */
  #synchronized = 0;
  /** The last position that needs a synchronizing call. */
  #toSynchronize = 0;

  constructor(driver: DriverContext, native: NativeHandle = driver.createStream(0)) {
    super(driver, native.raw, native);
  }

  /** An exposed stream would need an event for each call of this, so there it is left to `trySynchronize`. */
  requireSynchronize(): void {
    if (!this.exposed) this.#toSynchronize = this.position;
  }

  trySynchronize(position: number): boolean {
    if (this.#synchronized >= position) return true;
    if (this.#toSynchronize < position) {
      // A position that is already completed would not be asked about again.
      const due = this.completed < position ? position : this.takePosition();
      this.#toSynchronize = due;
      if (this.exposed && !this.isCapturing()) withRelaxedCaptureMode(WAITING, () => this.eventAt(due));
    }
    return this.reached(this.#toSynchronize) || this.#synchronized >= position;
  }

  override noteSynchronized(position: number): void {
    if (position > this.#synchronized) this.#synchronized = position;
    super.noteSynchronized(position);
  }

  /** The call adds over a microsecond, so it is made only where it has an effect. */
  protected synchronizeIdle(): void {
    const isDue = this.#synchronized < this.#toSynchronize;
    if (this.exposed) {
      // Not cuStreamSynchronize, which would block if another thread had just queued more work.
      if (isDue) this.eventAt(this.#toSynchronize).synchronize();
      this.driver.flushOutput();
    } else if (isDue || this.driver.mayPrint) {
      this.synchronize();
    }
  }

  protected override free(): boolean {
    return this.tryClose(this.exposed ? this.takePosition() : this.position) && super.free();
  }
}
