// Small uploads to a flat range of memory.

import { cuMemcpyHtoDAsync } from "cuda-sys/driver";
import { writeBytes } from "cuda-sys/host";
import { check } from "../device/errors.js";
import { drainEngine, planMove } from "../memory/host-copies.js";
import type { Memory } from "../memory/memory.js";
import { orderAfter } from "../ordering/event-handle.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { requiresSlowPath, submit } from "../ordering/submit.js";
import { writing } from "../ordering/tracked-handle.js";
import { HostBytes } from "../values/host-bytes.js";
import { planBetweenBuffers } from "./between-buffers.js";
import { type CopyStep, copyAccesses } from "./plan.js";
import { planSmallUpload } from "./small-upload.js";

export function planFlatUpload(
  memory: Memory,
  bytes: Uint8Array,
  stream: StreamHandle,
  signal?: AbortSignal,
): CopyStep {
  if (memory.kind === "pinned" && !requiresSlowPath(stream, writing(memory.held)) && stream.isIdle()) {
    memory.held.history.count(true);
    writeBytes(memory.start, bytes);
    return { queuedOn: stream, bytes: 0, signal };
  }
  return planSmallUpload(memory, stream, bytes, (source) => {
    if (source instanceof HostBytes)
      return planMove(
        { doing: "copy", direction: "upload", memory, host: source, bytes: bytes.length },
        stream,
        signal,
      );
    if (memory.kind === "pinned") return planBetweenBuffers(memory, source, bytes.length, stream, signal);
    submit(stream, copyAccesses(memory.held, source.held), (on) =>
      check(cuMemcpyHtoDAsync(memory.start, source.start, bytes.length, on), cuMemcpyHtoDAsync, "copy to the GPU"),
    );
    return { queuedOn: stream, bytes: bytes.length, signal };
  });
}

/** For a small upload that the engine began but did not finish in time. Its stream waits for the engine, then copies the rest. */
export function planRestOfUpload(memory: Memory, bytes: Uint8Array, moved: number): CopyStep {
  const { driver, stream } = memory.held;
  try {
    const engine = { driver, raw: driver.engine.stream };
    if (moved > 0) submit(stream, [writing(memory.held)], () => orderAfter(stream, engine));
  } catch (error) {
    drainEngine(driver, 0);
    throw error;
  }
  if (moved === bytes.length) return { queuedOn: stream, bytes: moved };
  return planFlatUpload(memory.slice(moved), bytes.subarray(moved), stream);
}
