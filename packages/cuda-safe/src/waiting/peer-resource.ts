import type { Context } from "../context/context.js";
import { refuseInCapture, rejectInsteadOfThrow } from "../ordering/capture.js";
import { ContextResource, checkContext } from "../ordering/context-handle.js";
import { type PeerLink, type Peers, withLatest } from "../ordering/dependencies.js";
import { TrackedHandle } from "../ordering/tracked-handle.js";
import { awaitUnlessFailed } from "./failing-waits.js";
import { awaitEvent, nextTurn, type WaitOptions, waitSignal } from "./waiting.js";

class PeerHandle extends TrackedHandle {
  override readsCountAsWrites = true;
  override holdsData = false;
  override readonly peers: Peers;

  constructor({ held }: Context, link: PeerLink) {
    super(held.driver, undefined, [held]);
    this.peers = { link, disposed: false };
  }

  override disowned(collected: boolean): void {
    super.disowned(collected);
    this.peers.disposed = true;
  }

  protected override destroy(): void {
    this.peers.link.close();
  }
}

/**
 * The owner of something whose operations wait for other processes, and can fail with no fault. Name it first in the
 * `writes` of each `enqueue` that queues one.
 */
export class PeerResource extends ContextResource<TrackedHandle> {
  constructor(kind: string, context: Context, link: PeerLink) {
    const checked = checkContext(`new ${new.target.name}`, context);
    super(checked, new PeerHandle(checked, link), checked.held.ownerRecord(kind));
  }

  /** Resolves when the work that has named it so far has finished, and rejects if it has failed. */
  finished(options?: WaitOptions): Promise<void> {
    return rejectInsteadOfThrow(() => {
      const signal = waitSignal("finished", options);
      const { history, peers } = this.live("finished") as PeerHandle;
      refuseInCapture("Waiting");
      signal?.throwIfAborted();
      peers.link.throwIfFailed();
      const [last] = history.conflicts(false);
      const event = last?.[0].pending(last[1]);
      const wait = (signal?: AbortSignal) => (event ? awaitEvent(event, signal) : nextTurn());
      return awaitUnlessFailed(withLatest(undefined, peers), signal, wait);
    });
  }

  /** Throws `DisposedError` if it is disposed. */
  protected checkLive(doing: string): void {
    this.live(doing);
  }
}
