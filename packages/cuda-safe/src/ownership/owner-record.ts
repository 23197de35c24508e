// The record of an owner: what it is, and where it is listed as live. It remains after the owner has been collected.
import type { RefCounted } from "./ref-counted.js";

export type ResourceKind =
  | "context"
  | "stream"
  | "event"
  | "deviceMemory"
  | "pinnedMemory"
  | "managedMemory"
  | "memoryPool"
  | "physicalMemory"
  | "addressRange"
  | "mapping"
  | "array"
  | "mipmappedArray"
  | "texture"
  | "surface"
  | "module"
  | "graph"
  // An extension names its own kinds.
  | (string & {});

export interface LiveResource {
  kind: ResourceKind;
  bytes: number;
}

/** It must not refer to the owner, which could then never be collected. */
export class OwnerRecord implements LiveResource {
  handle: RefCounted | undefined = undefined;
  /** Where the owner was made, if that is traced. */
  origin: string | undefined = undefined;
  /** Removes the owner from the index of addresses. */
  unindex: (() => void) | undefined = undefined;
  previous: OwnerRecord = this;
  next: OwnerRecord = this;

  /** The wrapper of a borrowed raw handle need not be disposed, and has no `list`. */
  constructor(
    readonly kind: ResourceKind,
    readonly bytes = 0,
    public list?: LiveResourceList | undefined,
  ) {}
}

/** A circular linked list. A `Set` would take half of a pooled allocation's time. */
export class LiveResourceList {
  readonly #head = new OwnerRecord("context");

  add(record: OwnerRecord): void {
    record.previous = this.#head.previous;
    record.next = this.#head;
    record.previous.next = record;
    this.#head.previous = record;
  }

  delete(record: OwnerRecord): void {
    record.previous.next = record.next;
    record.next.previous = record.previous;
    record.previous = record;
    record.next = record;
  }

  toArray(): LiveResource[] {
    const live: LiveResource[] = [];
    for (let record = this.#head.next; record !== this.#head; record = record.next)
      live.push({ kind: record.kind, bytes: record.bytes });
    return live;
  }
}
