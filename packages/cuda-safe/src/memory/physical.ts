import {
  CU_MEM_CREATE_USAGE_TILE_POOL,
  CUmemAllocationGranularity_flags,
  CUmemAllocationProp,
  CUmemAllocationType,
  cuMemCreate,
  cuMemGetAllocationGranularity,
  cuMemRelease,
} from "cuda-sys/driver";
import type { Context } from "../context/context.js";
import { check } from "../device/errors.js";
import { outsideCapture } from "../ordering/capture.js";
import { type ContextHandle, ContextResource } from "../ordering/context-handle.js";
import { TrackedHandle } from "../ordering/tracked-handle.js";
import type { DriverContext } from "../ownership/driver-context.js";
import { checkInteger } from "../values/checks.js";
import { describe } from "../values/describe.js";
import { deviceLocation } from "./pool-handle.js";
import { acquireMemory } from "./reclaim.js";

function properties(driver: DriverContext, tilePool: boolean): CUmemAllocationProp {
  return new CUmemAllocationProp({
    type: CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED,
    location: deviceLocation(driver.device),
    allocFlags: { usage: tilePool ? CU_MEM_CREATE_USAGE_TILE_POOL : 0 },
  });
}

/** @internal The unit of physical memory, address ranges and mappings, in bytes. */
export function granularity(driver: DriverContext, tilePool = false): number {
  const bytes = new BigUint64Array(1);
  const minimum = CUmemAllocationGranularity_flags.CU_MEM_ALLOC_GRANULARITY_MINIMUM;
  driver.enter();
  const status = cuMemGetAllocationGranularity(bytes, properties(driver, tilePool), minimum);
  check(status, cuMemGetAllocationGranularity, "read the allocation granularity");
  return Number(bytes[0]);
}

/** @internal */
export function roundToGranularity(what: string, bytes: number, unit: number): number {
  return Math.ceil(checkInteger(what, bytes, 1, 2 ** 52) / unit) * unit;
}

export class PhysicalHandle extends TrackedHandle {
  bytes = 0;
  #mapped = false;

  /** Orders accesses through `user` with those through earlier mappings of these bytes, unless both were mapped before. */
  shareHistory(user: TrackedHandle, userIsNew: boolean): void {
    if (!this.#mapped) this.history = user.history;
    else if (userIsNew) user.history = this.history;
    this.#mapped = true;
  }

  override checkUsable(doing: string): void {
    throw new TypeError(`${doing}: physical memory has no address. Map it, and use the mapping.`);
  }

  protected override destroy(): void {
    super.destroy();
    this.driver.unpooledBytes -= this.bytes;
  }
}

/** @internal `bytes` is a multiple of the granularity. */
export function createPhysical(contextHandle: ContextHandle, bytes: number, tilePool: boolean): PhysicalHandle {
  const { driver } = contextHandle;
  const native = acquireMemory(driver, "device", bytes, {
    call: cuMemCreate,
    create: (slot) => cuMemCreate(slot, bytes, properties(driver, tilePool), 0),
    destroy: cuMemRelease,
    doing: "allocate physical memory",
  });
  const handle = new PhysicalHandle(driver, native, [contextHandle]);
  handle.bytes = bytes;
  handle.releasedBytes = bytes;
  driver.unpooledBytes += bytes;
  return handle;
}

/** Device memory with no address yet. Map it into an `AddressRange`, or as a tile pool into an array. */
export class PhysicalMemory extends ContextResource<PhysicalHandle> {
  readonly #tilePool: boolean;

  /** @internal */
  constructor(context: Context, wanted: number, tilePool: boolean) {
    const { driver } = context.held;
    const bytes = roundToGranularity("allocPhysical: the size in bytes", wanted, granularity(driver, tilePool));
    const handle = outsideCapture("allocate physical memory", () => createPhysical(context.held, bytes, tilePool));
    super(context, handle.countAsLive(bytes), context.held.ownerRecord("physicalMemory", bytes));
    this.#tilePool = tilePool;
  }

  /** What was asked for, rounded up to `context.allocationGranularity`. */
  get byteLength(): number {
    return this.held.bytes;
  }

  get tilePool(): boolean {
    return this.#tilePool;
  }

  /** The raw `CUmemGenericAllocationHandle`. */
  get handle(): bigint {
    return this.live("handle").raw;
  }

  /** @internal */
  static forMapping(doing: string, value: unknown, tilePool: boolean): PhysicalHandle {
    if (!(value instanceof PhysicalMemory)) {
      throw new TypeError(`${doing}: expected the result of allocPhysical(), but got ${describe(value)}.`);
    }
    value.live(doing);
    if (value.#tilePool === tilePool) return value.held;
    throw new TypeError(`${doing}: the physical memory must be allocated with { tilePool: ${tilePool} }.`);
  }

  /** @internal */
  override summary(): object {
    return { byteLength: this.byteLength, tilePool: this.#tilePool };
  }
}
