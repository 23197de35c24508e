import { CudaError } from "cuda-safe";
import { LibraryError } from "cuda-safe/extension";
import { enumName } from "cuda-sys";
import type { CommunicatorFailure } from "cuda-sys/host";
import { ncclResult_t } from "cuda-sys/nccl";

/** Why a communicator ended: NCCL or the driver reported an error, the time limit passed, or `abort()` was called. */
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

function adviceFor(status: number, text: string): string {
  if (status === ncclResult_t.ncclInvalidUsage && /duplicate gpu/i.test(text))
    return "Two ranks are on one GPU. Give each rank a device of its own.";
  if (status === ncclResult_t.ncclInProgress) return "NCCL_COMM_BLOCKING=0 is not supported. Unset it.";
  if (status === ncclResult_t.ncclRemoteError) return "Another rank has ended, or the network has failed.";
  return "NCCL_DEBUG=WARN prints more.";
}

/** `text` is NCCL's latest message. */
export function ncclError(status: number, call: string, doing: string, text: string): LibraryError {
  const code = enumName(ncclResult_t, status) ?? "an unknown status";
  const advice = adviceFor(status, text) + (text ? ` NCCL's last message was: ${text.trim()}` : "");
  return new LibraryError({ library: "NCCL", code, status, call, doing, advice });
}

/** What a communicator is doing, as its errors tell it. */
export interface Stage {
  /** Begins the message. */
  subject: string;
  /** The function of NCCL's that reports an error. */
  call: string;
  /** Completes "Could not ...". */
  doing: string;
  /** What the time limit's passing means. */
  late: string;
  /** Ends the message. */
  outcome: string;
}

/** A kernel's fault stays what it is everywhere else, since no new group can follow it. */
export function failureError({ reason, status, text }: CommunicatorFailure, stage: Stage): Error {
  const { subject, call, doing, late, outcome } = stage;
  if (reason === "aborted") return new CommunicatorError(reason, `${subject} was aborted.${outcome}`);
  if (reason === "timeout") return new CommunicatorError(reason, `${subject} ${late}${outcome}`);
  const cause = reason === "nccl" ? ncclError(status, call, doing, text) : new CudaError(status, "The driver", doing);
  if (cause instanceof CudaError && cause.sticky) return cause;
  return new CommunicatorError("error", `${subject} failed. ${cause.message.replace(/\.?$/, ".")}${outcome}`, {
    cause,
  });
}
