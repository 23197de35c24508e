// A copy that has been checked, and the two ways to carry it out.
import { capture, promised, RECORDED } from "../core/capture.js";
import type { StreamHandle } from "../core/stream-handle.js";
import { reading, type TrackedHandle, type Use, writing } from "../core/tracked.js";
import { runTransfer, startTransfer, type TransferPlan } from "../core/transfer.js";
import { awaitGpu } from "../core/waiting.js";

/** Work for the host, or work that has just been queued on a stream. Undefined when nothing is left to do. */
export type CopyPlan =
  TransferPlan | { queuedOn: StreamHandle; bytes: number; signal?: AbortSignal | undefined } | undefined;

export function copyUses(target: TrackedHandle | undefined, source: TrackedHandle | undefined): Use[] {
  const uses = target ? [writing(target)] : [];
  if (source) uses.push(reading(source));
  return uses;
}

const held: TrackedHandle[] = [];

/** Keeps an operand until the copy being planned has started. A view that is detached, or an owner that is collected, may be all that holds it. */
export function holdForCopy(handle: TrackedHandle): void {
  held.push(handle.retain());
}

/** Plans a copy and starts it, then lets go of what the planning held. */
function carryOut<T>(plan: () => CopyPlan, start: (planned: CopyPlan) => T): T {
  const outer = held.length;
  try {
    return start(plan());
  } finally {
    while (held.length > outer) held.pop()?.release();
  }
}

function startAsync(planned: CopyPlan): Promise<void> {
  if (planned && "mover" in planned) return startTransfer(planned);
  if (capture) return RECORDED;
  if (!planned) return Promise.resolve();
  return awaitGpu(planned.queuedOn.timeline, planned.signal, planned.bytes);
}

function runBlocking(planned: CopyPlan): void {
  if (planned && "mover" in planned) runTransfer(planned);
  else if (planned && !capture) planned.queuedOn.timeline.synchronize();
}

export function copyAsync(plan: () => CopyPlan): Promise<void> {
  return promised(() => carryOut(plan, startAsync));
}

export function copyBlocking(plan: () => CopyPlan): void {
  carryOut(plan, runBlocking);
}
