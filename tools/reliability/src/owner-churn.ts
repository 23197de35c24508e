// node owner-churn.js [--rounds 500]
// Makes and uses resources while the release thread destroys one of every kind, which the soak's programs do not.
import assert from "node:assert/strict";
import { Context, download, memcpyAsync, memset, trim } from "cuda-memory";
import { countOptions } from "./count-options.js";

function disposeOneOfEach(): void {
  using context = Context.open(0);
  using stream = context.createStream();
  using pool = context.createPool();
  using pooled = pool.alloc(64, { stream });
  using _plain = context.alloc(64, { pooled: false });
  using _pinned = context.allocPinned(64);
  using _event = stream.record();
  using _graph = stream.capture(() => memset(pooled, 1));
  using _module = context.compileSync("__global__ void nothing() {}");
  using array = context.createArray({ width: 4, height: 4, format: "f32" });
  using _mipmapped = context.createMipmappedArray({ width: 4, format: "u8" });
  using _texture = context.createTexture(array);
  using _surface = context.createSurface(array);
  using physical = context.allocPhysical(1);
  using range = context.reserveAddresses(1);
  using _mapping = range.map(physical);
}

async function useChildrenOfDisposed(round: number): Promise<void> {
  const context = Context.open(0);
  const [stream, pool] = [context.createStream(), context.createPool()];
  using memory = pool.alloc(8, { stream });
  // A compile keeps a thread in NVRTC meanwhile. Without one, the releases meet other calls.
  using module = await context.compile("__global__ void one(int* out) { out[1] = 1; }", { cache: round % 2 === 1 });
  for (const parent of [context, stream, pool]) parent.dispose();
  trim();
  await memcpyAsync(memory, Int32Array.of(round, round));
  module.kernel("one").launch({ threads: 1 }, memory);
  assert.deepEqual([...download(memory, "i32")], [round, 1]);
}

const { rounds } = countOptions({ rounds: 500 });
for (let round = 0; round < rounds; round++) {
  disposeOneOfEach();
  await useChildrenOfDisposed(round);
}
console.log(`${rounds} rounds passed.`);
