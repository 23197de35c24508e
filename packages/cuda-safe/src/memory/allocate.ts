import type { Context } from "../context.js";
import { refuseInCapture } from "../core/capture.js";
import type { MemoryKind } from "../core/statistics.js";
import { chooseLocalStream } from "../core/stream-choice.js";
import type { StreamHandle } from "../core/stream-handle.js";
import type { Stream } from "../stream.js";
import { checkInteger } from "../values/checks.js";
import { Allocation } from "./allocation.js";
import { acquireBlock } from "./blocks.js";
import { DeviceMemory } from "./device-memory.js";
import { PinnedMemory } from "./host-memory.js";
import { refuseIfViewsPileUp } from "./host-views.js";
import { ManagedMemory } from "./managed-memory.js";
import { refuseOversubscription } from "./oversubscription.js";
import type { PoolHandle } from "./pool-handle.js";

function checkRequest(doing: string, context: Context, bytes: number, stream: Stream | undefined): StreamHandle {
  checkInteger("The size in bytes", bytes);
  refuseInCapture("Allocating");
  return chooseLocalStream(doing, stream, context.held.stream);
}

function allocatePlain(context: Context, kind: MemoryKind, bytes: number, stream: StreamHandle): Allocation {
  const home = context.held;
  if (kind !== "device") refuseIfViewsPileUp();
  const block = bytes === 0 ? undefined : acquireBlock(home.driver, kind, bytes, "buffer");
  return new Allocation({ kind, address: block?.native.raw ?? 0n, bytes, home, stream, block, counted: true });
}

/** Here and below, a caller that passes `on` has checked the request and keeps that stream alive. */
export function allocateDevice(
  context: Context,
  bytes: number,
  stream: Stream | undefined,
  pool: PoolHandle | undefined,
  on = checkRequest("alloc", context, bytes, stream),
): DeviceMemory {
  const allocation =
    pool && bytes > 0 ? pool.allocate(context.held, on, bytes) : allocatePlain(context, "device", bytes, on);
  return new DeviceMemory(context, stream, allocation, context.held.deed("deviceMemory", bytes));
}

export function allocatePinned(
  context: Context,
  bytes: number,
  stream: Stream | undefined,
  on = checkRequest("allocPinned", context, bytes, stream),
): PinnedMemory {
  const allocation = allocatePlain(context, "pinned", bytes, on);
  return new PinnedMemory(context, stream, allocation, context.held.deed("pinnedMemory", bytes));
}

export function allocateManaged(
  context: Context,
  bytes: number,
  stream: Stream | undefined,
  oversubscribe: boolean,
  on = checkRequest("allocManaged", context, bytes, stream),
): ManagedMemory {
  if (!oversubscribe && bytes > 0) refuseOversubscription(context.held.driver, bytes);
  const allocation = allocatePlain(context, "managed", bytes, on);
  return new ManagedMemory(context, stream, allocation, context.held.deed("managedMemory", bytes));
}
