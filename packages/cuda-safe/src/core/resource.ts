// The owners that users hold: disposal, borrowing, and the release of what is dropped undisposed.

import { inspect } from "node:util";
import { DisposedError } from "../errors.js";
import { describe, packageCopy, THIS_COPY } from "../values/describe.js";
import { queueMicrotask } from "./clock.js";
import type { Handle } from "./handle.js";
import { forceCollection, MemoryPressure } from "./memory-pressure.js";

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
  | "graph";

export interface LiveResource {
  kind: ResourceKind;
  bytes: number;
}

/** What is known of an owner after it has been collected. It must not refer to the owner. */
export class Deed implements LiveResource {
  handle: Handle | undefined = undefined;
  origin: string | undefined = undefined;
  previous: Deed = this;
  next: Deed = this;

  /** There is no `ledger` for a borrowed raw handle, which nobody need dispose. */
  constructor(
    readonly kind: ResourceKind,
    readonly bytes: number,
    readonly ledger?: Ledger,
  ) {}
}

/** The deeds of live resources, as a ring. A `Set` would take half of a pooled allocation's time. */
export class Ledger {
  readonly #head = new Deed("context", 0);

  add(deed: Deed): void {
    deed.previous = this.#head.previous;
    deed.next = this.#head;
    deed.previous.next = deed;
    this.#head.previous = deed;
  }

  delete(deed: Deed): void {
    deed.previous.next = deed.next;
    deed.next.previous = deed.previous;
    deed.previous = deed;
    deed.next = deed;
  }

  list(): LiveResource[] {
    const live: LiveResource[] = [];
    for (let deed = this.#head.next; deed !== this.#head; deed = deed.next)
      live.push({ kind: deed.kind, bytes: deed.bytes });
    return live;
  }
}

const tracing = process.env.CUDA_SAFE_TRACE === "1";
const warned = new Set<string | undefined>();

/** About the device memory that the driver holds for a stream. */
export const STREAM_BYTES: number = 512 << 10;

/** About what the driver holds for an object that has no size of its own. */
const NOMINAL_BYTES: Partial<Record<ResourceKind, number>> = {
  context: 32 << 20,
  memoryPool: 32 << 20,
  module: 1 << 20,
  stream: STREAM_BYTES,
  graph: 32 << 10,
};
const weightOf = (deed: Deed) => (deed.ledger ? Math.max(deed.bytes, NOMINAL_BYTES[deed.kind] ?? 4096) : 0);
const pressures: Partial<Record<ResourceKind, MemoryPressure>> = {};

/** The owners that are registered with the collector. */
const watched = new Map<Deed, WeakRef<Claim>>();

function watch(claim: Claim, deed: Deed): void {
  const owner = new WeakRef(claim);
  collector.register(claim, deed, deed);
  watched.set(deed, owner);
  const pressure = pressures[deed.kind] ?? new MemoryPressure();
  pressures[deed.kind] = pressure;
  pressure.add(weightOf(deed));
  claim.handle.ownedBy(owner);
}

function unwatch(deed: Deed, collected: boolean): void {
  collector.unregister(deed);
  watched.delete(deed);
  pressures[deed.kind]?.remove(weightOf(deed), collected);
}

function letGo(deed: Deed, collected: boolean): void {
  deed.ledger?.delete(deed);
  deed.handle?.disowned(collected);
  deed.handle?.release();
}

function finalize(deed: Deed): void {
  unwatch(deed, true);
  letGo(deed, true);
  if (!deed.ledger || warned.has(deed.origin)) return;
  warned.add(deed.origin);
  const what = deed.bytes > 0 ? `${deed.kind} of ${deed.bytes} bytes` : deed.kind;
  process.emitWarning(`A CUDA resource (${what}) was garbage collected without being disposed. It is freed now.`, {
    type: "CudaLeakWarning",
    code: "CUDA_SAFE_UNDISPOSED",
    detail: deed.origin ?? "Use `using` or dispose(). Set CUDA_SAFE_TRACE=1 to see where it was made.",
  });
}

const collector = new FinalizationRegistry(finalize);

/** What an allocation that is under way stands on. */
const ALLOCATORS: ResourceKind[] = ["context", "stream", "memoryPool"];

/**
 * For when memory is short: collects garbage, and lets go of what was dropped without waiting for its finalizers. The
 * caller's own arguments may be among that, so whatever allocates in the middle of an operation retains its operands.
 */
export function releaseDropped(): void {
  if (watched.size === 0) return;
  forceCollection();
  for (const [deed, owner] of watched)
    if (!ALLOCATORS.includes(deed.kind) && owner.deref() === undefined) finalize(deed);
}

/** Counts the calls that dispose something. While it stands still, what was found live is so. */
export let disposals = 0;

/**
 * A resource's hold on its handle. It has one shape for all kinds of resource, which keeps the code that
 * checks it fast, and is all that a launch needs to know of an argument.
 */
export class Claim<H extends Handle = Handle> {
  disposed = false;
  registered = false;
  /** The claim that this one is borrowed from, or itself. */
  readonly owner: Claim;

  constructor(
    readonly resource: Resource,
    readonly handle: H,
    readonly deed: Deed | undefined,
    owner?: Claim,
  ) {
    this.owner = owner ?? this;
  }

  get dead(): boolean {
    return this.disposed || this.owner.disposed;
  }

  /** The handle, for use now. */
  live(doing: string): H {
    if (!this.dead) return this.handle;
    const whose = this.disposed ? "it" : `the ${describe(this.owner.resource)} that it is borrowed from`;
    throw new DisposedError(`${doing}: cannot use this ${describe(this.resource)}, because ${whose} was disposed.`);
  }

  dispose(): void {
    if (this.disposed) return;
    this.disposed = true;
    disposals++;
    if (!this.deed) return;
    if (this.registered) unwatch(this.deed, false);
    else if (young[young.length - 1] === this) young.pop();
    letGo(this.deed, false);
  }
}

// Registering with the collector costs more than a pooled allocation, and finalizers never run inside
// synchronous code. So only owners that outlive the current job are registered.
let young: Claim[] = [];
let promotionQueued = false;

/** Registers the owners that were made in this job. */
export function promote(): void {
  if (young.length === 0) return;
  for (const claim of young) {
    claim.registered = !claim.disposed;
    if (claim.registered) watch(claim, claim.deed as Deed);
  }
  young = [];
  for (const kind in pressures) pressures[kind as ResourceKind]?.report();
}

function promoteQueued(): void {
  promotionQueued = false;
  promote();
}

function own<H extends Handle>(resource: Resource, handle: H, deed: Deed): Claim<H> {
  const claim = new Claim(resource, handle, deed);
  deed.handle = handle;
  deed.ledger?.add(deed);
  if (tracing) deed.origin = origin();
  if (young.push(claim) > 4096) promote();
  if (!promotionQueued) queueMicrotask(promoteQueued);
  promotionQueued = true;
  return claim;
}

/** Anything that has to be disposed. */
export abstract class Resource<H extends Handle = Handle> implements Disposable {
  /** @internal */
  readonly claim: Claim<H>;

  /** @internal Takes over one reference to `handle` if given a deed; otherwise borrows it, from the owner if given. */
  constructor(handle: H, from: Deed | Resource | undefined) {
    this.claim = from instanceof Deed ? own(this, handle, from) : new Claim(this, handle, undefined, from?.claim.owner);
  }

  /** Whether this, or what it was borrowed from, has been disposed. */
  get disposed(): boolean {
    return this.claim.dead;
  }

  /** Never waits for the GPU and never throws. Work that is already queued is not affected. */
  dispose(): void {
    this.claim.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal The handle, for use now. */
  live(doing: string): H {
    return this.claim.live(doing);
  }

  /** @internal The handle, for a child that has kept it alive or for what does not reach the driver. */
  get held(): H {
    return this.claim.handle;
  }

  get [Symbol.toStringTag](): string {
    return this.constructor.name;
  }

  /** @internal */
  get [packageCopy](): symbol {
    return THIS_COPY;
  }

  /** @internal What `console.log` shows. */
  summary(): object {
    return {};
  }

  /** @internal */
  [inspect.custom](_depth: number, options: object): string {
    return `${this[Symbol.toStringTag]} ${this.disposed ? "<disposed>" : inspect(this.summary(), options)}`;
  }
}

function origin(): string {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 30;
  const { stack = "" } = new Error();
  Error.stackTraceLimit = limit;
  return ["It was made", ...stack.split("\n").slice(4)].join("\n");
}
