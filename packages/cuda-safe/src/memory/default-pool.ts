// The pool behind a context's `alloc`, which keeps a bounded amount of unused memory.

import { adoptPool, sharedInThread } from "cuda-sys/host";
import type { ContextHandle } from "../ordering/context-handle.js";
import type { DriverContext } from "../ownership/driver-context.js";
import type { NativeHandle } from "../ownership/native-handle.js";
import { retryUntilDone } from "../ownership/ref-counted.js";
import { createPool, PoolHandle } from "./pool-handle.js";
import { isOutOfMemory } from "./reclaim.js";

/** Copies of this package share it, so a change to its layout needs a new key below. */
interface PoolState {
  readonly native: NativeHandle;
  /** For an adopted pool: what the driver counts as used, although it was freed. */
  readonly miscountedBytes?: number;
  usedBytes: number;
  /** As last given to the driver. */
  threshold: number;
  /** Whether the threshold is the caller's, and so left alone. */
  fixed: boolean;
}

class DefaultPool extends PoolHandle {
  /** The most unused memory that it keeps. */
  readonly #cap: number;
  readonly #step: number;
  readonly #state: PoolState;
  #freedSinceShrinking = 0;
  #shrinking = false;

  constructor(driver: DriverContext, state: PoolState, cap: number) {
    super(driver, state.native);
    // A large spare counts as unused, and so against the cap.
    this.spares.large = { mostBytes: cap, noteHeld: (bytes) => this.#moveThreshold(-bytes) };
    this.#state = state;
    this.#cap = cap;
    this.#step = Math.ceil(cap / 2);
  }

  override get usedBytes(): number {
    return super.usedBytes - (this.#state.miscountedBytes ?? 0);
  }

  override get releaseThreshold(): number {
    return this.#state.fixed ? super.releaseThreshold : this.#cap;
  }

  override setReleaseThreshold(bytes: number): void {
    this.writeThreshold(bytes);
    this.#state.threshold = bytes;
    this.#state.fixed = true;
  }

  /** The driver's threshold counts memory in use too. So it is raised in steps as use grows, or a large model would leave no cache. */
  #moveThreshold(bytes: number): void {
    const state = this.#state;
    const step = this.#step;
    state.usedBytes += bytes;
    const threshold = this.#cap + step * Math.floor(state.usedBytes / step);
    try {
      if (!state.fixed && threshold !== state.threshold) {
        this.writeThreshold(threshold);
        state.threshold = threshold;
      }
    } catch {
      // The next allocation or free tries again.
    }
  }

  override noteUse(bytes: number): void {
    this.#moveThreshold(bytes);
    if (bytes < 0) this.#freedSinceShrinking -= bytes;
    if (this.#freedSinceShrinking > this.#step && !this.#shrinking) this.#shrink();
  }

  /** The driver gives memory back only in a synchronizing call, and the program may never wait again. */
  #shrink(): void {
    this.#shrinking = true;
    retryUntilDone(this, () => {
      this.#shrinking = !this.frees.settle();
      if (!this.#shrinking) this.#freedSinceShrinking = 0;
      return !this.#shrinking;
    });
  }
}

/** Memory that an ended Worker has shared keeps its pool. Using that pool again keeps them from piling up. */
function adoptOrCreatePool(driver: DriverContext): Pick<PoolState, "native" | "miscountedBytes"> {
  const adopted = adoptPool(driver.raw);
  if (!adopted) return { native: createPool(driver) };
  const { release, miscountedBytes } = adopted;
  return { native: { raw: release.handle, release }, miscountedBytes };
}

/** Null for a context that has to do without. */
const defaultPools = new WeakMap<ContextHandle, PoolHandle | null>();

/** A permanent context's pool serves every copy of the package in its thread, so that reloading adds none. */
export function defaultPool(contextHandle: ContextHandle): PoolHandle {
  const known = defaultPools.get(contextHandle);
  if (known) return known;
  const { driver, permanent } = contextHandle;
  const cap = Math.min(Math.floor(driver.device.totalMemory / 16), 2 ** 30);
  const create = (): PoolState => ({ ...adoptOrCreatePool(driver), usedBytes: 0, threshold: cap, fixed: false });
  const state = permanent ? sharedInThread(`cuda-safe pool of ${driver.raw}`, create) : create();
  const pool = new DefaultPool(driver, state, cap);
  if (permanent) pool.retain();
  contextHandle.addParent(pool.setUp(state.threshold));
  pool.release();
  defaultPools.set(contextHandle, pool);
  return pool;
}

/** Null if the device has no pools, or the process no addresses for one. */
export function defaultPoolIfAny(contextHandle: ContextHandle): PoolHandle | null {
  const known = defaultPools.get(contextHandle);
  if (known !== undefined) return known;
  try {
    if (contextHandle.driver.device.constant("memoryPoolsSupported")) return defaultPool(contextHandle);
  } catch (error) {
    if (!isOutOfMemory(error)) throw error;
  }
  defaultPools.set(contextHandle, null);
  return null;
}
