// Stream-ordered allocation from a driver pool, behind a few spare blocks that need no driver call at all.

import {
  CUmemAccess_flags,
  CUmemAccessDesc,
  CUmemAllocationType,
  CUmemLocationType,
  CUmemPool_attribute,
  CUmemPoolProps,
  cuMemAllocFromPoolAsync,
  cuMemFree,
  cuMemFreeAsync,
  cuMemPoolCreate,
  cuMemPoolDestroy,
  cuMemPoolGetAttribute,
  cuMemPoolSetAccess,
  cuMemPoolSetAttribute,
  cuMemPoolTrimTo,
} from "cuda-sys/driver";
import { setSharedPoolThreshold, sharedPoolThreshold } from "cuda-sys/host";
import type { Device } from "../device/device.js";
import { check } from "../device/errors.js";
import { capture } from "../ordering/capture.js";
import type { ContextHandle } from "../ordering/context-handle.js";
import { allStreams, type StreamHandle } from "../ordering/stream-handle.js";
import { withRelaxedCaptureMode } from "../ownership/capture-mode.js";
import { type DriverContext, perContext } from "../ownership/driver-context.js";
import { type NativeHandle, releaseNow } from "../ownership/native-handle.js";
import { orRelease, RefCounted } from "../ownership/ref-counted.js";
import { Allocation } from "./allocation.js";
import { QueuedFrees } from "./queued-frees.js";
import { acquireMemory } from "./reclaim.js";
import { Spares } from "./spares.js";

const FREEING = "free device memory";

export function deviceLocation(device: Device): { type: CUmemLocationType; id: number } {
  return { type: CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE, id: device.ordinal };
}

/** Lets work on `device` use the memory of a pool of `driver`. */
export function openPoolTo(driver: DriverContext, pool: bigint, device: Device): void {
  const flags = CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  const access = new CUmemAccessDesc({ location: deviceLocation(device), flags });
  driver.enter();
  check(cuMemPoolSetAccess(pool, access, 1), cuMemPoolSetAccess, `open a pool to device ${device.ordinal}`);
}

const asNumber = (value: bigint): number => (value > Number.MAX_SAFE_INTEGER ? Infinity : Number(value));

/** This thread's pools in a context. */
export const poolsOf = perContext(() => new Set<PoolHandle>());

export class PooledAllocation extends Allocation {
  /** Whether it has had its chance to become a spare since it was last in use. */
  #offered = false;

  constructor(
    readonly pool: PoolHandle,
    contextHandle: ContextHandle,
    stream: StreamHandle,
    bytes: number,
    native: NativeHandle,
  ) {
    super({ kind: "device", address: native.raw, bytes, contextHandle, stream, native, parents: [pool] });
    pool.noteUse(bytes);
  }

  override get rawPool(): bigint {
    return this.pool.native.raw;
  }

  reuse(): this {
    this.#offered = false;
    this.history.dependencies = undefined;
    return this.retain();
  }

  protected override free(): boolean {
    // Another thread cannot follow a free in this one's stream order.
    if (this.isHold) return super.free();
    const { spares } = this.pool;
    const offered = this.#offered;
    this.#offered = true;
    if (offered) spares.remove(this);
    // The next sweep frees a spare, unless an allocation takes it first.
    else if (this.stream.isOwned && this.history.isOnlyOn(this.stream) && spares.offer(this)) return false;
    try {
      return withRelaxedCaptureMode(FREEING, () => this.#freeInOrder());
    } catch {
      return super.free();
    }
  }

  /** On the stream of its last use if that is still open, so that no other stream is held up. */
  #freeInOrder(): boolean {
    const last = this.history.lastQueue;
    const own = this.stream.closed ? this.contextHandle.stream : this.stream;
    const stream = last && !last.closed && last.driver === this.driver ? last : own;
    if (stream.isInRawCapture()) return false;
    if (this.history.conflicts(true).some(([other, position]) => other.isHiddenByCapture(position))) return false;
    this.history.order(stream, true);
    try {
      stream.run((raw) => check(this.native?.release.runAs(cuMemFreeAsync, raw) ?? 0, cuMemFreeAsync, FREEING));
    } finally {
      this.pool.frees.add(stream, stream.position);
      // The next wait then lets the pool shrink.
      stream.requireSynchronize();
    }
    this.pool.noteUse(-this.bytes);
    this.stopCounting();
    return true;
  }

  /** For a hold, which the pool no longer counts, and where the free in stream order failed. */
  protected override destroy(): void {
    super.destroy();
    if (!this.isHold) this.pool.noteUse(-this.bytes);
  }
}

export function createPool(driver: DriverContext): NativeHandle {
  const properties = new CUmemPoolProps({
    allocType: CUmemAllocationType.CU_MEM_ALLOCATION_TYPE_PINNED,
    location: deviceLocation(driver.device),
  });
  return driver.acquire({
    call: cuMemPoolCreate,
    create: (slot) => cuMemPoolCreate(slot, properties),
    destroy: cuMemPoolDestroy,
    doing: "create a memory pool",
    detail: "A pool reserves addresses for twice the device's memory, which a limit such as `ulimit -v` may not allow.",
  });
}

export class PoolHandle extends RefCounted {
  readonly spares = new Spares<PooledAllocation>();
  readonly frees = new QueuedFrees();
  /** Whether other code has the raw pool, so that any raw work may have freed its memory. */
  #exposed = false;

  constructor(
    readonly driver: DriverContext,
    readonly native: NativeHandle,
  ) {
    super([driver]);
    poolsOf(driver).add(this);
    driver.caches.add(this);
  }

  static create(driver: DriverContext, releaseThreshold: number): PoolHandle {
    return new PoolHandle(driver, createPool(driver)).setUp(releaseThreshold);
  }

  /** If this fails, it releases the pool. */
  setUp(releaseThreshold: number): this {
    return orRelease(this, () => {
      this.writeThreshold(releaseThreshold);
      for (const peer of this.driver.accessibleFrom) this.openTo(peer.device);
      return this;
    });
  }

  /** Called for each allocation from the driver's pool, and with a negative number for each free. */
  noteUse(_bytes: number): void {}

  /** The raw pool, for code that is not ours. */
  expose(): bigint {
    this.#exposed = true;
    return this.native.raw;
  }

  allocate(contextHandle: ContextHandle, stream: StreamHandle, bytes: number): Allocation {
    return this.spares.take(bytes, stream)?.reuse() ?? this.allocateNew(contextHandle, stream, bytes);
  }

  allocateNew(contextHandle: ContextHandle, stream: StreamHandle, bytes: number): Allocation {
    this.spares.freeLargeFor(bytes);
    // On a captured stream, the driver would add an allocation node to the graph.
    const on = capture ? capture.streamOutside(this.driver) : stream;
    const native = acquireMemory(this.driver, "device", bytes, {
      call: cuMemAllocFromPoolAsync,
      create: (slot) => cuMemAllocFromPoolAsync(slot, bytes, this.native.raw, on.raw),
      destroy: cuMemFree,
      doing: "allocate device memory",
    });
    const allocation = new PooledAllocation(this, contextHandle, stream, bytes, native);
    on.takePosition();
    allocation.history.record(on, true);
    return allocation;
  }

  attribute(attribute: CUmemPool_attribute): number {
    const value = new BigUint64Array(1);
    this.driver.enter();
    check(cuMemPoolGetAttribute(this.native.raw, attribute, value), cuMemPoolGetAttribute, "ask about a memory pool");
    return asNumber(value[0]);
  }

  get usedBytes(): number {
    return this.attribute(CUmemPool_attribute.CU_MEMPOOL_ATTR_USED_MEM_CURRENT);
  }

  get reservedBytes(): number {
    return this.attribute(CUmemPool_attribute.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT);
  }

  get releaseThreshold(): number {
    const own = sharedPoolThreshold(this.native.release);
    return own === undefined ? this.attribute(CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) : asNumber(own);
  }

  setReleaseThreshold(bytes: number): void {
    this.writeThreshold(bytes);
  }

  protected writeThreshold(bytes: number): void {
    const value = BigUint64Array.of(bytes === Infinity ? 2n ** 64n - 1n : BigInt(bytes));
    this.driver.enter();
    const status =
      setSharedPoolThreshold(this.native.release, value[0]) ??
      cuMemPoolSetAttribute(this.native.raw, CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, value);
    check(status, cuMemPoolSetAttribute, "set a memory pool's release threshold");
  }

  openTo(device: Device): void {
    openPoolTo(this.driver, this.native.raw, device);
  }

  trim(keepBytes = 0): void {
    this.driver.enter();
    check(cuMemPoolTrimTo(this.native.raw, keepBytes), cuMemPoolTrimTo, "trim a memory pool");
  }

  protected free(): boolean {
    if (this.#exposed) for (const stream of allStreams()) this.frees.add(stream, stream.lastRawWork);
    this.#exposed = false;
    if (!this.frees.settle()) return false;
    releaseNow(this.native);
    poolsOf(this.driver).delete(this);
    this.driver.caches.delete(this);
    return true;
  }
}
