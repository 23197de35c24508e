// Reads that have their place in program order, but whose work need not be queued until a write has to follow it.

/** The deferred reads of one allocation. An allocation with none has no such object. */
export class DeferredReads {
  /** Set for a module's variable, which any launch from that module may write. */
  readsCountAsWrites = false;
  readonly #finishers = new Set<() => void>();

  constructor(private readonly history: { deferredReads: DeferredReads | undefined }) {}

  add(finish: () => void): void {
    this.#finishers.add(finish);
  }

  delete(finish: () => void): void {
    this.#finishers.delete(finish);
    if (this.#finishers.size === 0) this.#detach();
  }

  /** Oldest first. Their own accesses must not start the others, or thousands would overflow the stack. */
  finishAll(): void {
    this.#detach();
    for (const finish of this.#finishers) finish();
  }

  #detach(): void {
    if (this.history.deferredReads === this) this.history.deferredReads = undefined;
  }
}
