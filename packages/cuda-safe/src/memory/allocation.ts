import { dropHold } from "cuda-sys/host";
import type { ContextHandle } from "../ordering/context-handle.js";
import { checkRestriction } from "../ordering/restriction.js";
import type { StreamHandle } from "../ordering/stream-handle.js";
import { TrackedHandle } from "../ordering/tracked-handle.js";
import { withRelaxedCaptureMode } from "../ownership/capture-mode.js";
import { type DriverContext, perContext } from "../ownership/driver-context.js";
import type { NativeHandle } from "../ownership/native-handle.js";
import type { RefCounted } from "../ownership/ref-counted.js";
import type { Block } from "../ownership/release-backlog.js";
import type { OwnerRef } from "../ownership/resource.js";
import type { MemoryKind } from "../ownership/statistics.js";
import { addRange } from "./address-index.js";
import type { DeviceMemory } from "./device-memory.js";
import type { ErrorMarkKind } from "./error-mark.js";
import type { HostViews } from "./host-views.js";

export interface AllocationSpec {
  kind: MemoryKind;
  address: bigint;
  bytes: number;
  contextHandle: ContextHandle;
  /** The default stream of its transfers. */
  stream: StreamHandle;
  /** Undefined where there is nothing to release: for empty memory, or memory that belongs to something else. */
  native?: NativeHandle;
  /** In place of `native`, where the release waits for running kernels. */
  block?: Block | undefined;
  parents?: RefCounted[];
}

/** The managed memory that this thread has allocated in a context, and not released. */
export const managedAllocationsOf = perContext(() => new Set<Allocation>());

/** One block of memory, which any number of slices may share. */
export class Allocation extends TrackedHandle {
  readonly address: bigint;
  readonly bytes: number;
  readonly contextHandle: ContextHandle;
  readonly stream: StreamHandle;
  /** How many of those bytes its present owner asked for. */
  requestedBytes = 0;
  /** Whether its present owner has given its address out. */
  addressKnown = false;
  /** How often it has lost its last owner. Pools and captures then give it to an unrelated one. */
  generation = 0;
  errorMark: DeviceMemory | undefined = undefined;
  errorMarkKind: ErrorMarkKind | undefined = undefined;
  views: HostViews | undefined = undefined;
  /** The list that takes it for reuse when it is disposed, if the current capture allocated it. */
  reusableVia: Allocation[] | undefined = undefined;
  /** Whether other threads may hold its memory too. If so, `native` is only this thread's hold, and is never reused. */
  isHold = false;

  constructor(spec: AllocationSpec) {
    super(spec.stream.driver, spec.block?.native ?? spec.native, [
      spec.contextHandle,
      spec.stream,
      ...(spec.parents ?? []),
    ]);
    this.kind = spec.kind;
    this.address = spec.address;
    this.bytes = spec.bytes;
    this.requestedBytes = spec.bytes;
    this.contextHandle = spec.contextHandle;
    this.stream = spec.stream;
    if (!spec.block) return;
    this.block = spec.block;
    this.releasedBytes = spec.block.bytes;
    if (this.kind === "managed") managedAllocationsOf(this.driver).add(this);
  }

  /** The pool that it came from, if any. */
  get rawPool(): bigint | undefined {
    return undefined;
  }

  override checkUsable(doing: string, driver: DriverContext, writes: boolean): void {
    checkRestriction(doing, this.history.restriction, writes);
    if (driver === this.driver || this.kind !== "device" || this.bytes === 0 || this.driver.accessibleFrom.has(driver))
      return;
    throw new TypeError(
      `${doing}: this runs on device ${driver.device.ordinal}, but a buffer is on device ${this.driver.device.ordinal}. ` +
        "Copy it over, or call enablePeerAccess() first.",
    );
  }

  override indexOwner(owner: WeakRef<OwnerRef>): (() => void) | undefined {
    return this.bytes > 0 ? addRange(this.address, this.bytes, owner) : undefined;
  }

  get hasOwner(): boolean {
    return this.owners > 0;
  }

  dropMarkIfUnowned(): void {
    const mark = this.errorMark;
    if (this.errorMarkKind === undefined || this.hasOwner) return;
    this.errorMark = undefined;
    this.errorMarkKind = undefined;
    mark?.dispose();
  }

  override disowned(collected: boolean): void {
    super.disowned(collected);
    this.addressKnown = false;
    this.generation++;
    this.dropMarkIfUnowned();
    this.reusableVia?.push(this);
    this.views?.disowned(collected);
  }

  protected override destroy(): void {
    this.history.reattachToGpu?.();
    if (this.isHold) this.dropHold();
    else super.destroy();
    if (this.kind === "managed") managedAllocationsOf(this.driver).delete(this);
  }

  private dropHold(): void {
    withRelaxedCaptureMode("release shared memory", () => dropHold((this.native as NativeHandle).release));
    if (this.block?.onDevice) this.driver.unpooledBytes -= this.block.bytes;
  }
}
