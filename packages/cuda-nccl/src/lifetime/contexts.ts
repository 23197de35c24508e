import { Context, Device } from "cuda-safe";
import { describe } from "cuda-safe/extension";

const contexts = new Map<number, Context>();

/** Like `Context.default()`, each lasts as long as the thread, since a job's buffers outlive any one group. */
export function lastingContext(ordinal: number): Context {
  if (ordinal === 0) return Context.default();
  if (contexts.get(ordinal)?.disposed !== false) contexts.set(ordinal, Context.open(ordinal));
  return contexts.get(ordinal) as Context;
}

export function checkRankContext(doing: string, context: unknown): Context {
  if (!(context instanceof Context))
    throw new TypeError(`${doing}: context must be a Context, but got ${describe(context)}.`);
  const { handle } = context;
  using primary = Context.open(context.device);
  if (handle === primary.handle) return context;
  throw new TypeError(`${doing}: NCCL works only in a device's primary context. Use Context.open().`);
}

export function contextsOfDevices(devices: unknown): Context[] {
  if (!Array.isArray(devices) || devices.length === 0)
    throw new TypeError(
      `forDevices: expected an array of devices, such as Device.all(), but got ${describe(devices)}.`,
    );
  const found = Array.from(devices, (device) => {
    if (device instanceof Context) return checkRankContext("forDevices", device);
    return lastingContext((device instanceof Device ? device : Device.get(device)).ordinal);
  });
  const ordinals = found.map(({ device }) => device.ordinal);
  const repeated = ordinals.find((ordinal, i) => ordinals.indexOf(ordinal) < i);
  if (repeated === undefined) return found;
  throw new RangeError(`forDevices: device ${repeated} is named twice, but each rank needs a GPU of its own.`);
}
