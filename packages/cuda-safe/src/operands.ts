// The things that GPU work can be given, and how each is checked and tracked.
import type { CudaArray, MipmappedArray } from "./array.js";
import type { DriverContext } from "./core/driver-context.js";
import { type Claim, Resource } from "./core/resource.js";
import { reading, TrackedHandle, type Use, writing } from "./core/tracked.js";
import { findMemory, type MemoryLike } from "./memory/memory-like.js";
import type { Surface, Texture } from "./texture.js";
import { describe } from "./values/describe.js";

export type Operand = MemoryLike | CudaArray | MipmappedArray | Texture | Surface;

export interface Operands {
  reads?: readonly Operand[];
  writes?: readonly Operand[];
}

/** @internal The use of a resource by work that runs on `driver`. It runs none of the caller's code. */
export function useOn(doing: string, driver: DriverContext, claim: Claim<TrackedHandle>, writes: boolean): Use {
  const handle = claim.live(doing);
  handle.checkUsable(doing, driver, writes);
  return writes ? writing(handle) : reading(handle);
}

function resources(doing: string, name: string, list: unknown): Resource<TrackedHandle>[] {
  if (list === undefined) return [];
  if (!Array.isArray(list)) throw new TypeError(`${doing}: ${name} must be an array, but got ${describe(list)}.`);
  return Array.from(list, (item) => {
    const resource = findMemory(item) ?? item;
    if (resource instanceof Resource && resource.held instanceof TrackedHandle) return resource;
    throw new TypeError(`${doing}: ${name} takes buffers, arrays, textures and surfaces, but got ${describe(item)}.`);
  });
}

/**
 * @internal In two steps: the first may run the caller's getters, which could dispose anything, so the second
 * comes after all such code.
 */
export function operandUses(doing: string, reads: unknown, writes: unknown): (driver: DriverContext) => Use[] {
  const [read, written] = [resources(doing, "reads", reads), resources(doing, "writes", writes)];
  return (driver) => [
    ...read.map((resource) => useOn(doing, driver, resource.claim, false)),
    ...written.map((resource) => useOn(doing, driver, resource.claim, true)),
  ];
}
