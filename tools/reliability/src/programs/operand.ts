// The buffers of a random program, and what its model knows of them.
import type { DeviceBuffer, ManagedBuffer, PinnedBuffer, Stream } from "cuda-memory";

export type Buffer32 = DeviceBuffer<"u32"> | PinnedBuffer<"u32"> | ManagedBuffer<"u32">;

export type On = { stream?: Stream };

/** A buffer or a slice. Those of one allocation share their model's `ArrayBuffer`. An opened ticket has its own. */
export interface Operand {
  buffer: Buffer32;
  model: Uint32Array;
  owns: boolean;
  isVariable?: boolean;
}

/** The models of what some work writes and reads. */
export interface Access {
  target: Uint32Array;
  source?: Uint32Array | undefined;
}

export const among = <T>(list: T[], pick: number): T | undefined => list[pick % list.length];
export const takeFrom = <T>(list: T[], pick: number): T | undefined => list.splice(pick % list.length, 1)[0];

/** By the model's `ArrayBuffer`. */
export const sharedModels = new WeakSet<ArrayBufferLike>();
export const transferredModels = new WeakSet<ArrayBufferLike>();

/** The message with which the library must refuse that work, if it must. */
export function refusalOf(accesses: Access[]): RegExp | undefined {
  const models = accesses.flatMap(({ target, source }) => (source ? [target, source] : [target]));
  const reasons = [];
  if (accesses.some(({ target }) => sharedModels.has(target.buffer))) reasons.push("shared memory.* read-only");
  if (models.some(({ buffer }) => transferredModels.has(buffer))) reasons.push("moved away by transfer");
  return reasons.length > 0 ? new RegExp(reasons.join("|")) : undefined;
}
