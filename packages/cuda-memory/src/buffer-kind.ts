// Maps each kind of memory to its buffer class. The classes register themselves, to avoid an import cycle.
import type { ElementType, Memory, MemoryKind } from "cuda-safe";
import type { DeviceBuffer } from "./device-buffer.js";
import type { ManagedBuffer, PinnedBuffer } from "./host-buffer.js";

export type BufferOfKind<K extends MemoryKind, T extends ElementType> = {
  device: DeviceBuffer<T>;
  pinned: PinnedBuffer<T>;
  managed: ManagedBuffer<T>;
}[K];

/** `DeviceBuffer`, `PinnedBuffer` or `ManagedBuffer` itself. */
export interface BufferClass<K extends MemoryKind> {
  readonly kind: K;
}

type KindOption = { device: "pooled"; pinned: never; managed: "oversubscribe" };

/** `options`, without those that belong to the other kinds of buffer. */
export type OptionsFor<K extends MemoryKind, Options> = Omit<Options, Exclude<KindOption[MemoryKind], KindOption[K]>>;

/** @internal */
export const CLASS_NAMES = { device: "DeviceBuffer", pinned: "PinnedBuffer", managed: "ManagedBuffer" };

const classes: Record<MemoryKind, unknown> = { device: undefined, pinned: undefined, managed: undefined };

/** @internal */
export function registerBufferClass(Class: BufferClass<MemoryKind>): void {
  classes[Class.kind] = Class;
}

/** @internal */
export function wrap<K extends MemoryKind, T extends ElementType>(
  kind: K,
  memory: Memory,
  type: T,
): BufferOfKind<K, T> {
  const Class = classes[kind] as new (memory: Memory, type: T) => BufferOfKind<K, T>;
  return new Class(memory, type);
}
