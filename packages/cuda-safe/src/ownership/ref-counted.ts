// Reference counting for native objects. One is freed when its owners, its children, and the graphs, transfers and
// views that use it have all released it. Freeing never waits and never throws: what cannot be freed yet is retried.

import { isSticky } from "../device/errors.js";
import { now, setTimeout } from "../values/clock.js";
import type { OwnerRef } from "./resource.js";

/** Objects with no references left, whose `free` has yet to succeed. */
let postponed: RefCounted[] = [];
/** While `deferReleases` is in effect: the objects whose last reference will be released when it ends. */
let deferred: RefCounted[] | undefined;
let maySweep = true;
let sweepsSkipped = 0;
let sweepTimer: NodeJS.Timeout | undefined;

export abstract class RefCounted {
  /** How many resources own it. Each also holds one of the references. */
  owners = 0;
  // Not `#private`: with this many subclasses V8 takes its slowest path for those.
  private references = 1;
  private freed = false;
  private isPostponed = false;
  private readonly parents: RefCounted[];

  /** The `parents` stay alive until this has been freed. */
  constructor(parents: RefCounted[]) {
    this.parents = parents;
    for (const parent of parents) parent.retain();
  }

  /** Frees the native object, or returns false to be called again later. */
  protected abstract free(): boolean;

  /** Runs for an owner that has outlived the job that made it. The result runs when that owner is gone. */
  indexOwner(_owner: WeakRef<OwnerRef>): (() => void) | undefined {
    return undefined;
  }

  /** Runs when the last owner is disposed or collected, just before its reference is released. */
  disowned(_collected: boolean): void {}

  get hasOneReference(): boolean {
    return this.references === 1;
  }

  /** A postponed object can be retained again. Sweeps then skip it. */
  retain(): this {
    if (this.freed) throw new Error(`cuda-safe has a bug: it used a ${this.constructor.name} after freeing it.`);
    this.references++;
    return this;
  }

  release(): void {
    if (deferred && this.references === 1) {
      deferred.push(this);
    } else if (--this.references === 0 && !this.tryFree()) {
      if (!this.isPostponed) postponed.push(this);
      this.isPostponed = true;
      scheduleSweep(5);
    }
  }

  addParent(parent: RefCounted): void {
    this.parents.push(parent.retain());
  }

  private tryFree(): boolean {
    try {
      if (!this.free()) return false;
    } catch (error) {
      // After a kernel fault, every retry would fail too.
      if (!isSticky(error)) return false;
    }
    this.freed = true;
    for (const parent of this.parents) parent.release();
    return true;
  }

  /** For calls that a loop may make. It sweeps so seldom that the average call retries at most 8 objects. */
  static sweepIfDue(): void {
    if (postponed.length > 0 && !deferred && 8 * ++sweepsSkipped >= postponed.length) RefCounted.sweep();
  }

  /** Retries the postponed objects, and returns whether any has left the list. */
  static sweep(): boolean {
    if (!maySweep) return false;
    maySweep = false;
    sweepsSkipped = 0;
    // Freeing an object may postpone its parents, which join the list while this loop runs.
    const remaining: RefCounted[] = [];
    for (const object of postponed) {
      object.isPostponed = object.references === 0 && !object.freed && !object.tryFree();
      if (object.isPostponed) remaining.push(object);
    }
    const isShorter = remaining.length < postponed.length;
    postponed = remaining;
    maySweep = true;
    return isShorter;
  }
}

function scheduleSweep(milliseconds: number): void {
  if (sweepTimer) return;
  sweepTimer = setTimeout(() => {
    sweepTimer = undefined;
    const start = now();
    RefCounted.sweep();
    if (postponed.length > 0) scheduleSweep(Math.max(5, 50 * (now() - start)));
  }, milliseconds).unref();
}

/** Frees nothing that is released while `run` runs. Without `sweeps`, it frees nothing that was released earlier either. */
export function deferReleases<T>(sweeps: boolean, run: () => T): T {
  const outer = deferred;
  const outerMaySweep = maySweep;
  const mine: RefCounted[] = [];
  deferred = mine;
  maySweep &&= sweeps;
  try {
    return run();
  } finally {
    deferred = outer;
    maySweep = outerMaySweep;
    for (const object of mine) object.release();
  }
}

class Task extends RefCounted {
  constructor(
    parent: RefCounted,
    protected readonly free: () => boolean,
  ) {
    super([parent]);
  }
}

/** Calls `attempt` whenever a release could run, until it returns true. `subject` stays alive until then. */
export function retryUntilDone(subject: RefCounted, attempt: () => boolean): void {
  new Task(subject, attempt).release();
}

/** Runs `setUp`, and releases `object` if that throws. */
export function orRelease<T>(object: RefCounted, setUp: () => T): T {
  try {
    return setUp();
  } catch (error) {
    object.release();
    throw error;
  }
}
