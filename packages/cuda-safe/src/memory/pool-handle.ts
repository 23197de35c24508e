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
import { besideCaptures } from "../core/capture-mode.js";
import type { DriverContext } from "../core/driver-context.js";
import { Handle, orRelease } from "../core/handle.js";
import type { Home } from "../core/home.js";
import type { Native } from "../core/native.js";
import { acquireMemory, pools } from "../core/reclaim.js";
import { countBytes } from "../core/statistics.js";
import type { StreamHandle } from "../core/stream-handle.js";
import { exposedFrees } from "../core/submit.js";
import { releaseNow } from "../core/tracked.js";
import type { Device } from "../device.js";
import { check } from "../errors.js";
import { Allocation } from "./allocation.js";
import { QueuedFrees } from "./queued-frees.js";

const FREEING = "free device memory";
const MOST_SPARES = 8;
const LARGEST_SPARE = 16 << 20;

export function deviceLocation(device: Device): { type: CUmemLocationType; id: number } {
  return { type: CUmemLocationType.CU_MEM_LOCATION_TYPE_DEVICE, id: device.ordinal };
}

export class PooledAllocation extends Allocation {
  #offered = false;

  constructor(
    readonly pool: PoolHandle,
    home: Home,
    stream: StreamHandle,
    bytes: number,
    native: Native,
  ) {
    super({ kind: "device", address: native.raw, bytes, home, stream, native, counted: true, parents: [pool] });
    pool.noteUse(bytes);
    stream.timeline.position++;
    this.usage.note(stream.timeline, true);
  }

  reuse(): this {
    this.#offered = false;
    countBytes("device", this.bytes);
    return this.retain();
  }

  protected override free(): boolean {
    const { spares } = this.pool;
    if (this.#offered) {
      const index = spares.indexOf(this);
      if (index >= 0) spares.splice(index, 1);
    } else if (
      !this.stream.borrowed &&
      spares.length < MOST_SPARES &&
      this.bytes <= LARGEST_SPARE &&
      this.usage.isOnlyOn(this.stream.timeline)
    ) {
      // It waits among the postponed handles, so the next sweep frees it unless it is taken first.
      this.#offered = true;
      spares.push(this);
      return false;
    }
    this.#offered = true;
    try {
      return besideCaptures(FREEING, () => this.#freeInOrder());
    } catch {
      return super.free();
    }
  }

  /** On the stream of its last use if that is still open, so that no other stream is held up. */
  #freeInOrder(): boolean {
    const last = this.usage.lastLine;
    const own = this.stream.timeline.closed ? this.home.stream.timeline : this.stream.timeline;
    const timeline = last && !last.closed && last.driver === this.driver ? last : own;
    if (timeline.isInRawCapture()) return false;
    if (this.usage.conflicts(true).some(([line, position]) => line.isHiddenByCapture(position))) return false;
    this.usage.order(timeline, true);
    timeline.activity?.beginWork(timeline.raw);
    try {
      check(this.native?.release.runAs(cuMemFreeAsync, timeline.raw) ?? 0, cuMemFreeAsync, FREEING);
    } finally {
      timeline.activity?.endWork();
    }
    this.pool.frees.note(timeline);
    this.pool.noteUse(-this.bytes);
    return true;
  }

  /** Only where the free in stream order failed. */
  protected override destroy(): void {
    super.destroy();
    this.pool.noteUse(-this.bytes);
  }
}

export function createPool(driver: DriverContext): Native {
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

export class PoolHandle extends Handle {
  readonly spares: PooledAllocation[] = [];
  readonly frees = new QueuedFrees();

  constructor(
    readonly driver: DriverContext,
    readonly native: Native,
  ) {
    super([driver]);
    pools.add(this);
  }

  static create(driver: DriverContext, releaseThreshold: number): PoolHandle {
    return new PoolHandle(driver, createPool(driver)).setUp(releaseThreshold);
  }

  /** If this fails, it lets go of the pool. */
  setUp(releaseThreshold: number): this {
    return orRelease(this, () => {
      this.writeThreshold(releaseThreshold);
      for (const peer of this.driver.accessibleFrom) this.openTo(peer.device);
      return this;
    });
  }

  /** Is told of each allocation from the driver's pool, and with a negative number, of each free. */
  noteUse(_bytes: number): void {}

  /** The raw pool, for code that is not ours. */
  expose(): bigint {
    exposedFrees.add(this.frees);
    return this.native.raw;
  }

  allocate(home: Home, stream: StreamHandle, bytes: number): Allocation {
    const { spares } = this;
    for (let i = spares.length - 1; i >= 0; i--) {
      const spare = spares[i];
      if (spare.bytes !== bytes || spare.stream !== stream) continue;
      spares[i] = spares[spares.length - 1];
      spares.pop();
      return spare.reuse();
    }
    const native = acquireMemory(this.driver, "device", bytes, {
      call: cuMemAllocFromPoolAsync,
      create: (slot) => cuMemAllocFromPoolAsync(slot, bytes, this.native.raw, stream.raw),
      destroy: cuMemFree,
      doing: "allocate device memory",
    });
    return new PooledAllocation(this, home, stream, bytes, native);
  }

  attribute(attribute: CUmemPool_attribute): number {
    const value = new BigUint64Array(1);
    this.driver.enter();
    check(cuMemPoolGetAttribute(this.native.raw, attribute, value), cuMemPoolGetAttribute, "ask about a memory pool");
    return value[0] > Number.MAX_SAFE_INTEGER ? Infinity : Number(value[0]);
  }

  get reservedBytes(): number {
    return this.attribute(CUmemPool_attribute.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT);
  }

  get releaseThreshold(): number {
    return this.attribute(CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD);
  }

  setReleaseThreshold(bytes: number): void {
    this.writeThreshold(bytes);
  }

  protected writeThreshold(bytes: number): void {
    const value = BigUint64Array.of(bytes === Infinity ? 2n ** 64n - 1n : BigInt(bytes));
    this.driver.enter();
    const status = cuMemPoolSetAttribute(this.native.raw, CUmemPool_attribute.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, value);
    check(status, cuMemPoolSetAttribute, "set a memory pool's release threshold");
  }

  openTo(device: Device): void {
    const flags = CUmemAccess_flags.CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
    const access = new CUmemAccessDesc({ location: deviceLocation(device), flags });
    this.driver.enter();
    check(
      cuMemPoolSetAccess(this.native.raw, access, 1),
      cuMemPoolSetAccess,
      `open a pool to device ${device.ordinal}`,
    );
  }

  trim(keepBytes = 0): void {
    this.driver.enter();
    check(cuMemPoolTrimTo(this.native.raw, keepBytes), cuMemPoolTrimTo, "trim a memory pool");
  }

  protected free(): boolean {
    exposedFrees.delete(this.frees);
    if (!this.frees.settle()) return false;
    releaseNow(this.native);
    pools.delete(this);
    return true;
  }
}
