// Every buffer is allocated here, whatever its kind.

import type { Context } from "../context/context.js";
import { capture, outsideCapture } from "../ordering/capture.js";
import { contextOrDefault } from "../ordering/context-handle.js";
import { chooseLocalStream } from "../ordering/stream-choice.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import type { MemoryKind } from "../ownership/statistics.js";
import { Stream } from "../stream/stream.js";
import { checkFlag, checkInteger, checkOptions } from "../values/checks.js";
import { describe } from "../values/describe.js";
import { Allocation } from "./allocation.js";
import { acquireBlock } from "./blocks.js";
import { CaptureMemory } from "./capture-memory.js";
import { defaultPoolIfAny } from "./default-pool.js";
import { DeviceMemory } from "./device-memory.js";
import { PinnedMemory } from "./host-memory.js";
import { refuseIfViewsPileUp } from "./host-views.js";
import { ManagedMemory } from "./managed-memory.js";
import { refuseOversubscription } from "./oversubscription.js";
import type { PoolHandle } from "./pool-handle.js";

export type MemoryOfKind<K extends MemoryKind> = {
  device: DeviceMemory;
  pinned: PinnedMemory;
  managed: ManagedMemory;
}[K];

export interface AllocateOptions {
  /** The default is the context of `stream` or of the stream being captured, or else `Context.default()`. */
  context?: Context | undefined;
  /** The default stream of the memory's copies and fills. */
  stream?: Stream | undefined;
  /** Device memory only. `false` gives memory that other processes can open. */
  pooled?: boolean;
  /** Managed memory only. Allows more managed memory than the device has free. */
  oversubscribe?: boolean;
}

const KINDS = {
  device: { Class: DeviceMemory, resource: "deviceMemory", options: ["stream", "pooled"] },
  pinned: { Class: PinnedMemory, resource: "pinnedMemory", options: ["stream"] },
  managed: { Class: ManagedMemory, resource: "managedMemory", options: ["stream", "oversubscribe"] },
};
const WITH_CONTEXT = new Map(Object.entries(KINDS).map(([kind, { options }]) => [kind, ["context", ...options]]));

/** @internal Where and how to allocate, checked. */
export interface Placement<K extends MemoryKind = MemoryKind> {
  kind: K;
  context: Context;
  /** The stream that the caller named, if any. */
  stream?: Stream | undefined;
  /** The memory's default stream: that one, or else the context's. */
  on: StreamHandle;
  /** A pool, or whether to use the context's default one. */
  pool: PoolHandle | boolean;
  oversubscribe?: boolean;
  /** Whether pooled memory must come from the driver. */
  noSpare?: boolean;
}

/** @internal Without a `context`, the options may name one. */
export function checkPlacement<K extends MemoryKind>(
  doing: string,
  kind: K,
  options: AllocateOptions | undefined,
  context?: Context,
): Placement<K> {
  const known = context ? KINDS[kind].options : WITH_CONTEXT.get(kind);
  if (!known) throw new TypeError(`${describe(kind)} is not a kind of memory. Use "device", "pinned" or "managed".`);
  const { context: named, stream, pooled, oversubscribe } = checkOptions(doing, options, known);
  context ??= contextOrDefault(doing, named ?? (stream instanceof Stream ? stream.context : undefined));
  const defaultStream = context.live(doing).stream;
  return {
    kind,
    context,
    stream,
    on: stream === undefined ? defaultStream : chooseLocalStream(doing, stream, defaultStream),
    pool: kind === "device" && (pooled === undefined || checkFlag(`${doing}: pooled`, pooled, true)),
    oversubscribe: oversubscribe !== undefined && checkFlag(`${doing}: oversubscribe`, oversubscribe, false),
  };
}

/** @internal It also works after the context or stream was disposed, if the caller has retained their handles. */
export function allocateAt<K extends MemoryKind>(placement: Placement<K>, bytes: number): MemoryOfKind<K> {
  const { kind, context, on, pool } = placement;
  checkInteger("The size in bytes", bytes);
  const allocation =
    capture && bytes > 0
      ? CaptureMemory.of(capture).allocate([kind, context, on, pool], bytes, (size) =>
          outsideCapture("allocate memory", () => createAllocation(placement, size)),
        )
      : createAllocation(placement, bytes);
  return ownerOf(placement, allocation, bytes);
}

/** @internal The first owner of `bytes` of an allocation. It takes over one reference. */
export function ownerOf<K extends MemoryKind>(
  { kind, context, stream }: Placement<K>,
  allocation: Allocation,
  bytes: number,
): MemoryOfKind<K> {
  allocation.requestedBytes = bytes;
  const { Class, resource } = KINDS[kind];
  const record = context.held.ownerRecord(resource, bytes);
  return new Class(context, stream, allocation.countAsLive(bytes), record, 0, bytes) as MemoryOfKind<K>;
}

/** @internal */
export function createAllocation(
  { kind, context, on, pool, oversubscribe, noSpare }: Placement,
  bytes: number,
): Allocation {
  const contextHandle = context.held;
  if (bytes === 0) return new Allocation({ kind, address: 0n, bytes, contextHandle, stream: on });
  const from = pool === true ? defaultPoolIfAny(contextHandle) : pool;
  if (from) return noSpare ? from.allocateNew(contextHandle, on, bytes) : from.allocate(contextHandle, on, bytes);
  if (kind === "managed" && !oversubscribe) refuseOversubscription(on.driver, bytes);
  if (kind !== "device") refuseIfViewsPileUp();
  const block = acquireBlock(on.driver, kind, bytes, "buffer");
  return new Allocation({ kind, address: block.native.raw, bytes, contextHandle, stream: on, block });
}

/** `context.alloc`, `allocPinned` or `allocManaged`, for code that serves all three kinds. */
export function allocate<K extends MemoryKind>(kind: K, bytes: number, options?: AllocateOptions): MemoryOfKind<K> {
  return allocateAt(checkPlacement("alloc", kind, options), bytes);
}

/** @internal Device memory for work on `stream`, which may be on another device than `context`. */
export function allocateScratch(context: Context, stream: StreamHandle, bytes: number): DeviceMemory {
  return allocateAt({ kind: "device", context, on: stream, pool: stream.driver === context.held.driver }, bytes);
}
