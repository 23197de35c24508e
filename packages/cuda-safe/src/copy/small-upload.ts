// An upload of up to 1 MiB takes its bytes in the call, so that the caller may reuse the array at once. It is then a copy
// between buffers, queued in stream order, and later work on its target need not wait for JavaScript.

import { Memory } from "../memory/memory.js";
import { withStaged } from "../memory/staging.js";
import { PositionQueue } from "../ordering/position-queue.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import type { CudaArray } from "../texture/array.js";
import { HostBytes } from "../values/host-bytes.js";
import { planBetweenBuffers, withScratch } from "./between-buffers.js";
import { type CopyStep, holdForCopy } from "./plan.js";

/** A stream's queue in the driver has about 1000 places, and a call that finds it full blocks. */
const MOST_QUEUED = 512;

/** The positions of each stream's unfinished small uploads. */
const queuedOn = new WeakMap<StreamHandle, PositionQueue<{ position: number }>>();

function hasRoom(stream: StreamHandle): boolean {
  const uploads = queuedOn.get(stream) ?? new PositionQueue();
  queuedOn.set(stream, uploads);
  if (uploads.size >= MOST_QUEUED) stream.reached(uploads.first?.position as number);
  while ((uploads.first?.position ?? Infinity) <= stream.completed) uploads.shift();
  return uploads.size < MOST_QUEUED;
}

function canQueue({ held }: Memory | CudaArray, stream: StreamHandle): boolean {
  // Queuing behind a pending host transfer would mean finishing that one first.
  return stream.driver === held.driver && held.history.transfers === undefined && hasRoom(stream);
}

/** `planFrom` plans the copy to `target` from a source that holds `bytes`. */
export function planSmallUpload(
  target: Memory | CudaArray,
  stream: StreamHandle,
  bytes: Uint8Array,
  planFrom: (source: Memory | HostBytes) => CopyStep,
): CopyStep {
  if (!canQueue(target, stream)) return planFrom(HostBytes.find("copy", bytes.slice()) as HostBytes);
  holdForCopy(target.held);
  const plan = withStaged(target.context, stream, bytes, (staged) => {
    if (!(target instanceof Memory && target.kind === "pinned")) return planFrom(staged);
    // Between two host addresses the driver's copy would block. By way of device memory it is queued.
    return withScratch(target, bytes.length, stream, (scratch) => {
      planBetweenBuffers(scratch, staged, bytes.length, stream, undefined);
      return planFrom(scratch);
    });
  });
  queuedOn.get(stream)?.add({ position: stream.position });
  return plan;
}
