// When a pool may be destroyed.
//
// The driver (580, at least) keeps a block from cuMemFreeAsync on its stream until a synchronizing call covers the
// free or the stream is destroyed. A query that finds the stream idle does not count. If cuMemPoolDestroy runs on one
// thread while another makes that call, the process dies with SIGSEGV. And a pool destroyed while the free is still
// queued can keep its address range for good, so that allocations fail after some 470 such pools.
import { type Timeline, timelines } from "../core/timeline.js";
import { isSticky } from "../errors.js";

/** The stream-ordered frees of one pool. */
export class QueuedFrees {
  /** For each stream with such a free, the fence behind the last one, once there is a fence. */
  readonly #fences = new WeakMap<Timeline, number | undefined>();

  /** Call this just after queuing a free on `timeline`. */
  note(timeline: Timeline): void {
    timeline.position++;
    this.#fences.set(timeline, undefined);
    if (!timeline.borrowed) return;
    // Its owner may have destroyed it by the time the pool goes.
    timeline.markActivity();
    this.#fences.set(timeline, timeline.fence());
  }

  /** Whether the driver has taken them all back. It never waits, so ask again later if not. */
  settle(): boolean {
    // A timeline that has left this set has passed its fences, or its stream is destroyed.
    const unsettled = [...timelines].filter((timeline) => this.#fences.has(timeline) && !this.#passed(timeline));
    return unsettled.length === 0;
  }

  #passed(timeline: Timeline): boolean {
    try {
      const fence = this.#fences.get(timeline) ?? timeline.fence();
      this.#fences.set(timeline, fence);
      return timeline.reached(fence);
    } catch (error) {
      if (isSticky(error)) return true;
      throw error;
    }
  }
}
