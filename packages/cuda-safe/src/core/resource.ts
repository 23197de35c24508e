// The owners that users hold: disposal, borrowing, and the release of what is dropped undisposed.
import { inspect } from "node:util";
import { DisposedError } from "../errors.js";
import type { Handle } from "./handle.js";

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
export interface Deed extends LiveResource {
  /** The list of live resources that this one is on. Undefined for a borrowed raw handle, which nobody need dispose. */
  ledger: Set<Deed> | undefined;
  handle?: Handle;
  origin?: string;
}

const tracing = process.env.CUDA_SAFE_TRACE === "1";
const warned = new Set<string | undefined>();

function letGo(deed: Deed, collected: boolean): void {
  deed.ledger?.delete(deed);
  deed.handle?.disowned(collected);
  deed.handle?.release();
}

const collector = new FinalizationRegistry<Deed>((deed) => {
  letGo(deed, true);
  if (!deed.ledger || warned.has(deed.origin)) return;
  warned.add(deed.origin);
  const what = deed.bytes > 0 ? `${deed.kind} of ${deed.bytes} bytes` : deed.kind;
  process.emitWarning(`A CUDA resource (${what}) was garbage collected without being disposed. It is freed now.`, {
    type: "CudaLeakWarning",
    code: "CUDA_SAFE_UNDISPOSED",
    detail: deed.origin ?? "Use `using` or dispose(). Set CUDA_SAFE_TRACE=1 to see where it was made.",
  });
});

// Registering with the collector costs more than a pooled allocation, and finalizers never run inside
// synchronous code. So only owners that outlive the current job are registered.
let young: Resource[] = [];
let promotionQueued = false;

/** Anything that has to be disposed. */
export abstract class Resource<H extends Handle = Handle> implements Disposable {
  readonly #handle: H;
  readonly #owner: Resource;
  readonly #deed: Deed | undefined;
  #disposed = false;
  #registered = false;

  /** @internal Takes over one reference to `handle` if given a deed; otherwise borrows from the given owner. */
  constructor(handle: H, from: Deed | Resource) {
    this.#handle = handle;
    if (from instanceof Resource) {
      this.#owner = from.#owner;
      return;
    }
    this.#owner = this;
    this.#deed = from;
    from.handle = handle;
    from.ledger?.add(from);
    if (tracing) from.origin = origin();
    if (young.push(this) > 4096) Resource.#promote();
    if (!promotionQueued) queueMicrotask(Resource.#promoteQueued);
    promotionQueued = true;
  }

  static #promoteQueued(): void {
    promotionQueued = false;
    Resource.#promote();
  }

  static #promote(): void {
    for (const resource of young) {
      resource.#registered = !resource.#disposed;
      if (resource.#registered) collector.register(resource, resource.#deed as Deed, resource.#deed);
    }
    young = [];
  }

  /** Whether this, or what it was borrowed from, has been disposed. */
  get disposed(): boolean {
    return this.#disposed || this.#owner.#disposed;
  }

  /** Never waits for the GPU and never throws. Work that is already queued is not affected. */
  dispose(): void {
    if (this.#disposed) return;
    this.#disposed = true;
    if (!this.#deed) return;
    if (this.#registered) collector.unregister(this.#deed);
    else if (young[young.length - 1] === this) young.pop();
    letGo(this.#deed, false);
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal The handle, for use now. */
  live(doing: string): H {
    if (!this.#disposed && !this.#owner.#disposed) return this.#handle;
    const whose = this.#disposed ? "it" : `the ${this.#owner[Symbol.toStringTag]} that it is borrowed from`;
    throw new DisposedError(`${doing}: cannot use this ${this[Symbol.toStringTag]}, because ${whose} was disposed.`);
  }

  /** @internal The handle, for a child that has kept it alive or for what does not reach the driver. */
  get held(): H {
    return this.#handle;
  }

  get [Symbol.toStringTag](): string {
    return this.constructor.name;
  }

  /** @internal What `console.log` shows. */
  summary(): object {
    return {};
  }

  [inspect.custom](_depth: number, options: object): string {
    return `${this[Symbol.toStringTag]} ${this.disposed ? "<disposed>" : inspect(this.summary(), options)}`;
  }
}

function origin(): string {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = 30;
  const { stack = "" } = new Error();
  Error.stackTraceLimit = limit;
  return ["It was made", ...stack.split("\n").slice(3)].join("\n");
}
