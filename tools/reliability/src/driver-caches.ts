// The driver keeps the device memory of the most streams (0.55 MiB each) and graphs (36 KiB each) that a context ever
// had at once, and uses it again. That would pass for a leak whenever a soak reaches a new peak.
import { type Context, DeviceBuffer, scope } from "cuda-memory";

/** More than a thread and its ended predecessors, whose releases wait for an idle moment, have at once. */
const STREAMS_PER_THREAD = 128;
const GRAPHS_PER_THREAD = 32;

/**
 * Makes more streams and graphs at once than `threads` threads of a soak do, and disposes them. What the driver keeps
 * is then the same every time, unless some were leaked: those come on top.
 */
export function fillDriverCaches(context: Context, threads: number): void {
  scope((own) => {
    const buffer = own(DeviceBuffer.alloc("u32", 2, { context }));
    for (let i = 0; i < threads * STREAMS_PER_THREAD; i++) buffer.fill(i, { stream: own(context.createStream()) });
    for (let i = 0; i < threads * GRAPHS_PER_THREAD; i++) {
      own(context.stream.capture(() => void buffer.fill(i).fill(0))).launch();
    }
    context.synchronize();
  });
}
