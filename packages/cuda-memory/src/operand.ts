// The two sides of a copy, which must agree in type.
import { isAnyArrayBuffer, isDataView } from "node:util/types";
import { DisposedError, type ElementType, Memory, type MemoryLike, memoryOf, type StandsFor } from "cuda-safe";
import { describe, recordCopy, recordedHalfType, resolveBuffer } from "cuda-safe/extension";
import { arrayName, type HostArray, holds, type TypeOfArray, typeOfArray } from "./host-array.js";

/** A `DeviceBuffer`, `PinnedBuffer` or `ManagedBuffer`, as a copy sees it. */
export interface BufferOf<T extends ElementType = ElementType> extends MemoryLike {
  readonly type: T;
  readonly length: number;
}

/** A buffer, or an object that stands for one. */
export type BufferLike<T extends ElementType = ElementType> = BufferOf<T> | StandsFor<BufferOf<T>>;

/** What a copy takes on either side. */
export type CopyArgument<T extends ElementType = ElementType> = BufferLike<T> | HostArray<T>;

export type CopyOperand<T extends ElementType = ElementType> = BufferOf<T> | HostArray<T>;

/** Replaces an object that stands for a buffer with that buffer. */
export function resolveOperand(operand: CopyArgument): CopyOperand {
  return ArrayBuffer.isView(operand) ? operand : resolveBuffer(operand);
}

/** The buffers and arrays with the element type of `Target`. */
export type SameElements<Target> =
  Target extends StandsFor<BufferOf<infer T>>
    ? CopyArgument<T>
    : Target extends BufferOf<infer T>
      ? CopyArgument<T>
      : Target extends HostArray
        ? CopyArgument<TypeOfArray<Target>> | (Target extends Uint16Array ? BufferLike<"f16" | "bf16"> : never)
        : never;

type ReadAs<Target> = BufferOf & { toArraySync(): Target };

/** TypeScript cannot evaluate `SameElements` for an array whose element type is generic. This covers that case. */
export type SameInGenericCode<Target> = NoInfer<Target | ReadAs<Target> | StandsFor<ReadAs<Target>>>;

export function isBuffer(value: unknown): value is BufferOf {
  return typeof value === "object" && value !== null && memoryOf in value && "type" in value;
}

export interface CheckedOperand {
  type: ElementType;
  /** Whether it is a typed array, where `u16` may be the bits of a 16-bit float. */
  isArray: boolean;
  value: unknown;
}

export function disposedError(doing: string, buffer: BufferOf): DisposedError {
  const { disposal } = buffer[memoryOf];
  return new DisposedError(`${doing}: cannot use this ${describe(buffer)}, because it or its owner was ${disposal}.`);
}

/** A detached array has length 0, which would give a misleading error or none. */
function checkAttached(doing: string, role: string, array: HostArray): void {
  try {
    Uint8Array.prototype.at.call(array, 0);
  } catch (cause) {
    throw new TypeError(`${doing}: the ${role} ${describe(array)} was detached, moved or shrunk.`, { cause });
  }
}

/** A hint to append to an error, for values that are often passed in place of a typed array or a buffer. */
export function mistakenOperandFix(value: unknown): string {
  if (value instanceof Promise) return " Await it first.";
  if (Array.isArray(value)) return " Convert it first, as by Float32Array.from(values).";
  if (isAnyArrayBuffer(value) || isDataView(value)) return " Wrap its bytes in a typed array.";
  return value instanceof Memory ? " Give it a type with over(memory, type)." : "";
}

/** Checks that `value` is a typed array or a buffer that can still be used. */
export function checkOperand(doing: string, role: string, value: unknown): CheckedOperand {
  const arrayType = typeOfArray(value);
  if (arrayType) {
    if ((value as HostArray).length === 0) checkAttached(doing, role, value as HostArray);
    return { type: arrayType, isArray: true, value };
  }
  if (isBuffer(value)) {
    if (value[memoryOf].disposed) throw disposedError(doing, value);
    return { type: value.type, isArray: false, value };
  }
  throw new TypeError(
    `${doing}: the ${role} must be a typed array or a buffer, but got ${describe(value)}.${mistakenOperandFix(value)}`,
  );
}

/** Checks that the types of a copy agree, and records whether a `Uint16Array` target gets `f16` or `bf16` bits. */
export function matchTypes(doing: string, target: CheckedOperand, source: CheckedOperand): void {
  checkSameType(doing, target, source);
  if (!target.isArray || target.type !== "u16") return;
  const type = source.isArray ? recordedHalfType(source.value) : source.type;
  if (type) recordCopy(target.value, type);
}

function checkSameType(doing: string, target: CheckedOperand, source: CheckedOperand): void {
  if (target.type === source.type) return;
  const [array, other] = source.isArray ? [source, target] : [target, source];
  if (array.isArray && !other.isArray && holds(array.type, other.type)) return;
  let fix = "";
  if (array.isArray) fix = ` Pass ${other.isArray ? "two arrays of one type" : arrayName(other.type)}.`;
  else if (isBuffer(source.value)) fix = ` To copy the bits, reinterpret("${target.type}") the source.`;
  else if (isBuffer(target.value)) fix = ` To copy the bits, reinterpret("${source.type}") the target.`;
  const name = ({ value, type, isArray }: CheckedOperand) =>
    describe(value) + (isArray || isBuffer(value) ? "" : `<${type}>`);
  throw new TypeError(`${doing}: cannot copy ${name(source)} to ${name(target)}, as copies do not convert.${fix}`);
}
