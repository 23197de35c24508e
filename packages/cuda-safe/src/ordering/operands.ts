// What GPU work can be given: any resource with a tracked handle, or a wrapper that gives one under `memoryOf`.

import type { DriverContext } from "../ownership/driver-context.js";
import { describe } from "../values/describe.js";
import { ContextResource } from "./context-handle.js";
import { type Access, reading, TrackedHandle, writing } from "./tracked-handle.js";

/** The key under which a typed buffer gives the memory that it stands for. */
export const memoryOf: unique symbol = Symbol.for("cuda-safe.memoryOf");

/** A resource that work can read and write: memory, an array, a texture or a library's handle. */
export type TrackedResource = ContextResource<TrackedHandle>;

export type Operand = TrackedResource | { readonly [memoryOf]: TrackedResource };

export interface Operands {
  reads?: readonly Operand[];
  writes?: readonly Operand[];
}

/** @internal It may run the caller's getters. */
export function resourceOf(doing: string, option: string, operand: unknown): TrackedResource {
  const resource = (operand as { [memoryOf]?: unknown } | null | undefined)?.[memoryOf] ?? operand;
  if (resource instanceof ContextResource && resource.held instanceof TrackedHandle) return resource;
  throw new TypeError(
    `${doing}: ${option} takes buffers, arrays, textures and native resources, but got ${describe(operand)}.`,
  );
}

/** @internal */
export function resourcesOf(doing: string, option: string, list: unknown = []): TrackedResource[] {
  if (Array.isArray(list)) return Array.from(list, (operand) => resourceOf(doing, option, operand));
  throw new TypeError(`${doing}: ${option} must be an array, but got ${describe(list)}.`);
}

/** @internal An access to a resource by work that runs on `driver`. It runs none of the caller's code. */
export function accessTo(doing: string, driver: DriverContext, resource: TrackedResource, writes: boolean): Access {
  const handle = resource.live(doing);
  handle.checkUsable(doing, driver, writes);
  return writes ? writing(handle) : reading(handle);
}

/** @internal The options `reads` and `writes`. Reading them may run getters that dispose things, so it comes first. */
export class OperandList {
  readonly reads: TrackedResource[];
  readonly writes: TrackedResource[];

  constructor(
    private readonly doing: string,
    reads: unknown,
    writes: unknown,
  ) {
    this.reads = resourcesOf(doing, "reads", reads);
    this.writes = resourcesOf(doing, "writes", writes);
  }

  accesses(driver: DriverContext): Access[] {
    return [
      ...this.reads.map((resource) => accessTo(this.doing, driver, resource, false)),
      ...this.writes.map((resource) => accessTo(this.doing, driver, resource, true)),
    ];
  }
}

/**
 * A number that changes whenever the operand's allocation may have been written. Work counts when it is queued or
 * captured, and so does taking a view.
 */
export function writeCount(operand: Operand): number {
  const { history, readsCountAsWrites } = resourceOf("writeCount", "the argument", operand).live("writeCount");
  // A kernel only counts as reading its module, but may write to the module's variables.
  return history.writes + (readsCountAsWrites ? history.reads : 0);
}
