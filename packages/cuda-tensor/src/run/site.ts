// Where work runs.

import { Context, type DeviceMemory, DisposedError, Stream } from "cuda-memory";
import { defaultContext, describe, isCapturing } from "cuda-safe/extension";
import type { Place } from "../formula/node.js";

export interface PlaceOptions {
  /** The default is that of `stream`, of the formula's tensors or of the stream being captured, or else `Context.default()`. */
  context?: Context | undefined;
  /** The default is the stream being captured, or else that of the formula's first tensor, or else the context's. */
  stream?: Stream | undefined;
}

/** A place that can be used now. */
export interface Site {
  /** The place of the results. */
  readonly place: Place;
  /** For launches, where undefined means the stream being captured, or else the context's. */
  readonly stream: Stream | undefined;
}

export const placeIn = (context: Context, stream?: Stream): Place => ({
  context,
  device: context.device.ordinal,
  stream,
});

/** The place that a call's options name, if they name one. */
export function namedPlace(doing: string, { context, stream }: PlaceOptions): Place | undefined {
  if (context === undefined && stream === undefined) return undefined;
  if (context !== undefined && !(context instanceof Context))
    throw new TypeError(`${doing}: expected a Context, but got ${describe(context)}.`);
  if (stream !== undefined && !(stream instanceof Stream))
    throw new TypeError(`${doing}: stream must be a Stream, but got ${describe(stream)}.`);
  const disposed = [context, stream].find((resource) => resource?.disposed);
  if (disposed) throw new DisposedError(`${doing}: cannot use this ${describe(disposed)}, because it was disposed.`);
  const place = placeIn(context ?? (stream as Stream).context, stream);
  if (stream) checkDevice(doing, place.device, stream.context.device.ordinal, "the context is");
  return place;
}

function checkDevice(doing: string, own: number, named: number, subject: string): void {
  if (own !== named)
    throw new TypeError(`${doing}: ${subject} on device ${own}, but it was asked to run on device ${named}.`);
}

const standIns = new Map<number, Context>();

/** A tensor keeps working after its context is disposed, in another context on its device. */
function standInContext(device: number): Context {
  if (device === 0 || isCapturing()) return defaultContext();
  if (!standIns.has(device)) standIns.set(device, Context.open(device));
  return standIns.get(device) as Context;
}

/** `own` is the formula's place, and `named` is from `namedPlace`. */
export function chooseSite(doing: string, own: Place | undefined, named: Place | undefined): Site {
  if (own && named) checkDevice(doing, own.device, named.device, "the formula's tensors are");
  let place = named ?? own ?? placeIn(defaultContext());
  if (place.context.disposed || place.stream?.disposed) {
    const context = place.context.disposed ? standInContext(place.device) : place.context;
    place = placeIn(context, place.stream?.disposed ? undefined : place.stream);
  }
  return { place, stream: named || !isCapturing() ? place.stream : undefined };
}

export function allocateAt({ context, stream }: Place, bytes: number): DeviceMemory {
  return stream === undefined ? context.alloc(bytes) : context.alloc(bytes, { stream });
}
