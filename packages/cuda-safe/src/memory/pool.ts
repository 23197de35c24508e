import type { CUmemoryPool } from "cuda-sys/driver";
import { refuseInCapture } from "../ordering/capture.js";
import { ContextResource } from "../ordering/context-handle.js";
import { chooseLocalStream } from "../ordering/stream-choice.js";
import { RefCounted } from "../ownership/ref-counted.js";
import type { Stream } from "../stream/stream.js";
import { checkInteger, checkOptions } from "../values/checks.js";
import { allocateAt } from "./allocate.js";
import type { DeviceMemory } from "./device-memory.js";
import type { PoolHandle } from "./pool-handle.js";
import { finishReleases } from "./reclaim.js";

/** @internal */
export function checkThreshold(value: unknown): number {
  return value === Infinity ? value : checkInteger("releaseThreshold", value);
}

/** Device memory that is reused without going back to the system, which makes allocation about 100 times faster. */
export class MemoryPool extends ContextResource<PoolHandle> {
  get handle(): CUmemoryPool {
    return this.live("handle").expose();
  }

  alloc(bytes: number, options?: { stream?: Stream | undefined }): DeviceMemory {
    const { stream } = checkOptions("pool.alloc", options, ["stream"]);
    const pool = this.live("pool.alloc");
    const on =
      stream === undefined ? this.context.held.stream : chooseLocalStream("alloc", stream, this.context.held.stream);
    return allocateAt({ kind: "device", context: this.context, stream, on, pool }, bytes);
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
    return this.#swept().usedBytes;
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
    if (this.ref.record) super.dispose();
  }

  #swept(): PoolHandle {
    const pool = this.live("pool");
    refuseInCapture("Asking about a pool");
    RefCounted.sweep();
    return pool;
  }
}
