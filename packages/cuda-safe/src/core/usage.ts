// The ordering rule: a write follows all earlier uses of its allocation, and a read follows the last write.

/** A sequence of GPU work: a stream, or a stream's part in a capture. */
export interface Line {
  position: number;
  /** The last position known to have finished. */
  readonly completed: number;
  /** Makes later work here wait until `other` has passed `position`. */
  follow(other: this, position: number): void;
}

/** A copy that JavaScript has yet to finish. The GPU cannot wait for one, so it is finished first. */
export interface PendingTransfer {
  /** Resolves when it is over, however it ended. */
  readonly over: Promise<void>;
  finishNow(): void;
}

/** An operand, as far as ordering cares. */
export interface Ordered {
  readonly handle: { readonly usage: Usage<Line> };
  readonly writes: boolean;
}

/** The uses of one allocation that later uses may have to follow. */
export class Usage<L extends Line> {
  /** In program order. Only the first runs. */
  transfers: PendingTransfer[] | undefined = undefined;
  /** The last of those that writes. */
  lastWrite: PendingTransfer | undefined = undefined;
  /** Set while the memory is the host's alone. It hands the memory back to the GPU, and must come before any use. */
  takeFromHost: (() => void) | undefined = undefined;
  /** The memory that was disposed and that those transfers still hold. */
  disposedBytes = 0;
  /** Whether the host has ever copied to or from it. */
  copied = false;
  #writer: L | undefined = undefined;
  #writtenAt = 0;
  #reader: L | undefined = undefined;
  #readAt = 0;
  #earlierReaders: Map<L, number> | undefined = undefined;

  /** Makes `line` wait for the uses that conflict with its next operation. */
  order(line: L, writes: boolean): void {
    this.takeFromHost?.();
    if (this.transfers !== undefined) this.finishTransfers(writes);
    if (this.#writer !== line && this.#writer !== undefined) line.follow(this.#writer, this.#writtenAt);
    if (!writes) return;
    if (this.#reader !== line && this.#reader !== undefined) line.follow(this.#reader, this.#readAt);
    if (this.#earlierReaders === undefined) return;
    for (const [reader, position] of this.#earlierReaders) if (reader !== line) line.follow(reader, position);
  }

  /** Records that the latest operation of `line`, which `order` prepared, uses the allocation. */
  note(line: L, writes: boolean): void {
    if (writes) {
      // Storing an object costs a write barrier, and comparing does not.
      if (this.#writer !== line) this.#writer = line;
      this.#writtenAt = line.position;
      this.#reader = undefined;
      this.#earlierReaders = undefined;
      return;
    }
    if (this.#reader !== line) {
      if (this.#reader !== undefined) this.#keepReader(this.#reader);
      this.#reader = line;
    }
    this.#readAt = line.position;
  }

  /** The GPU work that a use by the host has to wait for. */
  conflicts(writes: boolean): [L, number][] {
    const found: [L, number][] = this.#writer ? [[this.#writer, this.#writtenAt]] : [];
    if (writes && this.#reader) found.push([this.#reader, this.#readAt], ...(this.#earlierReaders ?? []));
    return found;
  }

  /** Whether any GPU work or copy has been given the memory. */
  get everUsed(): boolean {
    return this.copied || this.lastLine !== undefined;
  }

  get lastLine(): L | undefined {
    return this.#reader ?? this.#writer;
  }

  isOnlyOn(line: L): boolean {
    return this.#writer === line && (this.#reader ?? line) === line && this.#earlierReaders === undefined;
  }

  /** Whether it is plain that a use on `line` has nothing to wait for but that line's own work. */
  isClearFor(line: L, writes: boolean): boolean {
    if (this.transfers !== undefined || this.takeFromHost !== undefined) return false;
    const writer = this.#writer ?? line;
    if (writer !== line && writer.completed < this.#writtenAt) return false;
    if (!writes) return true;
    const reader = this.#reader ?? line;
    return (reader === line || reader.completed >= this.#readAt) && this.#earlierReaders === undefined;
  }

  finishTransfers(writes: boolean): void {
    this.conflictingTransfer(writes)?.finishNow();
  }

  /** The last of the pending transfers that a use has to follow. */
  conflictingTransfer(writes: boolean): PendingTransfer | undefined {
    return writes ? this.transfers?.at(-1) : this.lastWrite;
  }

  #keepReader(reader: L): void {
    this.#earlierReaders ??= new Map();
    const readers = this.#earlierReaders;
    // A buffer that is only ever read, on streams that come and go, must not remember them all.
    if (readers.size % 64 === 63) {
      for (const [line, position] of readers) if (line.completed >= position) readers.delete(line);
    }
    readers.set(reader, this.#readAt);
  }
}
