// A ticket's hold while this thread has it: before the ticket is posted, and when it is revoked.
import { dropHold, type PendingRelease } from "cuda-sys/host";
import { withRelaxedCaptureMode } from "../ownership/capture-mode.js";
import { MemoryPressure } from "../ownership/memory-pressure.js";
import { OwnerRecord } from "../ownership/owner-record.js";
import { RefCounted } from "../ownership/ref-counted.js";
import { Resource } from "../ownership/resource.js";

const pressure = new MemoryPressure();

class HoldHandle extends RefCounted {
  constructor(
    public hold: PendingRelease | undefined,
    private readonly bytes: number,
  ) {
    super([]);
    pressure.add(bytes);
  }

  override disowned(collected: boolean): void {
    pressure.remove(this.bytes, collected);
  }

  protected free(): boolean {
    const { hold } = this;
    if (hold) withRelaxedCaptureMode("revoke a ticket", () => dropHold(hold));
    return true;
  }
}

/** Like any owner, it lets go when it is collected or memory runs out, and not inside a capture. It gives no warning. */
export class TicketHold extends Resource<HoldHandle> {
  /** The garbage collector is told that it keeps `bytes`. */
  constructor(hold: PendingRelease, bytes = 0) {
    super(new HoldHandle(hold, bytes), new OwnerRecord("ticket"));
    pressure.report();
  }

  /** Gives the hold away, the first time. */
  take(): PendingRelease | undefined {
    const { hold } = this.held;
    this.held.hold = undefined;
    this.dispose();
    return hold;
  }
}
