import { cuEventQuery, cuEventRecord, cuEventSynchronize, cuStreamWaitEvent } from "cuda-sys/driver";
import { check, checkReady, WAITING } from "../device/errors.js";
import type { DriverContext } from "../ownership/driver-context.js";
import type { NativeHandle } from "../ownership/native-handle.js";
import { orRelease, RefCounted } from "../ownership/ref-counted.js";
import type { StreamHandle } from "./stream-handle.js";

/** A raw stream and its context. */
interface RawStream {
  readonly driver: DriverContext;
  readonly raw: bigint;
}

/** An event, and the position of a stream that has been passed once the event has. */
export class EventHandle extends RefCounted {
  stream: StreamHandle | undefined = undefined;
  position = 0;
  readonly raw: bigint;
  readonly #native?: NativeHandle;

  /** With a raw event in place of `timing`, that event is borrowed. */
  constructor(
    readonly driver: DriverContext,
    readonly timing: boolean | bigint,
  ) {
    const native = typeof timing === "bigint" ? undefined : driver.takeEvent(timing);
    super([driver]);
    this.#native = native;
    this.raw = native?.raw ?? (timing as bigint);
  }

  static record(driver: DriverContext, stream: bigint, timing: boolean): EventHandle {
    const event = new EventHandle(driver, timing);
    return orRelease(event, () => {
      driver.enter();
      check(cuEventRecord(event.raw, stream), cuEventRecord, "record an event");
      return event;
    });
  }

  at(stream: StreamHandle, position: number): this {
    this.stream = stream;
    this.position = position;
    return this;
  }

  get borrowed(): boolean {
    return this.#native === undefined;
  }

  /** Whether it has been passed, given the `status` of a query on this thread or another. */
  isPassed(status: number): boolean {
    if (!checkReady(status, cuEventQuery, WAITING)) return false;
    // It returns at once. See `requireSynchronize` for what it does that a query does not.
    this.synchronize();
    return true;
  }

  query(): boolean {
    if (this.#isKnownPassed()) return true;
    this.driver.enter();
    return this.isPassed(cuEventQuery(this.raw));
  }

  synchronize(): void {
    if (this.#isKnownPassed()) return;
    this.driver.enter();
    check(cuEventSynchronize(this.raw), cuEventSynchronize, WAITING);
    this.stream?.noteSynchronized(this.position);
  }

  makeStreamWait({ driver, raw }: RawStream): void {
    driver.enter();
    check(cuStreamWaitEvent(raw, this.raw, 0), cuStreamWaitEvent, "order two streams");
  }

  #isKnownPassed(): boolean {
    return this.stream !== undefined && this.stream.completed >= this.position;
  }

  protected free(): boolean {
    if (this.#native) this.driver.returnEvent(this.#native, this.timing === true);
    return true;
  }
}

/** Makes `stream` wait for all that is on `other` now. It keeps no event, since one from a capture cannot be queried. */
export function orderAfter(stream: RawStream, other: RawStream): void {
  const event = EventHandle.record(other.driver, other.raw, false);
  try {
    event.makeStreamWait(stream);
  } finally {
    event.release();
  }
}
