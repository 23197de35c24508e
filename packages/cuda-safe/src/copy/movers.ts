// The ways in which the host moves bytes, a step at a time.
import {
  CUresult,
  cuEventQuery,
  cuMemcpyDtoHAsync,
  cuMemcpyHtoDAsync,
  cuMemHostAlloc,
  cuStreamSynchronize,
} from "cuda-sys/driver";
import type { SliceKind } from "cuda-sys/host";
import type { DriverContext } from "../core/driver-context.js";
import { makeRoomForStaging } from "../core/reclaim.js";
import type { Mover } from "../core/transfer.js";
import { check, checkReady } from "../errors.js";
import type { Memory } from "../memory/memory.js";
import type { HostBytes } from "./host-bytes.js";

/** Node 20 has no `Uint8Array` above 4 GiB. */
const WINDOW_BYTES = 2 ** 30;

/**
 * The engine gives only a status. What needs memory in it is not the copy, but its staging.
 * Unless the copy has `retried`, a lack of that frees what can be freed and returns true, for the move to be repeated.
 */
export function checkMove(status: number, copy: { name: string }, doing: string, retried: boolean): boolean {
  if (status !== CUresult.CUDA_ERROR_OUT_OF_MEMORY) {
    check(status, copy, doing);
    return false;
  }
  if (retried) check(status, cuMemHostAlloc, `pin staging memory to ${doing}`);
  makeRoomForStaging();
  return true;
}

/** Between an ordinary array and memory of any kind, through the transfer engine. */
export class EngineMover implements Mover {
  readonly driver: DriverContext;
  readonly #kind: SliceKind;
  #done = 0;
  #retried = false;

  constructor(
    private readonly doing: string,
    private readonly direction: "upload" | "download" | "downloadFresh",
    private readonly memory: Memory,
    private readonly host: HostBytes,
    private readonly bytes: number,
  ) {
    this.driver = memory.held.driver;
    this.#kind = memory.kind !== "pinned" ? direction : direction === "upload" ? "writePinned" : "readPinned";
  }

  step(microseconds: number): "done" | "more" | "stalled" {
    const { engine } = this.driver;
    if (this.#done === this.bytes) {
      return checkReady(engine.settle(microseconds), cuEventQuery, "finish an upload") ? "done" : "stalled";
    }
    const window = this.host.window(this.doing, this.#done, Math.min(this.bytes - this.#done, WINDOW_BYTES));
    const address = this.#done === 0 ? this.memory.start : this.memory.start + BigInt(this.#done);
    const { status, bytes, settled } = engine.move(this.#kind, address, window, microseconds);
    const again =
      this.direction === "upload"
        ? checkMove(status, cuMemcpyHtoDAsync, "copy to the GPU", this.#retried)
        : checkMove(status, cuMemcpyDtoHAsync, "copy from the GPU", this.#retried);
    if (again) {
      this.#retried = true;
      return "more";
    }
    this.#done += bytes;
    if (settled && this.#done === this.bytes) return "done";
    return bytes > 0 ? "more" : "stalled";
  }

  drain(microseconds: number): boolean {
    return drainEngine(this.driver, microseconds);
  }
}

/** Returns whether the engine has nothing on the bus. A second failure means that the context is dead. */
export function drainEngine(driver: DriverContext, microseconds: number): boolean {
  for (let attempt = 0; attempt < 2; attempt++) {
    try {
      return checkReady(driver.engine.settle(microseconds), cuEventQuery, "finish a copy");
    } catch {}
  }
  return true;
}

/** The most that one step leaves to a driver call that blocks until the bytes have moved. */
export const BLOCKING_STEP_BYTES = 4 << 20;

/** Makes the driver copy in parts, each queued by one of `parts` on an idle stream and waited for. */
export function blockingMover(driver: DriverContext, parts: Iterator<(stream: bigint) => void>): Mover {
  let next = parts.next();
  return {
    driver,
    step() {
      if (next.done) return "done";
      const stream = driver.copyStream;
      driver.enter();
      next.value(stream);
      const status = cuStreamSynchronize(stream);
      // The array must be out of the driver's hands before JavaScript runs again.
      if (status !== 0) cuStreamSynchronize(stream);
      check(status, cuStreamSynchronize, "finish a copy");
      next = parts.next();
      return next.done ? "done" : "more";
    },
    drain: () => true,
  };
}
