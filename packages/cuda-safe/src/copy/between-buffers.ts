// Copies in which the GPU can reach both sides.

import { cuMemcpyAsync, cuMemcpyPeerAsync } from "cuda-sys/driver";
import type { Context } from "../context/context.js";
import { check } from "../device/errors.js";
import { allocateScratch } from "../memory/allocate.js";
import { Allocation } from "../memory/allocation.js";
import type { DeviceMemory } from "../memory/device-memory.js";
import { BLOCKING_STEP_BYTES, blockingCopy } from "../memory/host-copies.js";
import type { Memory } from "../memory/memory.js";
import { capture } from "../ordering/capture.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { submit } from "../ordering/submit.js";
import type { TrackedHandle } from "../ordering/tracked-handle.js";
import { type CopyStep, copyAccesses, holdForCopy } from "./plan.js";

const SCRATCH_BYTES = 32 << 20;
const MOST_DIRECT_PARTS = 16;

/** The parts of `bytes`, as offset and length. Going backwards keeps a source that the target overlaps from above. */
function* parts(bytes: number, partBytes: number, backwards: boolean): Generator<[bigint, number]> {
  for (let done = 0; done < bytes; done += partBytes) {
    const length = Math.min(partBytes, bytes - done);
    yield [BigInt(backwards ? bytes - done - length : done), length];
  }
}

function queueCopy(target: bigint, source: bigint, bytes: number, stream: bigint): void {
  check(cuMemcpyAsync(target, source, bytes, stream), cuMemcpyAsync, "copy between buffers");
}

/** Runs `use` with device memory on the device of `stream`, which is freed after the work that `use` queues. */
export function withScratch<T>(
  beside: { context: Context; held: TrackedHandle },
  bytes: number,
  stream: StreamHandle,
  use: (scratch: DeviceMemory) => T,
): T {
  holdForCopy(beside.held);
  using scratch = allocateScratch(beside.context, stream, bytes);
  return use(scratch);
}

/** Whether a copy between these two, both on GPUs, needs the driver's peer call. That cannot be captured. */
export function needsPeerCopy(target: TrackedHandle, source: TrackedHandle, { driver }: StreamHandle): boolean {
  if (target.driver === source.driver) return false;
  if (!capture) return true;
  for (const side of [target, source]) {
    if (side instanceof Allocation && side.driver.device === driver.device) continue;
    try {
      side.checkUsable("copy", driver, side === target);
    } catch (cause) {
      const fix = side instanceof Allocation ? "Call enablePeerAccess() first, or copy" : "Copy";
      throw new TypeError(
        `A captured copy on device ${driver.device.ordinal} cannot reach another context's memory on device ` +
          `${side.driver.device.ordinal}. ${fix} outside the capture.`,
        { cause },
      );
    }
  }
  return false;
}

export function planBetweenBuffers(
  target: Memory,
  source: Memory,
  bytes: number,
  stream: StreamHandle,
  signal: AbortSignal | undefined,
): CopyStep {
  const accesses = copyAccesses(target.held, source.held);
  const [to, from] = [target.start, source.start];
  const distance = Number(to > from ? to - from : from - to);
  const backwards = to > from && distance < bytes;
  const direct = bytes / distance <= MOST_DIRECT_PARTS;

  if (distance === 0) {
    submit(stream, accesses, () => {});
  } else if (!direct) {
    withScratch(target, Math.min(bytes, SCRATCH_BYTES), stream, (scratch) => {
      submit(stream, [...accesses, { handle: scratch.held, writes: true }], (on) => {
        for (const [offset, length] of parts(bytes, scratch.byteLength, backwards)) {
          queueCopy(scratch.start, from + offset, length, on);
          queueCopy(to + offset, scratch.start, length, on);
        }
      });
    });
  } else if (target.kind === "pinned" && source.kind === "pinned" && !capture) {
    // Between two host addresses the driver's copy blocks until all of its stream's work is done.
    const steps = Array.from(
      parts(bytes, Math.min(distance, BLOCKING_STEP_BYTES), backwards),
      ([offset, length]) =>
        (on: bigint) =>
          queueCopy(to + offset, from + offset, length, on),
    );
    return { copy: blockingCopy(target.held.driver, steps.values()), stream, accesses, signal };
  } else if (target.kind === "device" && source.kind === "device" && needsPeerCopy(target.held, source.held, stream)) {
    submit(stream, accesses, (on) => {
      const status = cuMemcpyPeerAsync(to, target.held.driver.raw, from, source.held.driver.raw, bytes, on);
      check(status, cuMemcpyPeerAsync, "copy between devices");
    });
  } else {
    submit(stream, accesses, (on) => {
      for (const [offset, length] of parts(bytes, distance, backwards))
        queueCopy(to + offset, from + offset, length, on);
    });
  }
  return { queuedOn: stream, bytes, signal };
}
