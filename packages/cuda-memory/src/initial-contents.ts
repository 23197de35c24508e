// New memory with known contents. If it cannot be filled, it is freed.
import {
  type AllocateOptions,
  allocate,
  type ElementType,
  elementSize,
  type Memory,
  type MemoryKind,
  type MemoryOfKind,
  memcpy,
  memcpyAsync,
  memset,
} from "cuda-safe";
import { checkOptions, describe, parseElementType, refuseInCapture } from "cuda-safe/layer";
import { toHostArray, typeOfArray } from "./host-array.js";
import { type CopyOperand, isBuffer, mistakenOperandFix, typed } from "./operand.js";

export interface FromOptions extends AllocateOptions {
  signal?: AbortSignal | undefined;
}

const FROM_OPTIONS = {
  device: ["context", "stream", "signal", "pooled"],
  pinned: ["context", "stream", "signal"],
  managed: ["context", "stream", "signal", "oversubscribe"],
};

function orDispose(memory: Memory, fill: () => void): Memory {
  try {
    fill();
    return memory;
  } catch (error) {
    memory.dispose();
    throw error;
  }
}

export function zeroed<K extends MemoryKind>(kind: K, bytes: number, options: unknown): MemoryOfKind<K> {
  const memory: Memory = allocate(kind, bytes, options as AllocateOptions);
  return orDispose(memory, () => memset(memory, 0)) as MemoryOfKind<K>;
}

/** The type and the source that `from` was given, with values converted where a type was named. */
function sourceOf(named: ElementType | undefined, values: unknown): [ElementType, CopyOperand] {
  if (isBuffer(values) || typeOfArray(values)) {
    const { type, ordinary } = typed("from", "source", values);
    if (named === undefined || named === type) return [type, values as CopyOperand];
    if (!ordinary) throw new TypeError(`from: cannot convert ${describe(values)} to ${named}. Copies do not convert.`);
  }
  if (named) return [named, toHostArray(named, values)];
  const fix = Array.isArray(values) ? ' Name the element type, as in from("f32", values).' : mistakenOperandFix(values);
  throw new TypeError(`from: expected a typed array or a buffer, but got ${describe(values)}.${fix}`);
}

function prepare(kind: MemoryKind, args: unknown[]) {
  refuseInCapture("Allocating");
  const named = typeof args[0] === "string" ? parseElementType(args[0]) : undefined;
  const [values, options] = named ? args.slice(1) : args;
  const { signal, ...placement } = checkOptions("from", options as FromOptions, FROM_OPTIONS[kind]);
  const [type, source] = sourceOf(named, values);
  return { memory: allocate(kind, source.length * elementSize(type), placement), type, source, signal };
}

/** Memory with a copy of what the arguments of `from` give, and its element type. */
export function copied(kind: MemoryKind, args: unknown[]): Promise<[Memory, ElementType]> {
  const { memory, type, source, signal } = prepare(kind, args);
  return memcpyAsync(memory, source, { signal }).then(
    () => [memory, type],
    (error) => {
      memory.dispose();
      throw error;
    },
  );
}

export function copiedSync(kind: MemoryKind, args: unknown[]): [Memory, ElementType] {
  const { memory, type, source, signal } = prepare(kind, args);
  return [orDispose(memory, () => memcpy(memory, source, { signal })), type];
}
