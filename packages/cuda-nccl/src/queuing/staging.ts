// The calls that NCCL cannot make on their own operands, and which go through temporary memory.

import { allocate, type Memory, type Own } from "cuda-memory";
import { checkDriver, enqueue } from "cuda-safe/extension";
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

/** Queues the copy of the source, if `call` needs one. Copies need no compiler, and no module that would wait for the GPU. */
export function stage(call: Call, own: Own): Staged {
  if (!needsStaging(call)) return { call };
  const { collective, member, target, bytes, stream } = call;
  const source = call.source as Memory;
  const at = call.reduction?.widenedAt;
  const place = { context: member.context, stream };
  const copy = own(allocate("device", source.byteLength * (at === undefined ? 1 : 2), stream ? { stream } : place));
  const options = { name: collective.name, stream };
  // The target is named so that one which cannot be written is refused before the peers are involved.
  enqueue({ ...options, reads: [source], writes: target ? [copy, target] : [copy] }, (raw) => {
    if (at !== undefined)
      copyHalves(copy.address + BigInt(at), 4, source.address, 2, source.byteLength / 2, raw.stream);
    else
      checkDriver(
        cuMemcpyAsync(copy.address, source.address, source.byteLength, raw.stream),
        cuMemcpyAsync,
        "copy an operand",
      );
  });
  if (at === undefined) return { call: { ...call, source: copy } };
  const widened = { ...call, source: copy, bytes: 2 * bytes };
  if (!target) return { call: widened };
  const start = collective.parts ? member.rank * widened.bytes : 0;
  const result = copy.slice(start, start + widened.bytes);
  return {
    call: { ...widened, target: result },
    finish: () =>
      enqueue({ ...options, reads: [result], writes: [member, target] }, (raw) =>
        copyHalves(target.address, 2, result.address + BigInt(at), 4, bytes / 2, raw.stream),
      ),
  };
}
