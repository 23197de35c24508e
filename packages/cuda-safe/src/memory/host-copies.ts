// The ways in which the host moves bytes, a step at a time.
import {
  CUresult,
  cuEventQuery,
  cuMemcpyDtoHAsync,
  cuMemcpyHtoDAsync,
  cuMemHostAlloc,
  cuStreamSynchronize,
} from "cuda-sys/driver";
import type { SliceResult } from "cuda-sys/host";
import { check, checkReady } from "../device/errors.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { reading, writing } from "../ordering/tracked-handle.js";
import type { DriverContext } from "../ownership/driver-context.js";
import type { HostBytes } from "../values/host-bytes.js";
import type { HostCopy, TransferPlan } from "../waiting/transfer.js";
import type { Memory } from "./memory.js";
import { makeRoomForStaging } from "./reclaim.js";

/** Node 20 has no `Uint8Array` above 4 GiB. */
const WINDOW_BYTES = 2 ** 30;

/**
 * Checks the engine's status. If its staging ran out of pinned memory and the copy has not `retried` yet, this frees
 * what it can and returns true, so that the caller repeats the step.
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

/** A copy between an ordinary array and memory of any kind. */
export interface Move {
  doing: string;
  direction: "upload" | "download" | "downloadFresh";
  memory: Memory;
  host: HostBytes;
  bytes: number;
  /** What came of the first step, if that has been made. */
  first?: SliceResult;
}

export function planMove(move: Move, stream: StreamHandle, signal?: AbortSignal): TransferPlan {
  const { held } = move.memory;
  const accesses = [move.direction === "upload" ? writing(held) : reading(held)];
  return { copy: new EngineCopy(move), stream, accesses, signal };
}

class EngineCopy implements HostCopy {
  readonly driver: DriverContext;
  readonly #move: Move;
  #first: SliceResult | undefined;
  #done = 0;
  #retried = false;

  constructor(move: Move) {
    this.driver = move.memory.held.driver;
    this.#move = move;
    this.#first = move.first;
  }

  step(microseconds: number): "done" | "more" | "stalled" {
    const { direction, bytes: total } = this.#move;
    if (this.#done === total) {
      return checkReady(this.driver.engine.settle(microseconds), cuEventQuery, "finish an upload") ? "done" : "stalled";
    }
    const { status, bytes, settled } = this.#first ?? this.#moveMore(microseconds);
    this.#first = undefined;
    const again =
      direction === "upload"
        ? checkMove(status, cuMemcpyHtoDAsync, "copy to the GPU", this.#retried)
        : checkMove(status, cuMemcpyDtoHAsync, "copy from the GPU", this.#retried);
    if (again) {
      this.#retried = true;
      return "more";
    }
    this.#done += bytes;
    if (settled && this.#done === total) return "done";
    return bytes > 0 ? "more" : "stalled";
  }

  #moveMore(microseconds: number): SliceResult {
    const { doing, direction, memory, host, bytes } = this.#move;
    const kind = memory.kind !== "pinned" ? direction : direction === "upload" ? "writePinned" : "readPinned";
    const window = host.window(doing, this.#done, Math.min(bytes - this.#done, WINDOW_BYTES));
    return this.driver.engine.move(kind, memory.start + BigInt(this.#done), window, microseconds);
  }

  drain(microseconds: number): boolean {
    return drainEngine(this.driver, microseconds);
  }
}

/** Returns whether the engine has no bytes in flight. A second failure means that the context is dead. */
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
export function blockingCopy(driver: DriverContext, parts: Iterator<(stream: bigint) => void>): HostCopy {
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
