// The calls that NCCL cannot make on their own operands, and which go through temporary memory.

import { allocate, type Memory, type Own } from "cuda-memory";
import { checkDriver, enqueue, noteOverwritten } from "cuda-safe/extension";
import { CUDA_MEMCPY2D, CUmemorytype, cuMemcpy2DAsync, cuMemcpyAsync } from "cuda-sys/driver";
import type { Call } from "../calls/call.js";

export interface Staged {
  /** What to ask of NCCL. */
  readonly call: Call;
  /** Queues what has to follow that. */
  finish?(): void;
}

/** Whether the operands overlap, other than in the one way that NCCL allows for this call. */
function overlapsBadly({ source, target, collective: { parts }, member, bytes }: Call): boolean {
  if (!source || !target || bytes === 0) return false;
  if (source === target) return parts === "both";
  const offset = Number(target.address - source.address);
  if (offset >= source.byteLength || -offset >= target.byteLength) return false;
  if (parts === "both") return true;
  return offset !== (parts === "source" ? 1 : parts === "target" ? -1 : 0) * member.rank * bytes;
}

export function needsStaging(call: Call): boolean {
  return call.reduction?.widenedAt !== undefined || overlapsBadly(call);
}

/** Copies `count` 16-bit values, which are `pitch` bytes apart on each side. */
function copyHalves(to: bigint, dstPitch: number, from: bigint, srcPitch: number, count: number, stream: bigint): void {
  if (count === 0) return;
  const copy = new CUDA_MEMCPY2D({
    srcMemoryType: CUmemorytype.CU_MEMORYTYPE_UNIFIED,
    srcDevice: from,
    srcPitch,
    dstMemoryType: CUmemorytype.CU_MEMORYTYPE_UNIFIED,
    dstDevice: to,
    dstPitch,
    WidthInBytes: 2,
    Height: count,
  });
  checkDriver(cuMemcpy2DAsync(copy, stream), cuMemcpy2DAsync, "convert between 16-bit and 32-bit integers");
}

/** Queues `fill`, which copies the source to new memory of `bytes`, and gives that memory. */
function copySource(call: Call, bytes: number, own: Own, fill: (to: bigint, stream: bigint) => void): Memory {
  const { collective, member, source, target, stream } = call;
  const copy = own(allocate("device", bytes, stream ? { stream } : { context: member.liveContext }));
  // The target is named so that one which cannot be written is refused before the peers are involved.
  const writes = target ? [copy, target] : [copy];
  enqueue({ name: collective.name, stream, reads: [source as Memory], writes }, (raw) =>
    fill(copy.address, raw.stream),
  );
  return copy;
}

/** Copies do the conversion, since they need no compiler, and no module whose loading would wait for the GPU. */
function widen(call: Call, source: Memory, at: bigint, own: Own): Staged {
  const { collective, member, target, bytes, stream } = call;
  const wide = copySource(call, 2 * source.byteLength, own, (to, on) =>
    copyHalves(to + at, 4, source.address, 2, source.byteLength / 2, on),
  );
  const widened = { ...call, source: wide, bytes: 2 * bytes };
  if (!target) return { call: widened };
  const start = collective.parts ? member.rank * widened.bytes : 0;
  const result = wide.slice(start, start + widened.bytes);
  return {
    call: { ...widened, target: result },
    finish() {
      enqueue({ name: collective.name, stream, reads: [result], writes: [member, target] }, (raw) =>
        copyHalves(target.address, 2, result.address + at, 4, bytes / 2, raw.stream),
      );
      noteOverwritten(target, [result]);
    },
  };
}

/** Queues the copy of the source, if `call` needs one. */
export function stage(call: Call, own: Own): Staged {
  const { source, reduction } = call;
  if (source && reduction?.widenedAt !== undefined) return widen(call, source, BigInt(reduction.widenedAt), own);
  if (!source || !overlapsBadly(call)) return { call };
  const copy = copySource(call, source.byteLength, own, (to, on) =>
    checkDriver(cuMemcpyAsync(to, source.address, source.byteLength, on), cuMemcpyAsync, "copy an operand"),
  );
  return { call: { ...call, source: copy } };
}
