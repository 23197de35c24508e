// The objects that users hold, and how they are disposed and borrowed.
import { inspect } from "node:util";
import { DisposedError } from "../device/errors.js";
import { describe, packageCopy, THIS_COPY } from "../values/describe.js";
import { NOT_POSTABLE } from "../values/not-postable.js";
import { OwnerRecord } from "./owner-record.js";
import { addOwner, disposeOwner } from "./owners.js";
import type { RefCounted } from "./ref-counted.js";

/**
 * A resource's reference to its handle. Resources come in many classes and this is one, so V8 compiles the checks that
 * every launch makes for a single shape.
 */
export class OwnerRef<H extends RefCounted = RefCounted> {
  disposed = false;
  /** Whether it is registered with the garbage collector. */
  watched = false;
  /** The owners that are disposed with its context, if it is one of them. */
  keptIn: Set<OwnerRef> | undefined = undefined;
  /** The one that it borrows from, or itself. */
  readonly owner: OwnerRef;

  constructor(
    readonly resource: Resource,
    readonly handle: H,
    readonly record: OwnerRecord | undefined,
    owner?: OwnerRef,
  ) {
    this.owner = owner ?? this;
  }

  get dead(): boolean {
    return this.disposed === true || this.owner.disposed === true;
  }

  live(doing: string): H {
    if (!this.dead) return this.handle;
    const whose = this.disposed ? "it" : `the ${describe(this.owner.resource)} that it is borrowed from`;
    throw new DisposedError(
      `${doing}: cannot use this ${describe(this.resource)}, because ${whose} was ${this.resource.disposal}.`,
    );
  }

  dispose(): void {
    if (this.disposed) return;
    this.disposed = true;
    this.keptIn?.delete(this);
    if (this.record) disposeOwner(this, this.record);
  }
}

/** Anything that has to be disposed. */
export abstract class Resource<H extends RefCounted = RefCounted> implements Disposable {
  /** @internal It comes first, so that a clone stops here. */
  readonly notPostable = NOT_POSTABLE;
  /** @internal */
  readonly ref: OwnerRef<H>;

  /** @internal With a record, it takes over one reference to `handle`. With a resource, it borrows from that. */
  constructor(handle: H, from: OwnerRecord | Resource | undefined) {
    const record = from instanceof OwnerRecord ? from : undefined;
    this.ref = new OwnerRef(this, handle, record, record ? undefined : (from as Resource | undefined)?.ref.owner);
    if (record) addOwner(this.ref, record);
  }

  /** Whether this, or what it was borrowed from, has been disposed. */
  get disposed(): boolean {
    return this.ref.dead;
  }

  /** @internal How it came to be disposed, for an error. */
  get disposal(): string {
    return "disposed";
  }

  /** Never waits for the GPU and never throws. Work that is already queued is not affected. */
  dispose(): void {
    this.ref.dispose();
  }

  [Symbol.dispose](): void {
    this.dispose();
  }

  /** @internal The handle. It throws if this is disposed. */
  live(doing: string): H {
    return this.ref.live(doing);
  }

  /** @internal The handle, unchecked: for code that has retained it, or that does not pass it to the driver. */
  get held(): H {
    return this.ref.handle;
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
