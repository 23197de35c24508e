// Telling the garbage collector about native memory, so that it finds what was dropped before memory runs out.
import { adjustExternalMemory } from "cuda-sys/host";

/**
 * The bytes that uncollected objects of one kind hold. The collector is told only of a new peak: a server that
 * disposes what it allocates stays below its last one, and would otherwise pay for a collection at every request.
 */
export class MemoryPressure {
  #held = 0;
  #reported = 0;

  add(bytes: number): void {
    this.#held += bytes;
  }

  /** Call this after adding. It may run a collection. */
  report(): void {
    if (this.#held > this.#reported) this.#adjust(this.#held - this.#reported);
  }

  remove(bytes: number, collected: boolean): void {
    this.#held -= bytes;
    if (collected) this.#adjust(-Math.min(bytes, this.#reported));
  }

  #adjust(bytes: number): void {
    this.#reported += bytes;
    adjustExternalMemory(bytes);
  }
}

let heapBytes: number | undefined;

/** The most that JavaScript's own objects may take. */
export function heapLimit(): number {
  heapBytes ??= process.getBuiltinModule("node:v8").getHeapStatistics().heap_size_limit;
  return heapBytes;
}
