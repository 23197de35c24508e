// Memory that is allocated inside a capture. The graph keeps all of it, so what is disposed there serves later
// allocations of the same capture. Otherwise a loop would need new memory for the temporaries of every turn.
import type { Capture } from "../ordering/capture.js";
import { isEnqueuing } from "../ordering/submit.js";
import type { Allocation } from "./allocation.js";
import { CLASSES_PER_DOUBLING, classOf, createWithRoom } from "./size-classes.js";

const memoryOfCapture = new WeakMap<Capture, CaptureMemory>();

export class CaptureMemory {
  readonly #ids = new Map<unknown, number>();
  /** The disposed allocations, by what they were allocated from and by size class. */
  readonly #disposed = new Map<string, Allocation[]>();

  private constructor(private readonly capture: Capture) {}

  static of(capture: Capture): CaptureMemory {
    if (!memoryOfCapture.has(capture)) memoryOfCapture.set(capture, new CaptureMemory(capture));
    return memoryOfCapture.get(capture) as CaptureMemory;
  }

  /** At least `bytes` of memory. Allocations with an equal `origin` can replace each other. `create` makes a new one. */
  allocate(origin: unknown[], bytes: number, create: (bytes: number) => Allocation): Allocation {
    // Raw calls use memory in ways that are not tracked, so inside `enqueue` nothing is reused or offered for reuse.
    if (isEnqueuing()) return this.capture.keep(create(bytes), true);
    for (const part of origin) if (!this.#ids.has(part)) this.#ids.set(part, this.#ids.size);
    const key = origin.map((part) => this.#ids.get(part)).join();
    const least = classOf(bytes);
    for (let i = 0; i <= CLASSES_PER_DOUBLING; i++) {
      const list = this.#list(key, least + i);
      if ((list.at(-1)?.bytes ?? 0) >= bytes) return this.capture.reuse(list.pop() as Allocation);
    }
    const allocation = this.capture.keep(createWithRoom(bytes, this.#list(key, least).length > 0, create), false);
    allocation.reusableVia = this.#list(key, classOf(allocation.bytes));
    this.capture.onClose(() => {
      allocation.reusableVia = undefined;
    });
    return allocation;
  }

  #list(key: string, sizeClass: number): Allocation[] {
    const list = this.#disposed.get(`${key} ${sizeClass}`) ?? [];
    this.#disposed.set(`${key} ${sizeClass}`, list);
    // The capture has one reference. Any other comes from a library's handle that still points to the memory.
    while (list.at(-1)?.hasOneReference === false) list.pop();
    return list;
  }
}
