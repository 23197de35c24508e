// What a copy does with the dependencies of its operands.

import { noteWritten } from "../memory/failed-data.js";
import { Memory } from "../memory/memory.js";
import { isCapturing } from "../ordering/capture.js";
import { throwIfFailed } from "../ordering/dependencies.js";
import type { TrackedResource } from "../ordering/operands.js";
import type { CopyPlan } from "./plan.js";

/** A side is memory, a `CudaArray`, or bytes on the host. */
const dependenciesOf = (side: unknown) => (side as Partial<TrackedResource> | undefined)?.held?.history.dependencies;

/** Passes the source's on to the target, and has the copy's wait check them. */
export function withDependencies(plan: CopyPlan, target: unknown, source: unknown, bytes: number): CopyPlan {
  const dependencies = dependenciesOf(source);
  if (target instanceof Memory && bytes > 0) noteWritten(target, bytes, dependencies);
  if (dependencies === undefined || isCapturing()) return plan;
  const { steps, check } = plan && "steps" in plan ? plan : { steps: [() => plan], check: undefined };
  return {
    steps,
    check() {
      throwIfFailed(dependencies);
      check?.();
    },
  };
}
