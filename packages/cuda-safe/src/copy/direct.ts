// The short way for a small copy between a typed array and device memory, when it has nothing to wait for. It refuses
// nothing: a copy that is not plainly right is left to `planCopy`, which says what is wrong with it.
import { now } from "../core/clock.js";
import { needsCare } from "../core/submit.js";
import { continueTransfer, finishTransfer, STEP_MICROSECONDS, type TransferPlan } from "../core/transfer.js";
import { nextTurn, turnsSpent } from "../core/waiting.js";
import { viewedMemory } from "../memory/host-views.js";
import type { Memory } from "../memory/memory.js";
import { findMemory } from "../memory/memory-like.js";
import { bufferOf, byteLengthOf, HostBytes, isTypedArray } from "./host-bytes.js";
import { planMove } from "./movers.js";

/** Above this, planning takes a negligible share of a copy's time. */
const MOST_BYTES = 1 << 20;
/** A copy that comes just after the turn is spent is made at once too, and only its promise waits for the next. */
const MOST_TURNS = 1.25;

function isPlain(memory: Memory, array: ArrayBufferView, bytes: number, upload: boolean): boolean {
  if (bytes === 0 || bytes > MOST_BYTES || (upload ? bytes > memory.byteLength : bytes !== memory.byteLength))
    return false;
  const { dead, handle: allocation } = memory.claim;
  if (dead || allocation.kind !== "device" || allocation.accessCanChange) return false;
  // Elsewhere the host may touch managed memory only once the driver has seen all work end, which `moveSmall` skips.
  if (!allocation.driver.device.constant("concurrentManagedAccess")) return false;
  if (needsCare(allocation.stream) || viewedMemory.has(bufferOf(array))) return false;
  const { timeline } = allocation.stream;
  return !timeline.closed && allocation.usage.isClearFor(timeline, upload) && timeline.isIdle();
}

/** Makes the copy's first step, and returns true if that was all, or else the rest. False means that it did nothing. */
function tryMove(target: unknown, source: unknown, microseconds: number): boolean | TransferPlan {
  const upload = isTypedArray(source);
  const array = upload ? source : target;
  if (!isTypedArray(array)) return false;
  const other = upload ? target : source;
  const memory = ArrayBuffer.isView(other) ? undefined : findMemory(other);
  // Read once, since another thread can grow a shared array at any moment.
  const bytes = byteLengthOf(array);
  if (!memory || !isPlain(memory, array, bytes, upload)) return false;
  const direction = upload ? "upload" : "download";
  const first = memory.held.driver.engine.moveSmall(direction, memory.start, array, bytes, microseconds);
  if (first.settled) return true;
  const host = HostBytes.find("copy", array) as HostBytes;
  return planMove({ doing: "copy", direction, memory, host, bytes, first }, memory.held.stream);
}

/** Returns whether it has made the copy. */
export function copyDirectly(target: unknown, source: unknown): boolean {
  const outcome = tryMove(target, source, 0);
  if (typeof outcome !== "boolean") finishTransfer(outcome);
  return outcome !== false;
}

/** Undefined if it has not started the copy. */
export function startDirectly(target: unknown, source: unknown): Promise<void> | undefined {
  if (!ArrayBuffer.isView(target) && !ArrayBuffer.isView(source)) return undefined;
  const spent = turnsSpent(now());
  const outcome = spent < MOST_TURNS && tryMove(target, source, STEP_MICROSECONDS);
  if (typeof outcome !== "boolean") return continueTransfer(outcome);
  if (!outcome) return undefined;
  return spent < 1 ? Promise.resolve() : nextTurn();
}
