import type { PendingTransfer } from "./access-history.js";
import { PositionQueue } from "./position-queue.js";

/** The host transfers of one stream. They are numbered as they start, and may end in any order. */
export class TransferLog {
  /** The number of the newest. */
  latest = 0;
  /** Finished ones are dropped from the front, so the first is always pending. */
  readonly #entries = new PositionQueue<{ position: number; transfer: PendingTransfer | undefined }>();
  readonly #waits = new PositionQueue<{ position: number; over: Promise<void>; resolve(): void }>();

  /** Returns the transfer's number. */
  add(transfer: PendingTransfer): number {
    this.#entries.add({ position: ++this.latest, transfer });
    return this.latest;
  }

  end(number: number): void {
    const entry = this.#entries.from(number);
    if (entry) entry.transfer = undefined;
    while (this.#entries.size > 0 && !this.#entries.first?.transfer) this.#entries.shift();
    while (this.#waits.first && this.isOver(this.#waits.first.position)) this.#waits.shift()?.resolve();
  }

  /** Whether all up to that number have ended. */
  isOver(upTo: number = this.latest): boolean {
    return (this.#entries.first?.position ?? Infinity) > upTo;
  }

  /** Resolves when all up to that number have ended, or is undefined if they have. */
  over(upTo: number = this.latest): Promise<void> | undefined {
    if (this.isOver(upTo)) return undefined;
    const known = this.#waits.from(upTo);
    if (known?.position === upTo) return known.over;
    let resolve!: () => void;
    const over = new Promise<void>((settle) => {
      resolve = settle;
    });
    this.#waits.add({ position: upTo, over, resolve });
    return over;
  }

  /** Blocks until all up to that number have ended. */
  finishNow(upTo: number = this.latest): void {
    while (!this.isOver(upTo)) this.#entries.first?.transfer?.finishNow();
  }
}
