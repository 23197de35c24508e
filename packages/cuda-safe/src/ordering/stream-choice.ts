// Which stream a call's work goes to.

import type { Resource } from "../ownership/resource.js";
import { describe } from "../values/describe.js";
import { capture } from "./capture.js";
import { checkContext } from "./context-handle.js";
import { StreamHandle } from "./stream-handle.js";

export function checkStream(doing: string, value: unknown): StreamHandle {
  const ref = (value as Resource<StreamHandle> | null | undefined)?.ref;
  if (ref?.handle instanceof StreamHandle) return ref.live(doing);
  throw new TypeError(`${doing}: stream must be a Stream, but got ${describe(value)}.`);
}

/** The stream that was named; else the one being captured; else `otherwise`. */
export function chooseStream(doing: string, named: unknown, otherwise: StreamHandle): StreamHandle {
  if (named !== undefined) return checkStream(doing, named);
  return capture ? capture.origin : otherwise;
}

/** As `chooseStream`, for work that has to run on the device of `otherwise`. */
export function chooseLocalStream(doing: string, named: unknown, otherwise: StreamHandle): StreamHandle {
  const stream = chooseStream(doing, named, otherwise);
  if (stream.driver === otherwise.driver) return stream;
  const [wanted, got] = [otherwise.driver.device.ordinal, stream.driver.device.ordinal];
  const where = wanted === got ? "belongs to another raw context" : `is on device ${got}`;
  throw new TypeError(`${doing}: this needs a stream on device ${wanted}, but the stream ${where}.`);
}

/** For a call that takes `{ stream }` or `{ context }`: the stream, or else that context's default one. */
export function namedStream(doing: string, { stream, context }: { stream?: unknown; context?: unknown }): unknown {
  if (context === undefined) return stream;
  const own = checkContext(doing, context).stream;
  return stream !== undefined || capture ? stream : own;
}
