// New memory with known contents. If it cannot be filled, it is freed.
import { isAnyArrayBuffer, isDataView } from "node:util/types";
import {
  type AllocateOptions,
  allocate,
  type ElementType,
  elementSize,
  type HostData,
  type Memory,
  type MemoryKind,
  type MemoryOfKind,
  memcpy,
  memcpyAsync,
  memset,
} from "cuda-safe";
import { checkOptions, describe, parseElementType, recordedHalfType, resolveBuffer } from "cuda-safe/extension";
import { wrap } from "./buffer-kind.js";
import { toHostArray, typeOfArray } from "./host-array.js";
import { type CopyOperand, checkOperand, isBuffer, mistakenOperandFix } from "./operand.js";

export interface FromOptions extends AllocateOptions {
  signal?: AbortSignal | undefined;
}

const FROM_OPTIONS = {
  device: ["context", "stream", "signal", "pooled"],
  pinned: ["context", "stream", "signal"],
  managed: ["context", "stream", "signal", "oversubscribe"],
};

function disposeOnError<T>(memory: Memory, fill: () => T): T {
  try {
    return fill();
  } catch (error) {
    memory.dispose();
    throw error;
  }
}

export function zeroed<K extends MemoryKind>(kind: K, bytes: number, options: unknown): MemoryOfKind<K> {
  const memory: Memory = allocate(kind, bytes, options as AllocateOptions);
  disposeOnError(memory, () => memset(memory, 0));
  return memory as MemoryOfKind<K>;
}

/** The checked arguments of `from` or `fromBytes`. */
interface Upload {
  type: ElementType;
  source: CopyOperand | HostData;
  bytes: number;
  signal: AbortSignal | undefined;
  placement: AllocateOptions;
}

/** The type and the source that `from` was given, with values converted where a type was named. */
function sourceOf(named: ElementType | undefined, values: unknown): [ElementType, CopyOperand] {
  if (isBuffer(values) || typeOfArray(values)) {
    const { type, isArray } = checkOperand("from", "source", values);
    if (isArray) {
      const recorded = recordedHalfType(values);
      const wanted = named ?? (recorded === "f16" || recorded === "bf16" ? recorded : type);
      return [wanted, toHostArray(wanted, values)];
    }
    if (named === undefined || named === type) return [type, values as CopyOperand];
    throw new TypeError(`from: cannot convert ${describe(values)} to ${named}. Copies do not convert.`);
  }
  if (isAnyArrayBuffer(values) || isDataView(values)) {
    throw new TypeError(`from: ${describe(values)} has bytes, not values. Use fromBytes("${named ?? "u8"}", bytes).`);
  }
  if (named) return [named, toHostArray(named, values)];
  const fix = Array.isArray(values) ? ' Name the element type, as in from("f32", values).' : mistakenOperandFix(values);
  throw new TypeError(`from: expected a typed array or a buffer, but got ${describe(values)}.${fix}`);
}

export function parseFrom(kind: MemoryKind, args: unknown[]): Upload {
  const named = typeof args[0] === "string" ? parseElementType(args[0]) : undefined;
  const [values, given] = named ? args.slice(1) : args;
  const { signal, ...placement } = checkOptions("from", given as FromOptions, FROM_OPTIONS[kind]);
  const [type, source] = sourceOf(named, resolveBuffer(values));
  return { type, source, bytes: source.length * elementSize(type), signal, placement };
}

export function parseFromBytes(kind: MemoryKind, type: ElementType, source: unknown, given: unknown): Upload {
  const size = elementSize(parseElementType(type));
  const { signal, ...placement } = checkOptions("fromBytes", given as FromOptions, FROM_OPTIONS[kind]);
  if (!ArrayBuffer.isView(source) && !isAnyArrayBuffer(source)) {
    throw new TypeError(
      `fromBytes: expected a Buffer, typed array, DataView or ArrayBuffer, but got ${describe(source)}.` +
        notBytesFix(type, source),
    );
  }
  const bytes = source.byteLength;
  if (bytes % size === 0) return { type, source, bytes, signal, placement };
  throw new RangeError(
    `fromBytes: ${bytes} bytes are not a whole number of ${type} elements. Pass a multiple of ${size} bytes.`,
  );
}

function notBytesFix(type: ElementType, value: unknown): string {
  if (Array.isArray(value)) return ` For values, use from("${type}", values).`;
  if (isBuffer(value)) return ` To copy a buffer's bytes, use from(buffer.reinterpret("${type}")).`;
  return mistakenOperandFix(value);
}

export function upload(kind: MemoryKind, { type, source, bytes, signal, placement }: Upload): Promise<unknown> {
  const memory: Memory = allocate(kind, bytes, placement);
  return disposeOnError(memory, () => memcpyAsync(memory, source, { signal })).then(
    () => wrap(kind, memory, type),
    (error) => {
      memory.dispose();
      throw error;
    },
  );
}

export function uploadSync(kind: MemoryKind, { type, source, bytes, signal, placement }: Upload): unknown {
  const memory: Memory = allocate(kind, bytes, placement);
  disposeOnError(memory, () => memcpy(memory, source, { signal }));
  return wrap(kind, memory, type);
}
