// An error mark is not shared. A ticket carries its value, and the receiver makes a mark of its own.
import { Context } from "../context/context.js";
import { memset } from "../copy/memset.js";
import type { Kernel } from "../kernel/kernel.js";
import type { Allocation } from "../memory/allocation.js";
import type { DeviceMemory } from "../memory/device-memory.js";
import { type ErrorMarkKind, MARK_BYTES } from "../memory/error-mark.js";
import { planMarkRead } from "../memory/mark-read.js";
import { allocateUnlisted } from "../memory/unlisted.js";
import { keepWithContext } from "../ordering/keep-with-context.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { startTransfer } from "../waiting/transfer.js";

export interface CarriedMark {
  bits: number;
  message: string;
  isRangeError: boolean;
}

/** Reads the mark in program order. It gives undefined if the mark is clear, or there is none. */
export function readMark(
  allocation: Allocation,
  signal: AbortSignal | undefined,
): Promise<CarriedMark | undefined> | undefined {
  const read = planMarkRead(allocation, allocation.stream, signal);
  const kind = allocation.errorMarkKind as ErrorMarkKind;
  if (!read) return undefined;
  return startTransfer(read.transfer).then(() => {
    const [bits] = read.bits;
    const error = bits === 0 ? undefined : kind.error(bits);
    return error && { bits, message: error.message, isRangeError: error instanceof RangeError };
  });
}

export function createMark(context: Context, stream: StreamHandle, { bits }: CarriedMark): DeviceMemory {
  const mark = allocateUnlisted(context, stream, MARK_BYTES, false);
  try {
    memset(mark, bits, { type: "u32" });
    return mark;
  } catch (error) {
    mark.dispose();
    throw error;
  }
}

const MERGE = "__global__ void merge_marks(unsigned* target, const unsigned* source) { *target |= *source; }";
const mergeKernels = new Map<number, Kernel>();

function mergeKernel(device: number): Kernel {
  if (!mergeKernels.has(device))
    mergeKernels.set(
      device,
      keepWithContext(Context.permanent(device).compileSync(MERGE)).kernel("merge_marks") as Kernel,
    );
  return mergeKernels.get(device) as Kernel;
}

/** The library that made the mark may not be loaded on this thread, so this stands in for its kind. */
export function standInKind({ message, isRangeError }: CarriedMark): ErrorMarkKind {
  return {
    isStandIn: true,
    error: () => (isRangeError ? new RangeError(message) : new Error(message)),
    merge: (target, source, stream) =>
      mergeKernel(target.context.device.ordinal).launch({ threads: 1, stream }, target, source),
  };
}
