// node owner-churn.js [--rounds 50] [--turns 200]
// Makes and uses resources while the release thread destroys one of every kind, which the soak's programs do not.
import assert from "node:assert/strict";
import { Context, download, memcpyAsync, memset, trim } from "cuda-memory";
import { isActive, staleHandleUses, unsafePoolDestroys } from "cuda-sim";
import { countOptions } from "./count-options.js";
import { raceReleases } from "./release-races.js";

/** In the order of ownership.test.ts, with most parents before their children. `using` would reverse it. */
function disposeOneOfEach(): void {
  const context = Context.open(0);
  const [stream, pool] = [context.createStream(), context.createPool()];
  const pooled = pool.alloc(64, { stream });
  const array = context.createArray({ width: 4, height: 4, format: "f32" });
  const [physical, range] = [context.allocPhysical(1), context.reserveAddresses(1)];
  const owners = [
    stream,
    pool,
    pooled,
    context.alloc(64, { pooled: false }),
    context.allocPinned(64),
    stream.record(),
    stream.capture(() => memset(pooled, 1)),
    context.compileSync("__global__ void nothing() {}"),
    array,
    context.createMipmappedArray({ width: 4, format: "u8" }),
    context.createTexture(array),
    context.createSurface(array),
    physical,
    range,
    range.map(physical),
    context,
  ];
  for (const owner of owners) owner.dispose();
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

const { rounds, turns } = countOptions({ rounds: 50, turns: 200 });
for (let round = 0; round < rounds; round++) {
  disposeOneOfEach();
  await useChildrenOfDisposed(round);
  using context = Context.open(0);
  await raceReleases(context, turns);
}
// What a GPU shows by crashing, the simulator counts.
if (isActive()) {
  assert.equal(unsafePoolDestroys(), 0, "pools were destroyed before their frees were synchronized");
  assert.equal(staleHandleUses(), 0, "destroyed handles were used");
}
console.log(`${rounds} rounds passed.`);
