import { describe } from "../values/describe.js";
import { capture } from "./capture.js";
import { contextOrDefault } from "./home.js";
import type { Resource } from "./resource.js";
import { StreamHandle } from "./stream-handle.js";

/** The stream that was named; else the one being captured; else `otherwise`. */
export function chooseStream(doing: string, named: unknown, otherwise: StreamHandle): StreamHandle {
  if (named === undefined) return capture ? capture.origin : otherwise;
  const claim = (named as Resource<StreamHandle> | null)?.claim;
  if (claim?.handle instanceof StreamHandle) return claim.live(doing);
  throw new TypeError(`${doing}: stream must be a Stream, but got ${describe(named)}.`);
}

/** As `chooseStream`, for work that has to run on the device of `otherwise`. */
export function chooseLocalStream(doing: string, named: unknown, otherwise: StreamHandle): StreamHandle {
  const stream = chooseStream(doing, named, otherwise);
  if (stream.driver === otherwise.driver) return stream;
  const [wanted, got] = [otherwise.driver.device.ordinal, stream.driver.device.ordinal];
  const where = wanted === got ? "belongs to another raw context" : `is on device ${got}`;
  throw new TypeError(`${doing}: this needs a stream on device ${wanted}, but the stream ${where}.`);
}

/** What a call that takes `{ stream }` or `{ context }` names: the stream, or else that context's own. */
export function namedStream(doing: string, { stream, context }: { stream?: unknown; context?: unknown }): unknown {
  if (context === undefined) return stream;
  const own = contextOrDefault(context, doing).stream;
  return stream !== undefined || capture ? stream : own;
}
