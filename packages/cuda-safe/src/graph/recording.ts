// Beginning and ending a capture.

import { CUstreamCaptureMode, cuGraphDestroy, cuStreamBeginCapture, cuStreamEndCapture } from "cuda-sys/driver";
import { PendingRelease } from "cuda-sys/host";
import type { Context } from "../context/context.js";
import { check } from "../device/errors.js";
import { Capture, RECORDED, refuseInCapture } from "../ordering/capture.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import type { Access } from "../ordering/tracked-handle.js";
import type { NativeHandle } from "../ownership/native-handle.js";
import { deferReleases } from "../ownership/ref-counted.js";
import { checkFunction } from "../values/checks.js";

/**
 * Records what `body` queues, and passes the graph and its operands to `use`. Both are released afterwards. If anything
 * fails, the streams are left usable.
 */
export function withRecording<T>(
  doing: string,
  context: Context,
  origin: StreamHandle,
  body: () => void,
  use: (graph: bigint, operands: Access[]) => T,
): T {
  checkFunction(`${doing}: the argument`, body);
  refuseInCapture("Another capture");
  const unfinished = new PendingRelease(cuStreamEndCapture, {
    context: origin.driver.raw,
    handle: origin.raw,
    style: "capture",
  });
  const current = new Capture(context, origin);
  let graph: NativeHandle | undefined;
  try {
    // Most of the calls that free something would invalidate the capture.
    graph = deferReleases(false, () => captureGraph(current, () => refusePromise(doing, body())));
    return use(
      graph.raw,
      Array.from(current.operands, ([handle, writes]) => ({ handle, writes })),
    );
  } finally {
    graph?.release.run();
    unfinished.cancel();
    current.close();
  }
}

function refusePromise(doing: string, result: unknown): void {
  if (!(result instanceof Promise) || result === RECORDED) return;
  result.catch(() => {});
  throw new TypeError(`${doing}: the callback must be synchronous, but it returned a promise.`);
}

function captureGraph(current: Capture, body: () => void): NativeHandle {
  const { driver, raw } = current.origin;
  driver.enter();
  const mode = CUstreamCaptureMode.CU_STREAM_CAPTURE_MODE_THREAD_LOCAL;
  check(cuStreamBeginCapture(raw, mode), cuStreamBeginCapture, "begin a capture");
  const failures: unknown[] = [];
  const attempt = <T>(step: () => T): T | undefined => {
    try {
      return step();
    } catch (error) {
      failures.push(error);
      return undefined;
    }
  };
  attempt(() => current.run(body));
  for (const step of current.joinSteps()) attempt(step);
  const end = () =>
    driver.acquire({
      call: cuStreamEndCapture,
      create: (slot) => cuStreamEndCapture(raw, slot),
      destroy: cuGraphDestroy,
      doing: "end a capture",
    });
  // A stream that is left capturing is lost for good, which is worth a second try.
  const graph = attempt(end) ?? attempt(end);
  if (graph && failures.length === 0) return graph;
  graph?.release.run();
  throw failures[0];
}
