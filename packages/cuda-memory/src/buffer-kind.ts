// Maps each kind of memory to its buffer class. The classes register themselves, to avoid an import cycle.
import type { DeviceMemory, ElementType, Memory, MemoryKind } from "cuda-safe";
import type { DeviceBuffer, PitchedBuffer } from "./device-buffer.js";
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

export const CLASS_NAMES = { device: "DeviceBuffer", pinned: "PinnedBuffer", managed: "ManagedBuffer" } as const;

const classes: Record<MemoryKind, unknown> = { device: undefined, pinned: undefined, managed: undefined };

/** @internal */
export function registerBufferClass(Class: BufferClass<MemoryKind>): void {
  classes[Class.kind] = Class;
}

/** @internal The shape of a `PitchedBuffer`. */
export type Rows = [width: number, height: number, pitch: number];

let PitchedClass: typeof PitchedBuffer;

/** @internal */
export function registerPitchedClass(Class: typeof PitchedBuffer): void {
  PitchedClass = Class;
}

/** @internal */
export function wrapRows<T extends ElementType>(memory: Memory, type: T, rows: Rows): DeviceBuffer<T> {
  return new PitchedClass(memory as DeviceMemory, type, ...rows);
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
