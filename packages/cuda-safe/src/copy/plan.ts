// A copy that has been checked, and the two ways to carry it out.

import { capture, RECORDED, rejectInsteadOfThrow } from "../ordering/capture.js";
import { type Dependencies, throwIfFailed, unfinished } from "../ordering/dependencies.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { type Access, reading, type TrackedHandle, writing } from "../ordering/tracked-handle.js";
import { awaitUnlessFailed, pollWrites } from "../waiting/failing-waits.js";
import { runTransfer, startTransfer, type TransferPlan } from "../waiting/transfer.js";
import { awaitGpu } from "../waiting/waiting.js";

/** Work for the host, or work that has just been queued on a stream. Undefined when nothing is left to do. */
export type CopyStep =
  TransferPlan | { queuedOn: StreamHandle; bytes: number; signal?: AbortSignal | undefined } | undefined;

/** Steps that are each planned when the one before has been started. `check` runs when all are over. */
export interface CopySteps {
  steps: (() => CopyStep)[];
  check(): void;
}

/** A copy whose source had these `dependencies` when it was planned. */
interface DependentCopy {
  plan: CopyStep | CopySteps;
  source: TrackedHandle;
  dependencies: Dependencies;
  signal: AbortSignal | undefined;
}

export type CopyPlan = CopyStep | CopySteps | DependentCopy;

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

function startSteps({ steps: [first, ...others], check }: CopySteps, signal: AbortSignal | undefined): Promise<void> {
  const started = [
    startAsync(first(), signal),
    ...others.map((step) => rejectInsteadOfThrow(() => startAsync(step(), signal))),
  ];
  if (capture) return RECORDED;
  // An array is lent until the promise settles, so a failure waits for the other steps too.
  return Promise.allSettled(started).then((results) => {
    for (const result of results) if (result.status === "rejected") throw result.reason;
    check();
  });
}

/** Later copies of the source can then take the fast path again. */
function forgetFinished({ source: { history } }: DependentCopy): void {
  history.dependencies = unfinished(history.dependencies);
}

/** `signal` replaces the plan's. */
function startAsync(planned: CopyPlan, signal?: AbortSignal): Promise<void> {
  if (planned && "dependencies" in planned) {
    forgetFinished(planned);
    return awaitUnlessFailed(planned.dependencies, planned.signal, (signal) => startAsync(planned.plan, signal));
  }
  if (planned && "steps" in planned) return startSteps(planned, signal);
  if (planned && signal) planned.signal = signal;
  if (planned && "copy" in planned) return startTransfer(planned);
  if (capture) return RECORDED;
  if (!planned) return Promise.resolve();
  return awaitGpu(planned.queuedOn, planned.signal, planned.bytes);
}

function runBlocking(planned: CopyPlan): void {
  if (planned && "dependencies" in planned) {
    pollWrites(planned.source.history, planned.dependencies);
    forgetFinished(planned);
    runBlocking(planned.plan);
    throwIfFailed(planned.dependencies);
  } else if (planned && "steps" in planned) {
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
