// The operations that move data between a buffer and the host. Without `on`, a small copy may take the fast path.
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";
import { isMainThread } from "node:worker_threads";
import { deflate, inflateSync } from "node:zlib";
import { PinnedBuffer } from "cuda-memory";
import { blendOnHost, compare, pattern } from "../kernels.js";
import { type On, type Operand, refusalOf } from "./operand.js";
import type { OperationNamed, Waiting } from "./operations.js";
import type { Pending } from "./pending.js";

export function write(
  { buffer, model }: Operand,
  { salt, waiting }: OperationNamed<"write">,
  on: On | undefined,
  pending: Pending,
): Promise<unknown> | undefined {
  const offset = !on || salt % 2 === 0 ? 0 : salt % (model.length + 1);
  const values = pattern(model.length - offset, salt);
  const options = on && { offset, ...on };
  const start = () => (waiting === "blocking" ? void buffer.writeSync(values, options) : buffer.write(values, options));
  if (pending.isRefused(refusalOf([{ target: model }]), start)) return undefined;
  model.set(values, offset);
  const written = start();
  // The array is the caller's again at once, unless it is large.
  if (values.byteLength <= 1 << 20) values.fill(0xdead);
  return written && pending.wait(waiting, written);
}

export function read(
  { buffer, model }: Operand,
  waiting: Waiting,
  on: On | undefined,
  pending: Pending,
): Promise<unknown> | undefined {
  const [expected, actual] = [model.slice(), new Uint32Array(on ? 0 : model.length)];
  const check = (values: Uint32Array) => compare(`${waiting} read`, values, expected);
  if (waiting !== "blocking")
    return pending.wait(waiting, (on ? buffer.toArray(on) : buffer.read(actual).then(() => actual)).then(check));
  if (!on) buffer.readSync(actual);
  return void check(on ? buffer.toArraySync(on) : actual);
}

export async function useView(
  operand: Operand,
  { salt, blocking, writes }: OperationNamed<"view">,
  pending: Pending,
): Promise<void> {
  const buffer = operand.buffer as PinnedBuffer<"u32">;
  if (pending.isRefused(refusalOf([{ target: operand.model }]), () => buffer[blocking ? "viewSync" : "view"]())) return;
  const view = blocking ? buffer.viewSync() : await buffer.view();
  compare("view", view, operand.model);
  if (writes) for (const values of [view, operand.model]) blendOnHost(values, undefined, salt);
}

/**
 * What a view holds by the time that zlib's thread reads it. Node aborts the process if a Worker is terminated while it
 * makes a zlib stream, so in a Worker a timer stands in.
 */
async function readLater(view: Uint32Array): Promise<Uint32Array> {
  if (!isMainThread) return setTimeout(1, view);
  const zipped = await promisify(deflate)(view, { level: 1 });
  return new Uint32Array(new Uint8Array(inflateSync(zipped)).buffer);
}

/** As a server does: one of Node's threads reads a view of a buffer that is disposed, while others are allocated. */
export async function giveViewToNode({ buffer, model }: Operand, pending: Pending): Promise<void> {
  const expected = model.slice();
  using pinned = await PinnedBuffer.from(buffer, { context: buffer.context });
  pending.add(readLater(await pinned.view()).then((values) => compare("disposed view", values, expected)));
}
