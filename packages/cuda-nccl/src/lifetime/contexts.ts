import { Context, Device } from "cuda-safe";
import { describe, permanentContext } from "cuda-safe/extension";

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
    return permanentContext((device instanceof Device ? device : Device.get(device)).ordinal);
  });
  const ordinals = found.map(({ device }) => device.ordinal);
  const repeated = ordinals.find((ordinal, i) => ordinals.indexOf(ordinal) < i);
  if (repeated === undefined) return found;
  throw new RangeError(`forDevices: device ${repeated} is named twice, but each rank needs a GPU of its own.`);
}
