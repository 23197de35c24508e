// The host's read of an error mark, which goes with each host read of its allocation.

import type { StreamHandle } from "../ordering/stream-handle.js";
import { HostBytes } from "../values/host-bytes.js";
import type { TransferPlan } from "../waiting/transfer.js";
import type { Allocation } from "./allocation.js";
import { planMove } from "./host-copies.js";

export interface MarkRead {
  readonly transfer: TransferPlan;
  /** Where the transfer puts the mark. */
  readonly bits: Uint32Array;
  /** Throws the mark's error, if the finished transfer found one. */
  check(): void;
}

/** Undefined if the allocation has no mark. */
export function planMarkRead(allocation: Allocation, stream: StreamHandle, signal?: AbortSignal): MarkRead | undefined {
  const { errorMark: memory, errorMarkKind: kind } = allocation;
  if (!memory || !kind) return undefined;
  const bits = new Uint32Array(1);
  const host = HostBytes.find("copy", bits) as HostBytes;
  return {
    transfer: planMove({ doing: "copy", direction: "download", memory, host, bytes: 4 }, stream, signal),
    bits,
    check() {
      if (bits[0] !== 0) throw kind.error(bits[0]);
    },
  };
}
