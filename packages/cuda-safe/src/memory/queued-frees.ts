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
  readonly #lastPositions = new WeakMap<Timeline, number>();

  /** Call this just after queuing a free on `timeline`. */
  note(timeline: Timeline): void {
    const position = ++timeline.position;
    this.#lastPositions.set(timeline, position);
    try {
      // The next wait then lets the pool shrink. On an exposed stream that takes an event, which only a borrowed one is
      // worth: its owner may have destroyed it by the time the pool goes.
      if (timeline.borrowed || !timeline.exposed) timeline.synchronizeOncePassed(position);
    } catch {
      // Closing the timeline, or `settle`, records the event then.
    }
  }

  /** Whether the driver has taken them all back. It waits for no work, so ask again later if not. */
  settle(): boolean {
    let settled = true;
    // A timeline that has left this set was synchronized, or its stream is destroyed.
    for (const timeline of timelines) {
      const position = this.#lastPositions.get(timeline);
      try {
        if (position !== undefined && !timeline.trySynchronize(position)) settled = false;
      } catch (error) {
        if (!isSticky(error)) throw error;
      }
    }
    return settled;
  }
}
