// Sends an array through the GPU in chunks. With several streams, one chunk's copy overlaps another's kernel.
import assert from "node:assert/strict";
import { Context, compile, DeviceBuffer, PinnedBuffer, scope } from "cuda-memory";

const CHUNK = 1 << 20;
const CHUNKS = 8;

const context = Context.default();
using module = await compile(`
  __global__ void mix(int n, unsigned* values) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) values[i] = values[i] * 2654435761u + 1;
  }`);
const mix = module.kernel("mix");

// The GPU copies pinned memory by itself, so the host is free to queue the next chunk.
using input = PinnedBuffer.allocUnsafe("u32", CHUNK * CHUNKS);
using output = PinnedBuffer.allocUnsafe("u32", CHUNK * CHUNKS);
const values = await input.view();
for (let i = 0; i < values.length; i++) values[i] = i;

/** Returns the milliseconds taken. `scope` is `using` for a number of resources that is not known in advance. */
function pipeline(streamCount: number): Promise<number> {
  return scope(async (own) => {
    // Work is ordered by allocation, so each stream needs a device buffer of its own to run beside the others.
    const streams = Array.from({ length: streamCount }, () => own(context.createStream()));
    const buffers = streams.map((stream) => own(DeviceBuffer.allocUnsafe("u32", CHUNK, { stream })));
    await output.fill(0).stream.finished();

    const start = performance.now();
    const copies: Promise<void>[] = [];
    for (let chunk = 0; chunk < CHUNKS; chunk++) {
      const buffer = buffers[chunk % streamCount];
      const range = [chunk * CHUNK, (chunk + 1) * CHUNK] as const;
      copies.push(buffer.write(input.subarray(...range)));
      mix.launch({ threads: CHUNK, stream: buffer.stream }, CHUNK, buffer);
      copies.push(buffer.read(output.subarray(...range)));
    }
    await Promise.all(copies);
    return performance.now() - start;
  });
}

await pipeline(3); // To warm up.
for (const streamCount of [1, 3]) {
  const milliseconds = await pipeline(streamCount);
  assert.ok((await output.view()).every((value, i) => value === (Math.imul(i, 2654435761) + 1) >>> 0));
  console.log(
    `OK: ${input.byteLength >> 20} MiB each way on ${streamCount} stream(s) in ${milliseconds.toFixed(2)} ms`,
  );
}
