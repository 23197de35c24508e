import { type Context, CudaError } from "cuda-safe";
import { PeerResource, permanentContext, statusCheck } from "cuda-safe/extension";
import { ncclGetLastError, ncclResult_t } from "cuda-sys/nccl";
import { ncclError } from "./errors.js";
import type { Link } from "./link.js";

/** It finds a kernel's fault behind an error, and gives queued work its name for the error of a later one. */
const checkStatus = statusCheck("NCCL", ncclResult_t);

/** One rank's NCCL communicator. Name it first in the `writes` of each `enqueue` that uses it. */
export class Membership extends PeerResource {
  readonly rank: number;
  readonly size: number;
  /** The ranks of its group that are on this thread, in order, if there are several. */
  siblings: readonly Membership[] | undefined = undefined;
  /** How often it has been split. */
  splits = 0;

  constructor(
    context: Context,
    readonly link: Link,
    /** The same on all the ranks of its group. */
    readonly groupName: string,
  ) {
    super("communicator", context, link);
    this.rank = link.rank;
    this.size = link.size;
  }

  /** For what its calls make, since it keeps working after its own context is disposed. */
  get liveContext(): Context {
    return this.context.disposed ? permanentContext(this.context.device.ordinal) : this.context;
  }

  /**
   * Inside `enqueue`, before NCCL's calls for `stream`. It gives the raw communicator, or throws why that has failed.
   * `sharesLimit` is for a call that no rank has reason to reach long after the one before.
   */
  enter(stream: bigint, sharesLimit = false): bigint {
    this.link.enter(stream, sharesLimit);
    return this.link.handle;
  }

  /** Follows each `enter` that returned, once NCCL has queued the work or refused it. */
  leave(): void {
    this.link.leave();
  }

  /** Throws unless `status` is success. An error that the peers may be waiting behind aborts the communicator. */
  check(status: number, call: { name: string }, doing: string): void {
    if (status !== 0 && status !== ncclResult_t.ncclInvalidArgument) this.link.abort(status);
    try {
      checkStatus(status, call, doing);
    } catch (error) {
      if (error instanceof CudaError) throw error;
      this.link.throwIfFailed();
      throw ncclError(status, call.name, doing, ncclGetLastError(null));
    }
  }

  /** The link, for a call that needs it not to be disposed. */
  liveLink(doing: string): Link {
    this.checkLive(doing);
    return this.link;
  }

  /** After `dispose` it still ends the calls that are queued. */
  abort(): void {
    this.link.reported = true;
    this.link.abort();
  }
}
