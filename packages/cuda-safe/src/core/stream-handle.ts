import { CUevent_flags, cuEventCreate, cuEventDestroy } from "cuda-sys/driver";
import type { DriverContext } from "./driver-context.js";
import { Handle } from "./handle.js";
import type { Native } from "./native.js";
import { Timeline } from "./timeline.js";

export class StreamHandle extends Handle {
  readonly timeline: Timeline;

  /**
   * `native` is the stream, or if that is borrowed, an event that follows our work on it. Native threads ask it
   * whether that work is over, and must not touch a stream that its owner may capture or destroy.
   */
  private constructor(
    readonly driver: DriverContext,
    readonly raw: bigint,
    readonly borrowed: boolean,
    private readonly native: Native,
  ) {
    super([driver]);
    this.timeline = new Timeline(driver, raw, borrowed ? native.release : undefined);
  }

  static adopt(driver: DriverContext, native: Native): StreamHandle {
    return new StreamHandle(driver, native.raw, false, native);
  }

  static borrow(driver: DriverContext, raw: bigint): StreamHandle {
    const event = driver.acquire({
      call: cuEventCreate,
      create: (slot) => cuEventCreate(slot, CUevent_flags.CU_EVENT_DISABLE_TIMING),
      destroy: cuEventDestroy,
      style: "event",
      doing: "borrow a stream",
    });
    return new StreamHandle(driver, raw, true, event);
  }

  /** The raw stream, for code that is not ours. */
  expose(): bigint {
    this.timeline.exposed = true;
    return this.raw;
  }

  /** For a borrowed stream, once an operation has its position. Buffers may outlive the wrapper and still use it. */
  coverIfClosed(): void {
    try {
      if (this.timeline.closed) this.timeline.coverLatest();
    } catch {
      // Whoever waits for that position tries again, and gets the error.
    }
  }

  /** Its owner may now destroy a borrowed stream, while releases that wait for its work still hold this handle. */
  override disowned(): void {
    if (this.borrowed) new Closing(this).release();
  }

  protected free(): boolean {
    if (!this.timeline.retire()) return false;
    this.native.release.run();
    return true;
  }
}

/** Closes a stream's timeline when a release would run, which is not inside a capture. */
class Closing extends Handle {
  constructor(private readonly stream: StreamHandle) {
    super([stream]);
  }

  protected free(): boolean {
    this.stream.timeline.close();
    return this.stream.timeline.closed;
  }
}
