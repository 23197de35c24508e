// Answers each parcel with one that is computed from it, and lets go of its own buffers with that work still queued.
import { type MessagePort, parentPort } from "node:worker_threads";
import { Context, DeviceBuffer } from "cuda-memory";
import { blendOnHost, LINGER_CYCLES, loadKernels } from "../kernels.js";
import { makeParcel, openParcel, type Parcel } from "./parcel.js";

const port = parentPort as MessagePort;
const context = Context.open(0);
const kernels = await loadKernels(context);
const SHAPE = { grid: 1, block: 64 };

async function answer(parcel: Parcel): Promise<Parcel> {
  const { model, shared } = parcel;
  // It depends on the parcel alone, so that a program does the same when it runs again.
  const salt = (model[0] ?? 0) >>> 4;
  using received = openParcel(parcel, { context });
  if (salt % 2 === 0) {
    using result = DeviceBuffer.alloc("u32", model.length, { context });
    const expected = new Uint32Array(model.length);
    kernels.kernel("blend").launch(SHAPE, result, received, model.length, salt, LINGER_CYCLES);
    blendOnHost(expected, model, salt);
    return makeParcel(result, expected, salt % 4 === 0);
  }
  if (!shared) {
    kernels.kernel("scramble").launch(SHAPE, received, model.length, salt, LINGER_CYCLES);
    blendOnHost(model, undefined, salt);
  }
  return makeParcel(received, model, shared);
}

port.on("message", async ([id, parcel]: [number, Parcel]) =>
  port.postMessage([id, await answer(parcel).catch((error) => new Error(`In the Worker: ${error}`))]),
);
port.postMessage("ready");
