// An error mark is a u32 beside an allocation, in which kernels report that its contents are wrong.

import type { Context } from "../context/context.js";
import { isCapturing } from "../ordering/capture.js";
import type { Stream } from "../stream/stream.js";
import { checkFlag, checkFunction } from "../values/checks.js";
import type { Allocation } from "./allocation.js";
import type { DeviceMemory } from "./device-memory.js";
import type { Memory } from "./memory.js";
import { checkMemory } from "./memory-like.js";
import { allocateUnlisted } from "./unlisted.js";

/** @internal */
export const MARK_BYTES = 4;

export interface ErrorMarkKind {
  /** What a host read throws if the mark holds `bits`, which are not 0. */
  error(bits: number): Error;
  /** Queues `*target |= *source`, for two marks on one device. */
  merge(target: DeviceMemory, source: DeviceMemory, stream: Stream | undefined): void;
  /** The bits for memory that was allocated in a body of `repeatWhile` or `runIf`, when that has not run. */
  readonly skipped?: number;
  /** @internal Set for the kind that a ticket brought, which a library's own replaces. */
  readonly isStandIn?: true;
}

function checkKind(doing: string, kind: ErrorMarkKind): void {
  checkFunction(`${doing}: the kind's error`, kind?.error);
  checkFunction(`${doing}: the kind's merge`, kind.merge);
}

/** Says that this memory's allocation may get a mark. A captured copy or fill then makes it, so that replays keep it right. */
export function expectErrorMark(memory: Memory, kind: ErrorMarkKind): void {
  checkKind("expectErrorMark", kind);
  const allocation = checkMemory("expectErrorMark: the first argument", memory).live("expectErrorMark");
  if (allocation.errorMarkKind === undefined || allocation.errorMarkKind.isStandIn) allocation.errorMarkKind = kind;
}

/** The mark that a copy or fill has to look after. In a capture, one that is expected is made now. */
export function markForCopy(memory: Memory): DeviceMemory | undefined {
  return isCapturing() ? markForReplays(memory.context, memory.held) : memory.held.errorMark;
}

/** @internal In a capture: the allocation's mark, which is made now if it may get one later. */
export function markForReplays(context: Context, allocation: Allocation): DeviceMemory | undefined {
  if (allocation.errorMarkKind) allocation.errorMark ??= allocateUnlisted(context, allocation.stream, MARK_BYTES, true);
  return allocation.errorMark;
}

/** The mark of this memory's allocation, if it has one. */
export function errorMarkOf(memory: Memory): DeviceMemory | undefined {
  return memory.ref.handle.errorMark;
}

/**
 * The mark of this memory's allocation, which is made if there is none. With `zeroed`, or in a capture, a new one is
 * zeroed now. It is disposed with the allocation's last owner.
 */
export function addErrorMark(memory: Memory, kind: ErrorMarkKind, zeroed: boolean): DeviceMemory {
  checkKind("addErrorMark", kind);
  const mustZero = checkFlag("addErrorMark: zeroed", zeroed, true) || isCapturing();
  const found = checkMemory("addErrorMark: the first argument", memory);
  const allocation = found.live("addErrorMark");
  if (allocation.errorMark) return allocation.errorMark;
  const mark = allocateUnlisted(found.context, allocation.stream, MARK_BYTES, mustZero);
  // `found` is used after allocating, which may collect garbage.
  found.held.errorMark = mark;
  allocation.errorMarkKind = kind;
  return mark;
}

/** Whether this range is all that the allocation's owner asked for. */
export function isWholeAllocation(memory: Memory): boolean {
  return memory.byteLength === memory.ref.handle.requestedBytes;
}
