import type { DriverContext } from "../core/driver-context.js";
import type { Handle } from "../core/handle.js";
import type { Home } from "../core/home.js";
import type { Native } from "../core/native.js";
import type { Block } from "../core/release-backlog.js";
import type { Claim } from "../core/resource.js";
import { countBytes, type MemoryKind } from "../core/statistics.js";
import type { StreamHandle } from "../core/stream-handle.js";
import { TrackedHandle } from "../core/tracked.js";
import { addRange, type IndexedRange, removeRange } from "./address-index.js";
import type { HostViews } from "./host-views.js";

export interface AllocationSpec {
  kind: MemoryKind;
  address: bigint;
  bytes: number;
  home: Home;
  /** The default stream of its transfers. */
  stream: StreamHandle;
  /** Undefined where there is nothing to release: for empty memory, or memory that belongs to something else. */
  native?: Native;
  /** In place of `native`, where the release waits for running kernels. */
  block?: Block | undefined;
  /** Whether it counts in `memoryStats()`. */
  counted?: boolean;
  parents?: Handle[];
}

/** The managed memory that this thread has allocated and not released. */
export const managedAllocations = new Set<Allocation>();

/** One block of memory, which any number of slices may share. */
export class Allocation extends TrackedHandle {
  readonly kind: MemoryKind;
  readonly address: bigint;
  readonly bytes: number;
  readonly home: Home;
  readonly stream: StreamHandle;
  readonly #counted: boolean;
  #indexed: IndexedRange | undefined = undefined;
  /** Whether its present owner has given its address out. */
  addressKnown = false;
  views: HostViews | undefined = undefined;

  constructor(spec: AllocationSpec) {
    super(spec.home.driver, spec.block?.native ?? spec.native, [spec.home, spec.stream, ...(spec.parents ?? [])]);
    this.kind = spec.kind;
    this.address = spec.address;
    this.bytes = spec.bytes;
    this.home = spec.home;
    this.stream = spec.stream;
    this.#counted = spec.counted === true;
    if (this.#counted) countBytes(this.kind, this.bytes);
    if (!spec.block) return;
    this.block = spec.block;
    this.releasedBytes = spec.block.bytes;
    this.releasedKind = this.kind;
    if (this.kind === "managed") managedAllocations.add(this);
  }

  override checkUsable(doing: string, driver: DriverContext, _writes: boolean): void {
    if (driver === this.driver || this.kind !== "device" || this.bytes === 0 || this.driver.accessibleFrom.has(driver))
      return;
    throw new TypeError(
      `${doing}: this runs on device ${driver.device.ordinal}, but a buffer is on device ${this.driver.device.ordinal}. ` +
        "Copy it over, or call enablePeerAccess() first.",
    );
  }

  override ownedBy(owner: WeakRef<Claim>): void {
    if (this.bytes > 0) this.#indexed = addRange(this.address, this.bytes, owner);
  }

  override disowned(collected: boolean): void {
    super.disowned(collected);
    if (this.#indexed) removeRange(this.#indexed);
    this.#indexed = undefined;
    this.addressKnown = false;
    if (this.#counted) countBytes(this.kind, -this.bytes);
    if (!collected) this.views?.ownerDisposed();
  }

  protected override destroy(): void {
    this.usage.takeFromHost?.();
    super.destroy();
    managedAllocations.delete(this);
  }
}
