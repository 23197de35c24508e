import { sharedInThread } from "cuda-sys/host";
import type { Context } from "../context.js";
import type { DriverContext } from "./driver-context.js";
import { Handle } from "./handle.js";
import { Deed, Ledger, type ResourceKind } from "./resource.js";
import { StreamHandle } from "./stream-handle.js";

/** The handle behind a `Context`. Everything made in that context keeps it, and so its default stream, alive. */
export class Home extends Handle {
  readonly stream: StreamHandle;
  readonly ledger = new Ledger();

  /** One that `lasts` as long as the thread shares its stream with the other copies of this package. */
  constructor(
    readonly driver: DriverContext,
    readonly lasts: boolean,
  ) {
    const create = () => driver.createStream(0);
    const stream = StreamHandle.adopt(
      driver,
      lasts ? sharedInThread(`cuda-safe stream of ${driver.raw}`, create) : create(),
    );
    super([stream]);
    stream.release();
    this.stream = stream;
  }

  deed(kind: ResourceKind, bytes = 0): Deed {
    return new Deed(kind, bytes, this.ledger);
  }

  protected free(): boolean {
    return true;
  }
}

/** The deed of a raw handle that was borrowed. */
export function borrowedDeed(kind: ResourceKind): Deed {
  return new Deed(kind, 0);
}

let choose: (given: unknown, doing: string) => Context;

/** `Context` makes everything else, so it hands this over in place of being imported in a cycle. */
export function provideContexts(chooser: typeof choose): void {
  choose = chooser;
}

/** The context that was given, checked, or else the default one. */
export function contextOrDefault(given: unknown, doing: string): Context {
  return choose(given, doing);
}
