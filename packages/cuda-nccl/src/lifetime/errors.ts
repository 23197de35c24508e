import { type StatusCheck, statusCheck } from "cuda-safe/extension";
import { ncclResult_t } from "cuda-sys/nccl";

/** Why a communicator ended: NCCL reported an error, the time limit passed, or `abort()` was called. */
export type FailureReason = "error" | "timeout" | "aborted";

/** A communicator could not be made, or has failed. */
export class CommunicatorError extends Error {
  override name = "CommunicatorError";

  constructor(
    readonly reason: FailureReason,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

export const checkNccl: StatusCheck = statusCheck("NCCL", ncclResult_t);
