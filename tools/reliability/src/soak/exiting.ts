// node exiting.js <route> <seed>: starts work of every kind, and ends by that route at a random moment.
import { setTimeout } from "node:timers/promises";
import { Context, DeviceBuffer, PinnedBuffer } from "cuda-memory";
import { loadKernels } from "../kernels.js";
import { largeFile } from "../large-file.js";
import { seededRandom } from "../seeded-random.js";
import { Exchange } from "./exchange.js";
import { runLoad } from "./load.js";
import { PLANNED_ERROR, type Route } from "./routes.js";
import { startLoadWorker } from "./workers.js";

const [route, seed] = [process.argv[2] as Route, Number(process.argv[3])];
const random = seededRandom(seed);
const counter = new Int32Array(new SharedArrayBuffer(4));
const exchange = new Exchange(random);
const ending = new AbortController();
const { signal } = ending;
const unlessEnding = (error: unknown) => signal.aborted || Promise.reject(error);

for (let count = random(3); count > 0; count--)
  startLoadWorker({ seed: seed + count, counter, until: Infinity }, exchange).unref();
const context = Context.open(0);
const kernels = await loadKernels(context);
const load = { seed, counter: new Int32Array(1), until: 2 ** 30 };
void runLoad(load, exchange);
await setTimeout(random(300));

const large = DeviceBuffer.allocUnsafe("u8", 32 << 20, { context });
const stream = context.createStream();
const lastWork = [
  () => large.write(new Uint8Array(large.length), { signal }).catch(unlessEnding),
  () => large.toArray({ signal }).catch(unlessEnding),
  () =>
    DeviceBuffer.fromFile("u8", largeFile(), { context, signal, length: (1 << 16) << random(9) }).catch(unlessEnding),
  () => context.compile("__global__ void fresh() {}", { cache: false }),
  () => PinnedBuffer.alloc("u8", 1 << 20, { context }).dispose(),
  () => kernels.kernel("linger").launch({ threads: 1, stream }, 100_000_000),
  () =>
    DeviceBuffer.alloc("u8", 1 << 20, { stream })
      .transfer({ signal })
      .catch(unlessEnding),
  () => stream.finished({ signal }).catch(unlessEnding),
];
for (const start of lastWork) if (random(3) > 0) void start();
if (random(2) > 0) await setTimeout(random(20));

if (route === "exit") process.exit(3);
if (route === "exitInCapture") stream.capture(() => large.fill(1) && process.exit(3));
if (route === "unhandledRejection") void Promise.reject(new Error(PLANNED_ERROR));
if (route === "uncaught") {
  setImmediate(() => {
    throw new Error(PLANNED_ERROR);
  });
}
if (route === "natural") {
  load.counter[0] = load.until;
  ending.abort();
  process.once("beforeExit", () => kernels.kernel("linger").launch({ threads: 1, stream }, 100_000_000));
}
