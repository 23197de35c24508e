import { memoryOf } from "../ordering/operands.js";
import { describe } from "../values/describe.js";
import type { ElementType } from "../values/element-type.js";
import type { Memory } from "./memory.js";

/** Memory, or a wrapper of it such as cuda-memory's buffers. Kernels check `type` against their parameter's. */
export interface MemoryLike {
  readonly [memoryOf]: Memory;
  readonly type?: ElementType;
}

/** @internal Only memory from this copy of the package has this key. Every launch checks it, and `instanceof` is slower. */
export const isMemory: unique symbol = Symbol("isMemory");

/** @internal */
export function findMemory(value: unknown): Memory | undefined {
  const memory = typeof value === "object" && value !== null ? (value as MemoryLike)[memoryOf] : undefined;
  return memory?.[isMemory] === true ? memory : undefined;
}

/** @internal */
export function checkMemory(what: string, value: unknown): Memory {
  const memory = findMemory(value);
  if (memory) return memory;
  throw new TypeError(`${what} must be device, pinned or managed memory, but got ${describe(value)}.`);
}
