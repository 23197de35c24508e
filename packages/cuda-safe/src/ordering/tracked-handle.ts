import type { DriverContext } from "../ownership/driver-context.js";
import { type NativeHandle, releaseNow } from "../ownership/native-handle.js";
import { RefCounted } from "../ownership/ref-counted.js";
import type { Block } from "../ownership/release-backlog.js";
import { byteCounts, type MemoryKind } from "../ownership/statistics.js";
import { AccessHistory } from "./access-history.js";
import type { Peers } from "./dependencies.js";
import type { StreamHandle } from "./stream-handle.js";

/** A native object that GPU work uses, and which is therefore freed only after its last use. */
export class TrackedHandle extends RefCounted {
  /** Shared between handles that reach the same bytes. */
  history = new AccessHistory<StreamHandle>();
  readsCountAsWrites = false;
  /** False if writing it leaves no result in it, as with a graph or a library's handle. */
  holdsData = true;
  /** Set if the work that names it involves other processes. */
  readonly peers: Peers | undefined = undefined;
  /** Whether `checkUsable` may give another answer later, or refuse work in this handle's own context. */
  accessCanChange = false;
  /** The kind of the memory that it holds. */
  kind: MemoryKind = "device";
  /** The memory that freeing it gives back, where that has to wait for its last use. */
  releasedBytes = 0;
  /** Set if its release waits for running kernels. */
  block: Block | undefined = undefined;
  /** What it adds to `memoryStats()` while it has an owner. */
  private countedBytes = 0;
  private lastAccesses: [StreamHandle, number][] | undefined = undefined;

  /** Without `native` there is nothing to release but the parents. */
  constructor(
    readonly driver: DriverContext,
    readonly native: NativeHandle | undefined,
    parents: RefCounted[],
  ) {
    super(parents);
  }

  get raw(): bigint {
    return this.native?.raw ?? 0n;
  }

  /** Throws if work on `driver` cannot reach this, since that would be a fault that ends all CUDA use. */
  checkUsable(doing: string, driver: DriverContext, _writes: boolean): void {
    if (driver === this.driver) return;
    const [here, there] = [driver.device.ordinal, this.driver.device.ordinal];
    throw new TypeError(
      `${doing}: this runs on device ${here}, but an operand belongs to a context on device ${there}.`,
    );
  }

  /** Call this before giving it to its first owner, or to a new one after the last was disposed. */
  countAsLive(bytes: number): this {
    this.stopCounting();
    this.countedBytes = bytes;
    byteCounts[this.kind].addLive(bytes);
    return this;
  }

  override disowned(_collected: boolean): void {
    const counts = byteCounts[this.kind];
    counts.live -= this.countedBytes;
    counts.disposed += this.countedBytes;
    if (this.history.transfers === undefined) return;
    this.history.disposedBytes += this.releasedBytes;
    counts.inUse += this.releasedBytes;
  }

  protected stopCounting(): void {
    byteCounts[this.kind].disposed -= this.countedBytes;
    this.countedBytes = 0;
  }

  /** For a handle with no references left: whether the work that used it is over. */
  protected isUnused(): boolean {
    if (!this.lastAccesses) byteCounts[this.kind].inUse += this.releasedBytes;
    // Read once, since other handles may go on adding to a shared history.
    this.lastAccesses ??= this.history.conflicts(true);
    return this.lastAccesses.every(([stream, position]) => stream.reached(position));
  }

  protected free(): boolean {
    if (!this.isUnused()) return false;
    this.destroy();
    this.stopCounting();
    byteCounts[this.kind].inUse -= this.releasedBytes;
    return true;
  }

  /** If this throws, it is called again later. */
  protected destroy(): void {
    if (this.block) this.block.backlog.queue(this.block);
    else if (this.native) releaseNow(this.native);
  }
}

/** One operand of an operation. */
export interface Access {
  readonly handle: TrackedHandle;
  readonly writes: boolean;
}

export function reading(handle: TrackedHandle): Access {
  return { handle, writes: handle.readsCountAsWrites };
}

export function writing(handle: TrackedHandle): Access {
  return { handle, writes: true };
}
