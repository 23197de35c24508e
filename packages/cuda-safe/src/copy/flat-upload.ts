// Small uploads to a flat range of memory.
import { cuMemcpyHtoDAsync } from "cuda-sys/driver";
import { writeBytes } from "cuda-sys/host";
import { Mark } from "../core/mark.js";
import type { StreamHandle } from "../core/stream-handle.js";
import { isClear, submit } from "../core/submit.js";
import { writing } from "../core/tracked.js";
import { check } from "../errors.js";
import type { Memory } from "../memory/memory.js";
import { planBetweenBuffers } from "./between-buffers.js";
import { HostBytes } from "./host-bytes.js";
import { drainEngine, planMove } from "./movers.js";
import { type CopyPlan, copyUses } from "./plan.js";
import { planSmallUpload } from "./small-upload.js";

export function planFlatUpload(
  memory: Memory,
  bytes: Uint8Array,
  stream: StreamHandle,
  signal?: AbortSignal,
): CopyPlan {
  if (memory.kind === "pinned" && isClear(stream, [writing(memory.held)]) && stream.timeline.isIdle()) {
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
    submit(stream, copyUses(memory.held, source.held), (on) =>
      check(cuMemcpyHtoDAsync(memory.start, source.start, bytes.length, on), cuMemcpyHtoDAsync, "copy to the GPU"),
    );
    return { queuedOn: stream, bytes: bytes.length, signal };
  });
}

/** For a small upload that the engine has begun and not finished in time: its stream follows the engine's, and has the rest. */
export function planRestOfUpload(memory: Memory, bytes: Uint8Array, moved: number): CopyPlan {
  const { driver, stream } = memory.held;
  try {
    if (moved > 0) {
      const mark = Mark.record(driver, driver.engine.stream, false);
      try {
        submit(stream, [writing(memory.held)], (on) => mark.block(driver, on));
      } finally {
        mark.release();
      }
    }
  } catch (error) {
    drainEngine(driver, 0);
    throw error;
  }
  if (moved === bytes.length) return { queuedOn: stream, bytes: moved };
  return planFlatUpload(memory.slice(moved), bytes.subarray(moved), stream);
}
