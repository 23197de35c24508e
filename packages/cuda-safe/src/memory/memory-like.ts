import { isMemory, memoryOf, resolveBuffer, type StandsFor } from "../ordering/operands.js";
import { describe } from "../values/describe.js";
import type { ElementType } from "../values/element-type.js";
import type { Memory } from "./memory.js";

/** Memory, or a wrapper of it such as cuda-memory's buffers. Kernels check `type` against their parameter's. */
export interface MemoryLike {
  readonly [memoryOf]: Memory;
  readonly type?: ElementType;
}

/** What a call that needs memory takes. */
export type MemoryOperand = MemoryLike | StandsFor<MemoryLike>;

/** @internal The memory of a `MemoryLike`. */
export function wrappedMemory(value: unknown): Memory | undefined {
  const memory = typeof value === "object" && value !== null ? (value as MemoryLike)[memoryOf] : undefined;
  return memory?.[isMemory] === true ? memory : undefined;
}

/** @internal The memory of a `MemoryOperand`. */
export function findMemory(value: unknown): Memory | undefined {
  return wrappedMemory(value) ?? wrappedMemory(resolveBuffer(value));
}

/** @internal */
export function checkMemory(what: string, value: unknown): Memory {
  const memory = findMemory(value);
  if (memory) return memory;
  throw new TypeError(`${what} must be device, pinned or managed memory, but got ${describe(value)}.`);
}
