import type { PendingRelease } from "cuda-sys/host";
import type { Placement } from "../memory/allocate.js";
import { Allocation } from "../memory/allocation.js";
import { openPoolTo } from "../memory/pool-handle.js";
import { outsideCapture } from "../ordering/capture.js";
import type { DriverContext } from "../ownership/driver-context.js";
import type { TicketRecord } from "./ticket.js";

/** The range that a ticket gave. It may be part of the memory that its hold keeps. */
export class OpenedAllocation extends Allocation {
  readonly #pool: bigint | undefined;
  readonly #peers = new WeakSet<DriverContext>();

  constructor({ kind, address, bytes, pool, shared }: TicketRecord, hold: PendingRelease, { context, on }: Placement) {
    const native = { raw: BigInt(address), release: hold };
    super({ kind, address: native.raw, bytes, contextHandle: context.held, stream: on, native });
    this.#pool = pool === undefined ? undefined : BigInt(pool);
    this.isHold = true;
    if (pool === undefined) this.releasedBytes = bytes;
    if (shared) this.history.restriction = "shared";
  }

  override get rawPool(): bigint | undefined {
    return this.#pool;
  }

  /** `enablePeerAccess` opens only this thread's own pools to the peer. */
  override checkUsable(doing: string, driver: DriverContext, writes: boolean): void {
    super.checkUsable(doing, driver, writes);
    const pool = this.#pool;
    if (driver === this.driver || pool === undefined || this.bytes === 0 || this.#peers.has(driver)) return;
    outsideCapture(doing, () => openPoolTo(this.driver, pool, driver.device));
    this.#peers.add(driver);
  }
}
