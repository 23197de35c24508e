// The short way for a small copy between a typed array and device memory, when it has nothing to wait for. It refuses
// nothing: a copy that is not plainly right is left to `planCopy`, which says what is wrong with it.
import type { SliceResult } from "cuda-sys/host";
import { now } from "../core/clock.js";
import { isClear } from "../core/submit.js";
import { reading, writing } from "../core/tracked.js";
import { continueTransfer, finishTransfer, STEP_MICROSECONDS, type TransferPlan } from "../core/transfer.js";
import { nextTurn, turnsSpent } from "../core/waiting.js";
import { viewedMemory } from "../memory/host-views.js";
import type { Memory } from "../memory/memory.js";
import { findMemory } from "../memory/memory-like.js";
import { MOST_STAGED_BYTES } from "../memory/staging.js";
import { planRestOfUpload } from "./flat-upload.js";
import { bufferOf, byteLengthOf, HostBytes, isTypedArray } from "./host-bytes.js";
import { type Move, planMove } from "./movers.js";
import { copyAsync } from "./plan.js";

/** A copy that comes just after the turn is spent is made at once too, and only its promise waits for the next. */
const MOST_TURNS = 1.25;

function isPlain(memory: Memory, array: ArrayBufferView, bytes: number, upload: boolean): boolean {
  if (bytes === 0 || bytes > MOST_STAGED_BYTES || (upload ? bytes > memory.byteLength : bytes !== memory.byteLength))
    return false;
  const { dead, handle: allocation } = memory.claim;
  if (dead || allocation.kind !== "device" || allocation.accessCanChange || viewedMemory.has(bufferOf(array)))
    return false;
  // Elsewhere the host may touch other code's managed memory only once the driver has seen all work end.
  if (!allocation.driver.device.constant("concurrentManagedAccess")) return false;
  const { stream } = allocation;
  const use = upload ? writing(allocation) : reading(allocation);
  return !stream.timeline.closed && isClear(stream, [use]) && stream.timeline.isIdle();
}

type Begun = Move & { first: SliceResult };

/** Makes the copy's first step, and returns true if that was all, or else what came of it. False means that it did nothing. */
function tryMove(target: unknown, source: unknown, microseconds: number): boolean | Begun {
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
  return { doing: "copy", direction, memory, host: HostBytes.find("copy", array) as HostBytes, bytes, first };
}

const planRest = (move: Begun): TransferPlan => planMove(move, move.memory.held.stream);

function startRest(move: Begun): Promise<void> {
  if (move.direction !== "upload") return continueTransfer(planRest(move));
  const bytes = move.host.window("copy", 0, move.bytes);
  if (move.first.status === 0) return copyAsync(() => planRestOfUpload(move.memory, bytes, move.first.bytes));
  // The transfer reports the failure, or tries again if the staging found no memory.
  return continueTransfer(planRest({ ...move, host: HostBytes.find("copy", bytes.slice()) as HostBytes }));
}

/** Returns whether it has made the copy. */
export function copyDirectly(target: unknown, source: unknown): boolean {
  const outcome = tryMove(target, source, 0);
  if (typeof outcome !== "boolean") finishTransfer(planRest(outcome));
  return outcome !== false;
}

/** Undefined if it has not started the copy. */
export function startDirectly(target: unknown, source: unknown): Promise<void> | undefined {
  if (!ArrayBuffer.isView(target) && !ArrayBuffer.isView(source)) return undefined;
  const spent = turnsSpent(now());
  const outcome = spent < MOST_TURNS && tryMove(target, source, STEP_MICROSECONDS);
  if (typeof outcome !== "boolean") return startRest(outcome);
  if (!outcome) return undefined;
  return spent < 1 ? Promise.resolve() : nextTurn();
}
