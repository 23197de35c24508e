// What reading, overwriting and sending memory do with its dependencies.

import { isCapturing } from "../ordering/capture.js";
import { type Dependencies, merge, throwIfReported } from "../ordering/dependencies.js";
import type { TrackedHandle } from "../ordering/tracked-handle.js";
import type { Memory } from "./memory.js";

/** @internal A kernel only counts as reading its module, but may have written a variable from any data on its stream. */
export function dependenciesOfRead({ history, readsCountAsWrites }: TrackedHandle): Dependencies {
  if (!readsCountAsWrites) return history.dependencies;
  return history
    .conflicts(true)
    .reduce((list, [stream]) => merge(list, stream.dependenciesOfWait()), history.dependencies);
}

/** @internal After work that has written `bytes` of `target` from data that has these `dependencies`. */
export function noteWritten({ held }: Memory, bytes: number, dependencies: Dependencies): void {
  if (held.history.dependencies === dependencies || isCapturing()) return;
  // A module's variable shares its history with the others.
  const replaces = bytes === held.requestedBytes && !held.readsCountAsWrites;
  held.history.dependencies = replaces ? dependencies : merge(held.history.dependencies, dependencies);
  if (replaces && held.errorMark) held.errorMark.held.history.dependencies = undefined;
}

/** After work has written all of `target` from `sources` alone: a failure that spoilt its old contents is forgotten. */
export function noteOverwritten(target: Memory, sources: readonly Memory[]): void {
  if (target.held.history.dependencies === undefined) return;
  let dependencies: Dependencies;
  for (const { held } of sources) dependencies = merge(dependencies, held.history.dependencies);
  noteWritten(target, target.byteLength, dependencies);
}

/** Throws if the program has been told of a failure that spoilt this memory. It never waits. */
export function refuseFailedData(memory: Memory): void {
  throwIfReported(memory.held.history.dependencies);
}
