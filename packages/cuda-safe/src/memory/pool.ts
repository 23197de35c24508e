import { type CUmemoryPool, CUmemPool_attribute } from "cuda-sys/driver";
import type { Context } from "../context.js";
import { refuseInCapture } from "../core/capture.js";
import { Handle } from "../core/handle.js";
import { finishReleases } from "../core/reclaim.js";
import { type Deed, Resource } from "../core/resource.js";
import type { Stream } from "../stream.js";
import { checkInteger, checkOptions } from "../values/checks.js";
import { allocateDevice } from "./allocate.js";
import type { DeviceMemory } from "./device-memory.js";
import type { PoolHandle } from "./pool-handle.js";

/** @internal */
export function checkThreshold(value: unknown): number {
  return value === Infinity ? value : checkInteger("releaseThreshold", value);
}

/** Device memory that is reused without going back to the system, which makes allocation about 100 times faster. */
export class MemoryPool extends Resource<PoolHandle> {
  readonly #context: Context;
  readonly #isDefault: boolean;

  /** @internal */
  constructor(context: Context, handle: PoolHandle, from: Deed | Context) {
    super(handle, from);
    this.#context = context;
    this.#isDefault = from === context;
  }

  get context(): Context {
    return this.#context;
  }

  get handle(): CUmemoryPool {
    return this.live("handle").expose();
  }

  alloc(bytes: number, options?: { stream?: Stream | undefined }): DeviceMemory {
    const { stream } = checkOptions("pool.alloc", options, ["stream"]);
    return allocateDevice(this.#context, bytes, stream, this.live("pool.alloc"));
  }

  /** How many bytes the pool may keep when a stream is synchronized. `Infinity` keeps all. */
  get releaseThreshold(): number {
    return this.#swept().releaseThreshold;
  }

  set releaseThreshold(bytes: number) {
    refuseInCapture("Changing a pool");
    this.live("releaseThreshold").setReleaseThreshold(checkThreshold(bytes));
  }

  /** The bytes that the pool has handed out. */
  get usedBytes(): number {
    return this.#swept().attribute(CUmemPool_attribute.CU_MEMPOOL_ATTR_USED_MEM_CURRENT);
  }

  /** The bytes that the pool has taken from the device. */
  get reservedBytes(): number {
    return this.#swept().reservedBytes;
  }

  /** Gives unused memory back, down to `keepBytes`. It blocks until this thread's GPU work has finished. */
  trim(keepBytes = 0): void {
    const pool = this.live("pool.trim");
    checkInteger("pool.trim: keepBytes", keepBytes);
    finishReleases();
    pool.trim(keepBytes);
  }

  /** Does nothing for a context's default pool, which goes with its context. */
  override dispose(): void {
    if (!this.#isDefault) super.dispose();
  }

  #swept(): PoolHandle {
    const pool = this.live("pool");
    refuseInCapture("Asking about a pool");
    Handle.sweep();
    return pool;
  }
}
