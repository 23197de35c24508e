// A copy that has been checked, and the two ways to carry it out.

import { capture, RECORDED, rejectInsteadOfThrow } from "../ordering/capture.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { type Access, reading, type TrackedHandle, writing } from "../ordering/tracked-handle.js";
import { runTransfer, startTransfer, type TransferPlan } from "../waiting/transfer.js";
import { awaitGpu } from "../waiting/waiting.js";

/** Work for the host, or work that has just been queued on a stream. Undefined when nothing is left to do. */
export type CopyStep =
  TransferPlan | { queuedOn: StreamHandle; bytes: number; signal?: AbortSignal | undefined } | undefined;

/** Steps that are each planned when the one before has been started. `check` runs when all are over. */
interface CopySteps {
  steps: (() => CopyStep)[];
  check(): void;
}

export type CopyPlan = CopyStep | CopySteps;

export function copyAccesses(target: TrackedHandle | undefined, source: TrackedHandle | undefined): Access[] {
  const accesses = target ? [writing(target)] : [];
  if (source) accesses.push(reading(source));
  return accesses;
}

const held: TrackedHandle[] = [];

/** Retains an operand until the copy being planned has started. Planning may detach its view, or collect its owner. */
export function holdForCopy(handle: TrackedHandle): void {
  held.push(handle.retain());
}

/** Plans a copy and starts it, then releases what the planning retained. */
function carryOut<T>(plan: () => CopyPlan, start: (planned: CopyPlan) => T): T {
  const outer = held.length;
  try {
    return start(plan());
  } finally {
    while (held.length > outer) held.pop()?.release();
  }
}

function startSteps({ steps: [first, ...others], check }: CopySteps): Promise<void> {
  const started = [startAsync(first()), ...others.map((step) => rejectInsteadOfThrow(() => startAsync(step())))];
  if (capture) return RECORDED;
  // An array is lent until the promise settles, so a failure waits for the other steps too.
  return Promise.allSettled(started).then((results) => {
    for (const result of results) if (result.status === "rejected") throw result.reason;
    check();
  });
}

function startAsync(planned: CopyPlan): Promise<void> {
  if (planned && "steps" in planned) return startSteps(planned);
  if (planned && "copy" in planned) return startTransfer(planned);
  if (capture) return RECORDED;
  if (!planned) return Promise.resolve();
  return awaitGpu(planned.queuedOn, planned.signal, planned.bytes);
}

function runBlocking(planned: CopyPlan): void {
  if (planned && "steps" in planned) {
    for (const step of planned.steps) runBlocking(step());
    planned.check();
  } else if (planned && "copy" in planned) runTransfer(planned);
  else if (planned && !capture) planned.queuedOn.synchronize();
}

export function copyAsync(plan: () => CopyPlan): Promise<void> {
  return rejectInsteadOfThrow(() => carryOut(plan, startAsync));
}

export function copyBlocking(plan: () => CopyPlan): void {
  carryOut(plan, runBlocking);
}
