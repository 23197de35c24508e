// What GPU work can be given: any resource with a tracked handle, or a wrapper that gives one under `memoryOf`.

import type { DriverContext } from "../ownership/driver-context.js";
import { describe } from "../values/describe.js";
import { ContextResource } from "./context-handle.js";
import { type Access, reading, TrackedHandle, writing } from "./tracked-handle.js";

/** The key under which a typed buffer gives the memory that it stands for. */
export const memoryOf: unique symbol = Symbol.for("cuda-safe.memoryOf");

/** The key under which an object gives the typed buffer that it stands for, wherever a buffer is taken. */
export const bufferOf: unique symbol = Symbol.for("cuda-safe.bufferOf");

/** An object that can be passed in place of a `Buffer`. Its own properties, such as `type`, play no part. */
export interface StandsFor<Buffer> {
  readonly [bufferOf]: Buffer;
}

/** The buffer that `value` stands for, or else `value` itself. It may run the caller's getter. */
export function resolveBuffer<V>(value: V): V extends StandsFor<infer Buffer> ? Buffer : V {
  const buffer =
    typeof value === "object" && value !== null ? (value as Partial<StandsFor<unknown>>)[bufferOf] : undefined;
  return (buffer ?? value) as never;
}

/** @internal Only memory from this copy of the package has this key. Every launch checks it, and `instanceof` is slower. */
export const isMemory: unique symbol = Symbol("isMemory");

/** A resource that work can read and write: memory, an array, a texture or a library's handle. */
export type TrackedResource = ContextResource<TrackedHandle>;

export type Operand =
  TrackedResource | { readonly [memoryOf]: TrackedResource } | StandsFor<{ readonly [memoryOf]: TrackedResource }>;

export interface Operands {
  reads?: readonly Operand[];
  writes?: readonly Operand[];
}

type Wrapper = { [memoryOf]?: TrackedResource & { [isMemory]?: true } } | null | undefined;

/** @internal It may run the caller's getters. */
export function resourceOf(doing: string, option: string, operand: unknown): TrackedResource {
  const memory = (operand as Wrapper)?.[memoryOf];
  if (memory?.[isMemory] === true) return memory;
  const resource = memory ?? (resolveBuffer(operand) as Wrapper)?.[memoryOf] ?? operand;
  if (resource instanceof ContextResource && resource.held instanceof TrackedHandle) return resource;
  throw new TypeError(
    `${doing}: ${option} takes buffers, arrays, textures and native resources, but got ${describe(operand)}.`,
  );
}

const NO_RESOURCES: readonly TrackedResource[] = [];

/** @internal */
export function resourcesOf(doing: string, option: string, list: unknown): readonly TrackedResource[] {
  if (list === undefined) return NO_RESOURCES;
  if (!Array.isArray(list)) throw new TypeError(`${doing}: ${option} must be an array, but got ${describe(list)}.`);
  const resources = new Array<TrackedResource>(list.length);
  for (let i = 0; i < resources.length; i++) resources[i] = resourceOf(doing, option, list[i]);
  return resources;
}

/** @internal An access to a resource by work that runs on `driver`. It runs none of the caller's code. */
export function accessTo(doing: string, driver: DriverContext, resource: TrackedResource, writes: boolean): Access {
  const handle = resource.live(doing);
  handle.checkUsable(doing, driver, writes);
  return writes ? writing(handle) : reading(handle);
}

/** @internal The options `reads` and `writes`. Reading them may run getters that dispose things, so it comes first. */
export class OperandList {
  readonly reads: readonly TrackedResource[];
  readonly writes: readonly TrackedResource[];

  constructor(
    readonly doing: string,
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
  const memory = (operand as Wrapper)?.[memoryOf];
  const { ref } = memory?.[isMemory] === true ? memory : resourceOf("writeCount", "the argument", operand);
  const { history, readsCountAsWrites } = ref.live("writeCount");
  // A kernel only counts as reading its module, but may write to the module's variables.
  return readsCountAsWrites === true ? history.writes + history.reads : history.writes;
}

/** As `writeCount`, but reads change it too. */
export function accessCount(operand: Operand): number {
  const { history } = resourceOf("accessCount", "the argument", operand).live("accessCount");
  return history.writes + history.reads;
}
