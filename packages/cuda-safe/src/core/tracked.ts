import { besideCaptures } from "./capture-mode.js";
import type { DriverContext } from "./driver-context.js";
import { Handle } from "./handle.js";
import type { Native } from "./native.js";
import type { Block } from "./release-backlog.js";
import { type MemoryKind, unreleased } from "./statistics.js";
import type { Timeline } from "./timeline.js";
import { Usage } from "./usage.js";

/** A native object that GPU work uses, and which is therefore freed only after its last use. */
export class TrackedHandle extends Handle {
  /** Shared between handles that reach the same bytes. */
  usage = new Usage<Timeline>();
  /** Whether reads are ordered like writes. */
  exclusive = false;
  /** Whether `checkUsable` may give another answer later. */
  accessCanChange = false;
  /** The memory that its release gives back. */
  releasedBytes = 0;
  releasedKind: MemoryKind = "device";
  /** Set where the release would wait for running kernels. */
  block: Block | undefined = undefined;
  #lastUses: [Timeline, number][] | undefined = undefined;

  /** Without `native` there is nothing to release but the parents. */
  constructor(
    readonly driver: DriverContext,
    readonly native: Native | undefined,
    parents: Handle[],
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

  override disowned(_collected: boolean): void {
    if (this.usage.transfers === undefined) return;
    this.usage.disposedBytes += this.releasedBytes;
    unreleased.inUse[this.releasedKind] += this.releasedBytes;
  }

  /** For a handle that nothing holds any more: whether the work that used it is over. */
  protected isUnused(): boolean {
    // Taken once: a shared usage may go on being used through another handle.
    if (!this.#lastUses) unreleased.inUse[this.releasedKind] += this.releasedBytes;
    this.#lastUses ??= this.usage.conflicts(true);
    return this.#lastUses.every(([timeline, position]) => timeline.reached(position));
  }

  protected free(): boolean {
    if (!this.isUnused()) return false;
    this.destroy();
    unreleased.inUse[this.releasedKind] -= this.releasedBytes;
    return true;
  }

  /** If this throws, it is called again later. */
  protected destroy(): void {
    if (this.block) this.block.backlog.queue(this.block);
    else if (this.native) releaseNow(this.native);
  }
}

/** For a release that waits for no kernel. */
export function releaseNow(native: Native): void {
  besideCaptures("release a resource", () => native.release.run());
}

/** One operand of an operation. */
export interface Use {
  readonly handle: TrackedHandle;
  readonly writes: boolean;
}

export function reading(handle: TrackedHandle): Use {
  return { handle, writes: handle.exclusive };
}

export function writing(handle: TrackedHandle): Use {
  return { handle, writes: true };
}
