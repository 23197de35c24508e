// The driver lets go of some of what a stream has used only when that stream is synchronized or destroyed.
// This aims each such call at the moment when the release thread destroys the thing that was used.
import { setImmediate } from "node:timers/promises";
import { type Context, memset, Stream } from "cuda-memory";
import { seededRandom } from "./seeded-random.js";

const random = seededRandom(1);

/** Each queues work on `stream` with a new resource, and returns what is left to dispose. */
const USES: ((context: Context, stream: Stream, image: Uint8Array) => Disposable[])[] = [
  (context, stream) => {
    const pool = context.createPool();
    // Memory that was used on a second stream is not kept as a spare, so its free is queued at once.
    using memory = pool.alloc(64, { stream: context.stream });
    memset(memory, 1, { stream });
    return [pool];
  },
  (context, stream) => {
    const owners = [context.alloc(64, { pooled: false, stream }), context.allocPinned(64, { stream })] as const;
    memset(owners[0], 1, { stream });
    memset(owners[1], 1, { stream });
    return [...owners];
  },
  (context, stream, image) => {
    const module = context.loadModule(image);
    module.kernel("nothing").launch({ threads: 1, stream });
    return [module];
  },
  (context, stream) => {
    const memory = context.alloc(64, { stream });
    const graph = context.stream.capture(() => memset(memory, 1, { stream: context.stream }));
    graph.launch({ stream });
    return [graph, memory];
  },
  (context, stream) => {
    const [physical, range] = [context.allocPhysical(1), context.reserveAddresses(1)];
    const mapped = range.map(physical);
    memset(mapped, 1, { stream });
    return [mapped, range, physical];
  },
];

function spin(microseconds: number): void {
  for (const end = performance.now() + microseconds / 1000; performance.now() < end; );
}

export async function raceReleases(context: Context, turns: number): Promise<void> {
  using module = await context.compile("__global__ void nothing() {}");
  for (let turn = 0; turn < turns; turn++) {
    using owned = context.createStream();
    using stream = random(2) ? Stream.borrow(owned.handle, { context }) : owned;
    // Half of the turns go to pools, for which the race is known to be real.
    const owners = USES[random(2) ? 0 : random(USES.length)](context, stream, module.image);
    if (random(4)) while (!stream.done);
    for (const owner of owners) owner[Symbol.dispose]();
    spin(random(250));
    if (turn % 3 === 0) stream.synchronize();
    if (turn % 3 === 1) {
      using event = stream.record();
      event.synchronize();
    }
    stream.dispose();
    owned.dispose();
    await setImmediate();
  }
}
