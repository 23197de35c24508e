// The fast path for a small copy between a typed array and device memory that has nothing to wait for. It throws no
// errors of its own: a copy that may be wrong is left to `planCopy`, which says why.

import type { SliceResult } from "cuda-sys/host";
import { dependenciesOfRead } from "../memory/failed-data.js";
import { type Move, planMove } from "../memory/host-copies.js";
import { viewedMemory } from "../memory/host-views.js";
import type { Memory } from "../memory/memory.js";
import { findMemory } from "../memory/memory-like.js";
import { MOST_STAGED_BYTES } from "../memory/staging.js";
import { requiresSlowPath } from "../ordering/submit.js";
import { reading, writing } from "../ordering/tracked-handle.js";
import { now } from "../values/clock.js";
import { arrayBufferOf, byteLengthOf, HostBytes, isTypedArray } from "../values/host-bytes.js";
import { continueTransfer, finishTransfer, STEP_MICROSECONDS, type TransferPlan } from "../waiting/transfer.js";
import { nextTurn, turnsSpent } from "../waiting/waiting.js";
import { planRestOfUpload } from "./flat-upload.js";
import { copyAsync } from "./plan.js";

/** A copy that comes just after the turn's time is up is still made at once. Only its promise waits for the next turn. */
const MOST_TURNS = 1.25;

function isPlain(memory: Memory, array: ArrayBufferView, bytes: number, upload: boolean): boolean {
  if (bytes === 0 || bytes > MOST_STAGED_BYTES || (upload ? bytes > memory.byteLength : bytes !== memory.byteLength))
    return false;
  const { dead, handle: allocation } = memory.ref;
  if (allocation.errorMark !== undefined) return false;
  if (dead || allocation.kind !== "device" || allocation.accessCanChange || viewedMemory.has(arrayBufferOf(array)))
    return false;
  // On other devices the array might be managed memory, which the host may touch only after the general path's wait.
  if (!allocation.driver.device.constant("concurrentManagedAccess")) return false;
  if (dependenciesOfRead(allocation) !== undefined) return false;
  const { stream } = allocation;
  const access = upload ? writing(allocation) : reading(allocation);
  return !requiresSlowPath(stream, access) && stream.isIdle();
}

type Begun = Move & { first: SliceResult };

/** Makes the copy's first step. Returns true if that finished it, false if it did nothing, and otherwise the step's result. */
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
  memory.held.history.count(upload);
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
