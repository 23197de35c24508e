// The ordering rule: a write follows all earlier accesses to its allocation, and a read follows the last write.

import type { DeferredReads } from "./deferred-reads.js";
import type { Dependencies } from "./dependencies.js";
import { forbids, type Restriction } from "./restriction.js";

/** A sequence of GPU work: a stream, or a stream's branch of a capture. */
export interface WorkQueue {
  /** The position of the latest operation. */
  readonly position: number;
  /** The last position known to have finished. */
  readonly completed: number;
  /** Makes later work here wait until `other` has passed `position`. */
  follow(other: this, position: number): void;
  /** Runs `work`, which queues one operation on the raw stream. */
  run<T>(work: (stream: bigint) => T): T;
}

/** A copy that the host has yet to finish. The GPU cannot wait for one, so conflicting work finishes it first. */
export interface PendingTransfer {
  /** Resolves when it is over, however it ended. */
  readonly over: Promise<void>;
  finishNow(): void;
}

/** The accesses to one allocation that later ones may have to follow. */
export class AccessHistory<Q extends WorkQueue> {
  /** How many reads and writes there have been, by the GPU or the host. */
  reads = 0;
  writes = 0;
  /** In program order. Only the first runs. */
  transfers: PendingTransfer[] | undefined = undefined;
  /** The last of those that writes. */
  lastWrite: PendingTransfer | undefined = undefined;
  /** The bytes that were disposed while those transfers were pending. */
  disposedBytes = 0;
  /** Set while managed memory is attached to the host. It must be called before any other access. */
  reattachToGpu: (() => void) | undefined = undefined;
  /** The reads whose work has to be queued before the next write. */
  deferredReads: DeferredReads | undefined = undefined;
  /** Set once other threads can reach the allocation. */
  restriction: Restriction | undefined = undefined;
  /** The operations with other processes that its contents came from, unless those are known to have succeeded. */
  dependencies: Dependencies = undefined;
  #writer: Q | undefined = undefined;
  #writtenAt = 0;
  /** The latest reader since that write, and then all others. */
  #reader: Q | undefined = undefined;
  #readAt = 0;
  #earlierReaders: Map<Q, number> | undefined = undefined;

  /** Makes `queue` wait for the accesses that conflict with its next operation. */
  order(queue: Q, writes: boolean): void {
    if (!this.needsOrdering(queue, writes)) return;
    this.reattachToGpu?.();
    this.finishTransfers(writes);
    for (const [other, position] of this.conflicts(writes)) if (other !== queue) queue.follow(other, position);
  }

  /** False if an access on `queue` only has to be recorded. */
  requiresSlowPath(queue: Q, writes: boolean): boolean {
    return this.dependencies !== undefined || this.needsOrdering(queue, writes);
  }

  /** False if an access on `queue` is allowed, and has nothing to wait for but that queue's own work. */
  needsOrdering(queue: Q, writes: boolean): boolean {
    if (this.transfers !== undefined || this.reattachToGpu !== undefined) return true;
    if (this.deferredReads !== undefined && this.followsDeferredReads(writes)) return true;
    if (this.restriction !== undefined && forbids(this.restriction, writes)) return true;
    const writer = this.#writer;
    if (writer !== queue && writer !== undefined && writer.completed < this.#writtenAt) return true;
    const reader = this.#reader;
    if (!writes || reader === undefined) return false;
    return (reader !== queue && reader.completed < this.#readAt) || this.#earlierReaders !== undefined;
  }

  followsDeferredReads(writes: boolean): boolean {
    return this.deferredReads !== undefined && (writes || this.deferredReads.readsCountAsWrites);
  }

  /** Records an access by the latest operation of `queue`, which has been ordered. */
  record(queue: Q, writes: boolean): void {
    if (writes) {
      this.writes++;
      // Storing an object costs a write barrier, and comparing does not.
      if (this.#writer !== queue) this.#writer = queue;
      this.#writtenAt = queue.position;
      this.#reader = undefined;
      this.#earlierReaders = undefined;
      return;
    }
    this.reads++;
    if (this.#reader !== queue) {
      if (this.#reader !== undefined) this.#keepReader(this.#reader);
      this.#reader = queue;
    }
    this.#readAt = queue.position;
  }

  /** Counts an access that later GPU work need not follow: one by the host, or one that is only captured. */
  count(writes: boolean): void {
    if (writes) this.writes++;
    else this.reads++;
  }

  /** The GPU work that an access has to wait for. */
  conflicts(writes: boolean): [Q, number][] {
    const found: [Q, number][] = this.#writer ? [[this.#writer, this.#writtenAt]] : [];
    if (writes && this.#reader) found.push([this.#reader, this.#readAt], ...(this.#earlierReaders ?? []));
    return found;
  }

  get lastQueue(): Q | undefined {
    return this.#reader ?? this.#writer;
  }

  isOnlyOn(queue: Q): boolean {
    return this.#writer === queue && (this.#reader ?? queue) === queue && this.#earlierReaders === undefined;
  }

  /** Finishes the pending transfers that an access has to follow. */
  finishTransfers(writes: boolean): void {
    (writes ? this.transfers?.at(-1) : this.lastWrite)?.finishNow();
  }

  #keepReader(reader: Q): void {
    this.#earlierReaders ??= new Map();
    const readers = this.#earlierReaders;
    // A buffer that is only ever read, on streams that come and go, must not remember them all.
    if (readers.size % 64 === 63) {
      for (const [queue, position] of readers) if (queue.completed >= position) readers.delete(queue);
    }
    readers.set(reader, this.#readAt);
  }
}
