// Calls, launches, graphs and allocations. The "Raw" kinds are the driver calls alone, for the profile.
import { DeviceBuffer, type Graph } from "cuda-memory";
import { cuCtxGetDevice, cuLaunchKernel, cuMemAllocAsync, cuMemFreeAsync, cuStreamSynchronize } from "cuda-sys/driver";
import { addressOf } from "cuda-sys/host";
import { expectResult } from "./protocol.js";
import { nanoseconds } from "./timing.js";
import { kernels, stream, type Work } from "./work.js";

const THREADS = 256;
const BURST = 500;
const GRAPH_LAUNCHES = 100;
const PAIRS = 10;

const saxpy = kernels.kernel("saxpy", ["i32", "f32", "const f32*", "f32*"]);
const values = Float32Array.from({ length: THREADS }, (_, i) => (i % 7) + 1);
const xs = Array.from({ length: PAIRS }, () => DeviceBuffer.fromSync(values));
const ys = Array.from({ length: PAIRS }, () => DeviceBuffer.alloc("f32", THREADS));
const [[x], [y]] = [xs, ys];
let graph: Graph | undefined;

// Raw calls get a stream of their own, since the checked API has to ask about one whose handle it has given out.
const { context } = stream;
const streamForRawCalls = context.createStream();
const [rawKernel, rawStream] = [saxpy.handle, streamForRawCalls.handle];
const rawValues = [
  Int32Array.of(THREADS),
  Float32Array.of(2),
  BigUint64Array.of(x.address),
  BigUint64Array.of(y.address),
];
const rawTable = new BigUint64Array(new ArrayBuffer(8 * rawValues.length));
const rawTableAddress = addressOf(rawTable);

function launch(count: number): void {
  for (let i = 0; i < count; i++) saxpy.launch({ threads: THREADS }, THREADS, 2, x, y);
}

/** As array code does, each launch has other buffers than the one before. */
function launchVarying(count: number): void {
  for (let i = 0; i < count; i++) saxpy.launch({ threads: THREADS }, THREADS, 2, xs[i % PAIRS], ys[i % PAIRS]);
}

function launchRaw(count: number): void {
  for (let i = 0; i < count; i++)
    cuLaunchKernel(rawKernel, 1, 1, 1, THREADS, 1, 1, 0, rawStream, rawTableAddress, null);
}

async function launchAndAwait(count: number): Promise<void> {
  for (let i = 0; i < count; i++) {
    launch(1);
    await stream.finished();
  }
}

function launchAndBlock(count: number): void {
  for (let i = 0; i < count; i++) {
    launch(1);
    stream.synchronize();
  }
}

function launchAndBlockRaw(count: number): void {
  for (let i = 0; i < count; i++) {
    launchRaw(1);
    cuStreamSynchronize(rawStream);
  }
}

/** Runs `measure`, and checks from the sums that it made exactly that many launches, spread evenly over `targets`. */
async function summing(launches: number, measure: () => Promise<number>, targets = [y]): Promise<number> {
  rawTable.set(rawValues.map((value) => addressOf(value)));
  for (const target of targets) target.fill(0);
  stream.synchronize();
  const time = await measure();
  expectResult(
    targets.every((target) =>
      target.toArraySync().every((sum, i) => sum === (2 * launches * values[i]) / targets.length),
    ),
    "saxpy's sums differ",
  );
  return time;
}

/** A burst fits the driver's queue, and the wait after it is not timed, which leaves the host's cost. */
function bursts(count: number, loop: (count: number) => void, targets = [y]): Promise<number> {
  return summing(
    count * BURST,
    async () => {
      let total = 0;
      for (let burst = 0; burst < count; burst++) {
        total += await nanoseconds(BURST, loop);
        context.synchronize();
      }
      return total / count;
    },
    targets,
  );
}

async function burstsAmong(buffers: number, count: number): Promise<number> {
  const live = Array.from({ length: buffers }, () => DeviceBuffer.allocUnsafe("f32", 64));
  try {
    // Untimed, so that collecting what the allocations left behind is not charged to the launches.
    await bursts(count, launch);
    return await bursts(count, launch);
  } finally {
    for (const buffer of live) buffer.dispose();
    await stream.finished();
  }
}

function launchGraph(captured: Graph, count: number): void {
  for (let i = 0; i < count; i++) captured.launch();
}

/** The rounds have too few replays for V8 to optimize them, so a graph of one launch is replayed often first. */
function warmUpAndCapture(replays: number): Graph {
  using small = stream.capture(() => launch(1));
  for (let i = 0; i < 1000; i++) launchGraph(small, replays);
  return stream.capture(() => launch(GRAPH_LAUNCHES));
}

function replay(count: number, untilFinished: boolean): Promise<number> {
  graph ??= warmUpAndCapture(count);
  const captured = graph;
  return summing(count * GRAPH_LAUNCHES, () =>
    nanoseconds(count, () => {
      launchGraph(captured, count);
      if (untilFinished) stream.synchronize();
    }),
  );
}

const ordinal = new Int32Array(1);

function getDevice(count: number): void {
  for (let i = 0; i < count; i++) cuCtxGetDevice(ordinal);
}

function allocate(length: number, count: number): void {
  for (let i = 0; i < count; i++) DeviceBuffer.allocUnsafe("f32", length).dispose();
}

function allocateRaw(bytes: number, count: number): void {
  const address = new BigUint64Array(1);
  for (let i = 0; i < count; i++) {
    expectResult(cuMemAllocAsync(address, bytes, rawStream) === 0, "no memory was allocated");
    cuMemFreeAsync(address[0], rawStream);
  }
}

export const launchWork: Record<string, Work> = {
  async call({ count }) {
    ordinal[0] = -1;
    const time = await streamForRawCalls.enqueue({}, () => ({ time: nanoseconds(count, getDevice) })).time;
    expectResult(ordinal[0] === 0, "the device is not 0");
    return time;
  },
  launch: ({ count }) => bursts(count, launch),
  launchVarying: ({ count }) => bursts(count, launchVarying, ys),
  launchRaw: ({ count }) => bursts(count, launchRaw),
  launchAmongFew: ({ count }) => burstsAmong(10, count),
  launchAmongMany: ({ count }) => burstsAmong(count > 1 ? 100_000 : 1000, count),
  launchWait: ({ count }) => summing(count, () => nanoseconds(count, launchAndAwait)),
  launchWaitSync: ({ count }) => summing(count, () => nanoseconds(count, launchAndBlock)),
  launchWaitRaw: ({ count }) => summing(count, () => nanoseconds(count, launchAndBlockRaw)),
  graph: ({ count }) => replay(count, true),
  graphQueue: ({ count }) => replay(count, false),
  async alloc({ bytes, count }) {
    const time = await nanoseconds(count, () => allocate(bytes / 4, count));
    using next = DeviceBuffer.allocUnsafe("f32", bytes / 4);
    expectResult(
      next
        .fill(3)
        .subarray(next.length - 1)
        .toArraySync()[0] === 3,
      "the memory does not keep a value",
    );
    return time;
  },
  allocRaw: ({ bytes, count }) => nanoseconds(count, () => allocateRaw(bytes, count)),
};
