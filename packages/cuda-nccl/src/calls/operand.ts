// The buffers and tensors that a call takes.

import { DisposedError, type ElementType, elementSize, type Memory, type StandsFor, TypedBuffer } from "cuda-memory";
import { describe, resolveBuffer } from "cuda-safe/extension";
import type { Membership } from "../lifetime/membership.js";

/** A device, pinned or managed buffer, or what stands for one, as a contiguous tensor does. */
export type Data = TypedBuffer | StandsFor<TypedBuffer>;

/** What the values are. Those of `bool` are held as `u8`, and complex ones as pairs of floats. */
export type ValueType = ElementType | "bool" | "c64" | "c128";

export interface Operand {
  readonly memory: Memory;
  readonly type: ValueType;
}

export function valueBytes(type: ValueType): number {
  return type === "bool" ? 1 : type === "c64" ? 8 : type === "c128" ? 16 : elementSize(type);
}

export function describeValues(type: ValueType, bytes: number): string {
  return `${bytes / valueBytes(type)} ${type}`;
}

function valueType(value: unknown, buffer: TypedBuffer): ValueType {
  const { type } = value as { type?: unknown };
  return type === "bool" || type === "c64" || type === "c128" ? type : buffer.type;
}

function notData(name: string, role: string, value: unknown): TypeError {
  let fix = "";
  if (value instanceof Promise) fix = " Await it first.";
  else if (ArrayBuffer.isView(value) || Array.isArray(value)) fix = " Upload it first, as by DeviceBuffer.from().";
  return new TypeError(`${name}: ${role} must be a buffer or a contiguous tensor, but got ${describe(value)}.${fix}`);
}

export function readOperand(name: string, role: string, value: unknown, member: Membership): Operand {
  const buffer = resolveBuffer(value);
  if (!(buffer instanceof TypedBuffer)) throw notData(name, role, value);
  const memory: Memory = buffer.memory;
  if (memory.disposed)
    throw new DisposedError(
      `${name}: cannot use this ${describe(value)}, because it or its owner was ${memory.disposal}.`,
    );
  const { context } = member;
  if (memory.context !== context && memory.kind === "device" && memory.context.device !== context.device) {
    throw new TypeError(
      `${name}: rank ${member.rank} is on device ${context.device.ordinal}, but ${role} is on device ` +
        `${memory.context.device.ordinal}. Make it with { context: communicator.context }.`,
    );
  }
  return { memory, type: buffer === value ? buffer.type : valueType(value, buffer) };
}
