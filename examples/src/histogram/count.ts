import type { FileHandle } from "node:fs/promises";
import { Context, compile, DeviceBuffer } from "cuda-memory";
import { BLOCK, SOURCE } from "./kernel.js";

const LARGEST_PART = 128 << 20;
/** Pipes and the files in /proc report no size. */
const SMALLEST_PART = 1 << 20;

export interface Counted {
  bytes: number;
  parts: number;
  /** How often each of the 256 values occurs. */
  counts: number[];
  uploadMilliseconds: number;
  kernelMilliseconds: number;
}

async function readPart(file: FileHandle, target: Uint8Array): Promise<Uint8Array> {
  let filled = 0;
  while (filled < target.length) {
    const { bytesRead } = await file.read(target, filled, target.length - filled, null);
    if (bytesRead === 0) break;
    filled += bytesRead;
  }
  return target.subarray(0, filled);
}

function countOnCpu(part: Uint8Array, counts: Float64Array): void {
  for (let i = 0; i < part.length; i++) counts[part[i]]++;
}

/** Counts a file of any size in parts that fit the device, and throws unless the CPU's counts agree. */
export async function countBytes(
  file: FileHandle,
  size: number,
  onProgress: (done: number, parts: number) => void,
): Promise<Counted> {
  const context = Context.default();
  const { stream, device } = context;
  using module = await compile(SOURCE);
  const histogram = module.kernel("histogram");
  const shape = { grid: 8 * device.attribute("multiprocessorCount"), block: BLOCK };

  const room = Math.floor(context.memoryInfo().free / 2);
  const host = new Uint8Array(Math.min(Math.max(size, SMALLEST_PART), LARGEST_PART, room));
  using totals = DeviceBuffer.alloc("u64", 256);
  // The first upload starts threads and pins their memory, and the first launch loads the kernel: neither is timed.
  using bytes = await DeviceBuffer.from(host);
  histogram.launch(shape, bytes, 0, totals);
  await stream.finished();

  const expected = new Float64Array(256);
  const sums = { bytes: 0, parts: 0, uploadMilliseconds: 0, kernelMilliseconds: 0 };
  for (let part = await readPart(file, host); part.length > 0; part = await readPart(file, host)) {
    const began = performance.now();
    await bytes.write(part);
    await stream.finished();
    sums.uploadMilliseconds += performance.now() - began;

    using start = stream.record({ timing: true });
    histogram.launch(shape, bytes, part.length, totals);
    using end = stream.record({ timing: true });
    countOnCpu(part, expected);
    await end.finished();
    sums.kernelMilliseconds += end.millisecondsSince(start);

    sums.bytes += part.length;
    sums.parts++;
    onProgress(sums.bytes, Math.ceil(size / host.length));
  }

  const counts = Array.from(await totals.toArray(), Number);
  const wrong = counts.findIndex((count, value) => count !== expected[value]);
  if (wrong >= 0)
    throw new Error(`The kernel counted byte ${wrong} ${counts[wrong]} times, the CPU ${expected[wrong]}.`);
  return { ...sums, counts };
}
