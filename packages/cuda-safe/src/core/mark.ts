import { cuEventQuery, cuEventRecord, cuEventSynchronize, cuStreamWaitEvent } from "cuda-sys/driver";
import { check, checkReady } from "../errors.js";
import type { DriverContext } from "./driver-context.js";
import { Handle, orRelease } from "./handle.js";
import type { Native } from "./native.js";
import type { Timeline } from "./timeline.js";

export const WAITING = "wait for the GPU";

/** An event, and the position that it proves. */
export class Mark extends Handle {
  timeline?: Timeline;
  position = 0;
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
    // It returns at once. Unlike a query, it prints what kernels have printed and takes freed blocks back.
    this.synchronize();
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
    this.timeline?.noteSynchronized(this.position);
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
