import type { DriverContext } from "./driver-context.js";
import { Handle } from "./handle.js";
import type { Native } from "./native.js";
import { Timeline } from "./timeline.js";

export class StreamHandle extends Handle {
  readonly timeline: Timeline;

  /** Without `native` the stream is borrowed. */
  constructor(
    readonly driver: DriverContext,
    readonly raw: bigint,
    private readonly native?: Native,
  ) {
    super([driver]);
    this.timeline = new Timeline(driver, raw);
  }

  static create(driver: DriverContext, priority: number): StreamHandle {
    const native = driver.createStream(priority);
    return new StreamHandle(driver, native.raw, native);
  }

  protected free(): boolean {
    if (!this.timeline.close()) return false;
    this.native?.release.run();
    return true;
  }
}
