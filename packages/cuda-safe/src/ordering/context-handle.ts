import { sharedInThread } from "cuda-sys/host";
import type { Context } from "../context/context.js";
import type { DriverContext } from "../ownership/driver-context.js";
import { LiveResourceList, OwnerRecord, type ResourceKind } from "../ownership/owner-record.js";
import { RefCounted } from "../ownership/ref-counted.js";
import { Resource } from "../ownership/resource.js";
import { checkOptions } from "../values/checks.js";
import { describe } from "../values/describe.js";
import { capture } from "./capture.js";
import { OwnedStream } from "./owned-stream.js";
import type { StreamHandle } from "./stream-handle.js";

/** The handle behind a `Context`. Everything made in that context keeps it alive, and so its default stream too. */
export class ContextHandle extends RefCounted {
  readonly stream: StreamHandle;
  readonly liveResources = new LiveResourceList();

  /** A `permanent` one lasts as long as the thread, and shares its stream with other loaded copies of this package. */
  constructor(
    readonly driver: DriverContext,
    readonly permanent: boolean,
  ) {
    const create = () => driver.createStream(0);
    const native = permanent ? sharedInThread(`cuda-safe stream of ${driver.raw}`, create) : create();
    const stream = new OwnedStream(driver, native);
    super([stream]);
    stream.release();
    this.stream = stream;
  }

  ownerRecord(kind: ResourceKind, bytes = 0): OwnerRecord {
    return new OwnerRecord(kind, bytes, this.liveResources);
  }

  protected free(): boolean {
    return true;
  }
}

/** A resource that was made in a context. */
export abstract class ContextResource<H extends RefCounted = RefCounted> extends Resource<H> {
  /** Only a type. It tells operands from other resources. */
  declare protected readonly handleType?: H;
  private readonly madeIn: Context;

  /** @internal */
  constructor(context: Context, handle: H, from: OwnerRecord | Resource | undefined) {
    super(handle, from);
    this.madeIn = context;
  }

  get context(): Context {
    return this.madeIn;
  }
}

let permanentContext: () => Context;

/** `Context` imports every other class, so those that take an optional context get `Context.default` through this. */
export function setDefaultContext(get: () => Context): void {
  permanentContext = get;
}

/** Inside a capture, the context of the captured stream. Otherwise `Context.default()`. */
export function defaultContext(): Context {
  return capture ? capture.context : permanentContext();
}

export function checkContext(doing: string, value: unknown): Context {
  const ref = (value as Context | null | undefined)?.ref;
  if (!(ref?.handle instanceof ContextHandle))
    throw new TypeError(`${doing}: expected a Context, but got ${describe(value)}.`);
  ref.live(doing);
  return value as Context;
}

export function contextOrDefault(doing: string, given: unknown): Context {
  return given === undefined ? defaultContext() : checkContext(doing, given);
}

export interface BorrowOptions {
  context?: Context | undefined;
}

/** The context that a `borrow` call's options name. */
export function contextToBorrowIn(doing: string, options: BorrowOptions | undefined): Context {
  const { context } = checkOptions(doing, options, ["context"]);
  return context === undefined ? permanentContext() : checkContext(doing, context);
}
