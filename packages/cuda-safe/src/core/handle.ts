// Ownership of native objects. A handle is freed when its owner, its children, and the graphs, transfers and
// views that use it have all let go. Freeing never waits and never throws: what cannot go yet is swept up later.
import { isSticky } from "../errors.js";
import { now, setTimeout } from "./clock.js";
import type { Claim } from "./resource.js";

let postponed: Handle[] = [];
let sweepTimer: NodeJS.Timeout | undefined;
let frozen = false;
let sweeping = false;
let sweepsPutOff = 0;

export abstract class Handle {
  // Not `#private`: with this many subclasses V8 takes its slowest path for those.
  private references = 1;
  private freed = false;
  private isPostponed = false;
  private readonly parents: Handle[];

  constructor(parents: Handle[]) {
    this.parents = parents;
    for (const parent of parents) parent.retain();
  }

  /** Releases the native object, or returns false to be asked again later. */
  protected abstract free(): boolean;

  /** Runs when the owner has outlived the job that made it. */
  ownedBy(_owner: WeakRef<Claim>): void {}

  /** Runs when the owner is disposed or collected, before it lets go. */
  disowned(_collected: boolean): void {}

  retain(): this {
    if (this.freed) throw new Error(`cuda-safe has a bug: it used a ${this.constructor.name} after freeing it.`);
    // One that is waiting to be freed is taken back by this, and the next sweep passes it over.
    this.references++;
    return this;
  }

  release(): void {
    if (--this.references > 0 || (!frozen && this.tryFree())) return;
    if (!this.isPostponed) postponed.push(this);
    this.isPostponed = true;
    scheduleSweep(5);
  }

  addParent(parent: Handle): void {
    this.parents.push(parent.retain());
  }

  private tryFree(): boolean {
    try {
      if (!this.free()) return false;
    } catch (error) {
      // After a fault no later try can do better.
      if (!isSticky(error)) return false;
    }
    this.freed = true;
    for (const parent of this.parents) parent.release();
    return true;
  }

  /** For calls that a loop may make: it sweeps seldom enough that each call pays for 8 handles at most. */
  static sweepIfDue(): void {
    if (postponed.length > 0 && 8 * ++sweepsPutOff >= postponed.length) Handle.sweep();
  }

  /** Frees what has become free since it was postponed. */
  static sweep(): void {
    if (frozen || sweeping) return;
    sweepsPutOff = 0;
    sweeping = true;
    // Freeing one handle may postpone its parents, which join the list while it is being walked.
    const remaining: Handle[] = [];
    for (const handle of postponed) {
      handle.isPostponed = handle.references === 0 && !handle.freed && !handle.tryFree();
      if (handle.isPostponed) remaining.push(handle);
    }
    postponed = remaining;
    sweeping = false;
  }
}

function scheduleSweep(milliseconds: number): void {
  if (sweepTimer) return;
  sweepTimer = setTimeout(() => {
    sweepTimer = undefined;
    const start = now();
    Handle.sweep();
    if (postponed.length > 0) scheduleSweep(Math.max(5, 50 * (now() - start)));
  }, milliseconds).unref();
}

/** Frees nothing until the result is called. Most of the calls involved would break a capture, for one. */
export function freezeReleases(): () => void {
  const [wasFrozen, count] = [frozen, postponed.length];
  frozen = true;
  return () => {
    frozen = wasFrozen;
    if (postponed.length > count) Handle.sweepIfDue();
  };
}

/** Runs `make`, which finishes setting up what `handle` stands for, and lets go of the handle if that fails. */
export function orRelease<T>(handle: Handle, make: () => T): T {
  try {
    return make();
  } catch (error) {
    handle.release();
    throw error;
  }
}
