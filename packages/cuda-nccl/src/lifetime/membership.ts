import type { Context, WaitOptions } from "cuda-safe";
import { NativeResource } from "cuda-safe/extension";
import { writeBytes } from "cuda-sys/host";
import { ncclCommDestroy } from "cuda-sys/nccl";
import { CommunicatorError, checkNccl } from "./errors.js";

/** One rank's NCCL communicator. Name it in the `writes` of each `enqueue` that uses it. */
export class Membership extends NativeResource {
  /** All the ranks, in order, if they were made together on this thread. */
  siblings: readonly Membership[] | undefined = undefined;
  #failure: CommunicatorError | undefined;

  constructor(
    context: Context,
    raw: bigint,
    readonly rank: number,
    readonly size: number,
    readonly timeout: number,
  ) {
    const create = (slot: bigint) => writeBytes(slot, new Uint8Array(BigUint64Array.of(raw).buffer));
    super({ kind: "communicator", context, create, destroy: ncclCommDestroy });
  }

  /** Inside `enqueue`, before NCCL's calls for `stream`. It gives the raw communicator, or throws why that has failed. */
  enter(_stream: bigint): bigint {
    if (this.#failure) throw this.#failure;
    return this.handle;
  }

  /** Follows each `enter` that returned, once NCCL has queued the work or refused it. */
  leave(): void {}

  /** Throws unless `status` is success. `doing` completes "Could not ...". */
  check(status: number, call: { name: string }, doing: string): void {
    checkNccl(status, call, doing);
  }

  finished(options?: WaitOptions): Promise<void> {
    return this.context.finished(options);
  }

  abort(): void {
    this.#failure ??= new CommunicatorError("aborted", "The communicator was aborted.");
  }
}
