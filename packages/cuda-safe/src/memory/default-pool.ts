// The pool behind a context's `alloc`, which keeps a bounded amount of unused memory.
import { sharedInThread } from "cuda-sys/host";
import type { DriverContext } from "../core/driver-context.js";
import { Handle } from "../core/handle.js";
import type { Native } from "../core/native.js";
import { createPool, PoolHandle } from "./pool-handle.js";

/** Copies of this package share it, so a change to its layout needs a new key below. */
interface PoolState {
  readonly native: Native;
  usedBytes: number;
  /** As last given to the driver. */
  threshold: number;
  /** Whether the threshold is the caller's, and so left alone. */
  fixed: boolean;
}

export class DefaultPool extends PoolHandle {
  /** The most unused memory that it keeps. */
  readonly #cap: number;
  readonly #state: PoolState;
  #freedSinceShrinking = 0;
  #shrinking = false;

  private constructor(driver: DriverContext, state: PoolState, cap: number) {
    super(driver, state.native);
    this.#state = state;
    this.#cap = cap;
  }

  /** A pool that `lasts` as long as the thread serves every copy of the package in it, so that reloading adds none. */
  static open(driver: DriverContext, lasts: boolean): DefaultPool {
    const cap = Math.min(Math.floor(driver.device.totalMemory / 16), 2 ** 30);
    const create = (): PoolState => ({ native: createPool(driver), usedBytes: 0, threshold: cap, fixed: false });
    const state = lasts ? sharedInThread(`cuda-safe pool of ${driver.raw}`, create) : create();
    const pool = new DefaultPool(driver, state, cap);
    if (lasts) pool.retain();
    return pool.setUp(state.threshold);
  }

  override get releaseThreshold(): number {
    return this.#state.fixed ? super.releaseThreshold : this.#cap;
  }

  override setReleaseThreshold(bytes: number): void {
    this.writeThreshold(bytes);
    this.#state.threshold = bytes;
    this.#state.fixed = true;
  }

  /** The driver's threshold counts memory in use too. It follows that in steps, or a large model would leave no cache. */
  override noteUse(bytes: number): void {
    const state = this.#state;
    const step = Math.ceil(this.#cap / 2);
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
    if (bytes < 0) this.#freedSinceShrinking -= bytes;
    if (this.#freedSinceShrinking > step && !this.#shrinking) this.#shrink();
  }

  /** The driver gives memory back only in a synchronizing call, and the program may never wait again. */
  #shrink(): void {
    this.#shrinking = true;
    new Shrinking(this, () => {
      this.#shrinking = false;
      this.#freedSinceShrinking = 0;
    }).release();
  }
}

/** Is swept like a release, until a synchronizing call has covered the pool's frees. */
class Shrinking extends Handle {
  constructor(
    private readonly pool: PoolHandle,
    private readonly done: () => void,
  ) {
    super([pool]);
  }

  protected free(): boolean {
    if (!this.pool.frees.settle()) return false;
    this.done();
    return true;
  }
}
