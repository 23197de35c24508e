// The two sides of a copy, which must agree in type.
import { type ElementType, type MemoryLike, memoryOf } from "cuda-safe";
import { describe } from "cuda-safe/layer";
import { arrayNames, type HostArray, holds, typeOfArray } from "./host-array.js";

/** A `DeviceBuffer`, `PinnedBuffer` or `ManagedBuffer`, as a copy sees it. */
export interface BufferOf<T extends ElementType = ElementType> extends MemoryLike {
  readonly type: T;
  readonly length: number;
}

export type CopyOperand<T extends ElementType = ElementType> = BufferOf<T> | HostArray<T>;

export function isBuffer(value: unknown): value is BufferOf {
  return typeof value === "object" && value !== null && memoryOf in value && "type" in value;
}

export interface Typed {
  type: ElementType;
  /** An ordinary array, whose `u16` may stand for the bits of a 16-bit float. */
  ordinary: boolean;
  value: unknown;
}

export function typed(doing: string, role: string, value: unknown): Typed {
  const held = typeOfArray(value);
  if (held) return { type: held, ordinary: true, value };
  if (isBuffer(value)) return { type: value.type, ordinary: false, value };
  let fix = "";
  if (value instanceof Promise) fix = " Await it first.";
  else if (Array.isArray(value)) fix = " Convert it first, as by Float32Array.from(values).";
  else if (typeof value === "object" && value !== null && memoryOf in value)
    fix = " Give it a type with over(memory, type).";
  throw new TypeError(`${doing}: the ${role} must be a typed array or a buffer, but got ${describe(value)}.${fix}`);
}

export function checkSameType(doing: string, target: Typed, source: Typed): void {
  if (target.type === source.type) return;
  const [array, other] = target.ordinary ? [target, source] : [source, target];
  if (array.ordinary && !other.ordinary && holds(array.type, other.type)) return;
  const fix = array.ordinary ? `The array must be a ${arrayNames(other.type)}` : "Use reinterpret() to copy the bits";
  throw new TypeError(
    `${doing}: cannot copy ${describe(source.value)} to ${describe(target.value)}: copies do not convert. ${fix}.`,
  );
}
