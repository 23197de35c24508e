import { copySync, DeviceBuffer, type MemoryKind, type Stream, type TypedBuffer } from "cuda-memory";
import { checkDriver, enqueue } from "cuda-safe/extension";
import { cuMemcpyAsync } from "cuda-sys/driver";

type Buffer32 = TypedBuffer<MemoryKind, "u32">;

/** Copies through memory that is disposed at once: a buffer, or the scratch memory of `raw` calls. */
export function copyByTemporary(target: Buffer32, source: Buffer32, stream: Stream | undefined, raw: boolean): void {
  const { byteLength, context } = source;
  if (!raw || byteLength === 0) {
    using temporary = DeviceBuffer.allocUnsafe("u32", source.length, { context });
    copySync(temporary, source, { stream });
    copySync(target, temporary);
    return;
  }
  enqueue({ reads: [source], writes: [target], stream, scratchBytes: byteLength }, ({ stream: on, scratch }) => {
    checkDriver(cuMemcpyAsync(scratch, source.address, byteLength, on), cuMemcpyAsync, "copy to scratch memory");
    checkDriver(cuMemcpyAsync(target.address, scratch, byteLength, on), cuMemcpyAsync, "copy from scratch memory");
  });
}
