import { isSticky } from "../device/errors.js";
import { allStreams, type StreamHandle } from "../ordering/stream-handle.js";

/** The stream-ordered frees of one pool. */
export class QueuedFrees {
  readonly #lastPositions = new WeakMap<StreamHandle, number>();

  add(stream: StreamHandle, position: number): void {
    if (position > (this.#lastPositions.get(stream) ?? 0)) this.#lastPositions.set(stream, position);
  }

  /** Whether the driver has taken them all back. It waits for no work, so ask again later if not. */
  settle(): boolean {
    let settled = true;
    // A stream that is no longer listed was synchronized or destroyed.
    for (const stream of allStreams()) {
      const position = this.#lastPositions.get(stream);
      try {
        if (position !== undefined && !stream.trySynchronize(position)) settled = false;
      } catch (error) {
        if (!isSticky(error)) throw error;
      }
    }
    return settled;
  }
}
