import type { Context } from "../context.js";
import { contextOrDefault } from "../core/home.js";
import type { MemoryKind } from "../core/statistics.js";
import { Stream } from "../stream.js";
import { checkOptions } from "../values/checks.js";
import { describe } from "../values/describe.js";
import type { DeviceMemory } from "./device-memory.js";
import type { PinnedMemory } from "./host-memory.js";
import type { ManagedMemory } from "./managed-memory.js";

export type MemoryOfKind<K extends MemoryKind> = {
  device: DeviceMemory;
  pinned: PinnedMemory;
  managed: ManagedMemory;
}[K];

export interface AllocateOptions {
  /** The default is the stream's context, or else `Context.default()`. */
  context?: Context | undefined;
  /** The default stream of the memory's copies and fills. */
  stream?: Stream | undefined;
  /** Device memory only. `false` gives memory that other processes can open. */
  pooled?: boolean;
  /** Managed memory only. Allows more managed memory than the device has free. */
  oversubscribe?: boolean;
}

const OPTIONS = {
  device: ["context", "stream", "pooled"],
  pinned: ["context", "stream"],
  managed: ["context", "stream", "oversubscribe"],
};

/** `context.alloc`, `allocPinned` or `allocManaged`, for code that serves all three kinds. */
export function allocate<K extends MemoryKind>(kind: K, bytes: number, options?: AllocateOptions): MemoryOfKind<K> {
  if (!Object.hasOwn(OPTIONS, kind)) {
    throw new TypeError(`${describe(kind)} is not a kind of memory. Use "device", "pinned" or "managed".`);
  }
  const { context: named, stream, pooled, oversubscribe } = checkOptions("alloc", options, OPTIONS[kind]);
  const context = contextOrDefault(named ?? (stream instanceof Stream ? stream.context : undefined), "alloc");
  if (kind === "device") return context.alloc(bytes, options && { stream, pooled }) as MemoryOfKind<K>;
  if (kind === "pinned") return context.allocPinned(bytes, { stream }) as MemoryOfKind<K>;
  return context.allocManaged(bytes, { stream, oversubscribe }) as MemoryOfKind<K>;
}
