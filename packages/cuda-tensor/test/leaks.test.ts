// Nothing is left behind by an error, by a dropped tensor or by a Worker.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import { Context, CudaError, memoryStats, scope, trim } from "cuda-memory";
import { failCall, liveObjects, traceCalls } from "cuda-sim";
import { drainReleasesSync } from "cuda-sys/host";
import { concat, evalAll, Random, Tensor } from "cuda-tensor";
import { needsSimulator, runScript } from "cuda-testing";
import { expect, test, vi } from "vitest";
import { floats, integers, keepKernelsOnDisk, read } from "./fixture.js";

keepKernelsOnDisk();

/** Each makes its own tensors, and returns values to compare. */
const PROGRAMS: Record<string, (context: Context) => Promise<unknown>> = {
  async "factories and reads"(context) {
    using x = await Tensor.from([1, 2, 3, 4], { context });
    using ones = Tensor.ones(4, { context });
    return [await x.add(ones).toList(), read(x.add(x))];
  },
  async "several results with temporaries"(context) {
    using x = floats([1, 2, 3, 4], { context });
    using results = evalAll([x.add(x), concat([x, x]).flip(), x.at([0, 0])]);
    return results.map(read);
  },
  async "an overlapping assign and a put"(context) {
    using x = floats([1, 2, 3, 4], { context });
    using at = integers([0, 0, 1, 2], { context });
    return read(x.assign(x.flip()).put(at, x));
  },
  async "a graph with a draw"(context) {
    using x = Tensor.zeros(4, { context });
    using graph = context.stream.capture(() => {
      using y = Tensor.zeros(4);
      x.assign(y.assign(new Random(1).uniform(4)));
    });
    graph.launch();
    return read(x);
  },
};

/** When one of these fails the driver keeps the object, and a wait asks as often as it has time for. */
const RELEASES_AND_POLLS = /Destroy$|^cuMem(Free|FreeHost|Release|Unmap|AddressFree)$|Unload$|CtxRelease$|Query$/;

function settledObjects() {
  trim();
  drainReleasesSync();
  return liveObjects();
}

test.for(Object.keys(PROGRAMS))("%s: each driver call fails in turn", async (name, test) => {
  needsSimulator(test, "calls that fail on request");
  Context.default();
  const play = (failing?: string, nth?: number) =>
    scope(async (own) => {
      const context = own(Context.open(0));
      const [failure, trace] = [failing && own(failCall(failing, { nth })), own(traceCalls())];
      const first = await PROGRAMS[name](context).catch((error) => error);
      const calls = trace.stop();
      if (failure) failure.dispose();
      const second = await PROGRAMS[name](context);
      return { first, second, calls, live: context.liveResources() };
    });
  await play();
  const { second: expected, calls } = await play();
  const before = settledObjects();
  let errors = 0;
  for (const [i, call] of calls.entries()) {
    if (RELEASES_AND_POLLS.test(call) || /^cuCtx[GS]etCurrent$/.test(call)) continue;
    const nth = calls.slice(0, i + 1).filter((each) => each === call).length;
    const when = `when call ${nth} of ${call} fails`;
    const { first, second, live } = await play(call, nth);
    if (first instanceof CudaError) errors++;
    else expect(first, when).toEqual(expected);
    expect([second, live, memoryStats().device.live, settledObjects()], when).toEqual([expected, [], 0, before]);
  }
  expect(errors).toBeGreaterThan(5);
});

test("running out of memory in the middle of a plan frees what it had, and leaves the target as it was", async () => {
  using x = floats([1, 2, 3, 4]);
  const sum = x.add(x);
  const huge = sum.broadcastTo([2 ** 40, 4]);
  const stored = concat([huge, huge]).at(0);
  const before = memoryStats().device.live;
  const runs = [
    () => evalAll([sum, huge]),
    () => evalAll([huge, sum]),
    () => stored.toArray(),
    () => x.assign(stored),
    () => Tensor.ones(2 ** 42),
  ];
  for (const run of runs) {
    await expect(async () => run(), `${run}`).rejects.toThrow(/OUT_OF_MEMORY/);
    expect(memoryStats().device.live).toBe(before);
  }
  expect(read(x.add(x))).toEqual([2, 4, 6, 8]);
});

test("a read that rejects frees its result", async () => {
  using x = floats([1, 2, 3, 4]);
  using at = integers([0, 9, 1, 2]);
  const before = memoryStats().device.live;
  for (let i = 0; i < 2; i++) {
    const stop = new AbortController();
    const reads = [
      x.take(at).toList(),
      x.take(at).toList({ signal: stop.signal }),
      Tensor.from(new Float32Array(1 << 20), { signal: stop.signal }),
    ];
    stop.abort();
    expect((await Promise.allSettled(reads)).map(({ status }) => status)).toEqual(Array(3).fill("rejected"));
    expect(() => read(x.take(at))).toThrow(RangeError);
  }
  expect(memoryStats().device.live).toBe(before);
});

test("a dropped tensor is freed with a warning, but not while a view or a formula needs it", async () => {
  const { code, stdout, stderr } = await runScript(`
    import { setTimeout } from "node:timers/promises";
    import { memoryStats } from "cuda-memory";
    import { Tensor } from "cuda-tensor";
    async function liveAfterCollecting(bytes) {
      for (let i = 0; i < 200 && (i < 3 || memoryStats().device.live > bytes); i++) await setTimeout(5, gc());
      return memoryStats().device.live;
    }
    const kept = {};
    (() => {
      const [a, b, c] = [1, 2, 3].map((value) => Tensor.full(4, value));
      Object.assign(kept, { view: a.at([1]), formula: b.add(b) });
      c.add(c).eval();
    })();
    console.log(await liveAfterCollecting(32), await kept.view.toList(), await kept.formula.toList());
    kept.view = kept.formula = undefined;
    console.log(await liveAfterCollecting(0));`);
  expect([code, stdout], stderr).toEqual([0, "32 [ 1, 1, 1 ] [ 4, 4, 4, 4 ]\n0\n"]);
  expect(stderr.match(/CUDA_SAFE_UNDISPOSED/g)).toHaveLength(1);
});

test("a program that disposes its tensors exits with no warning, after its last read", async () => {
  const { code, stdout, stderr } = await runScript(`
    import { Tensor } from "cuda-tensor";
    const x = Tensor.ones(4);
    x.add(x).toList().then(console.log);
    x.dispose();
    gc();`);
  expect([code, stdout, stderr]).toEqual([0, "[ 2, 2, 2, 2 ]\n", ""]);
});

function startWorker(value: number, then: string): Worker {
  const source = `
    const { Tensor } = require("cuda-tensor");
    const x = Tensor.full(4, ${value});
    const send = (values) => require("node:worker_threads").parentPort.postMessage(values);
    ${then}`;
  return new Worker(source, { eval: true });
}

test("Workers compute side by side", async () => {
  const workers = [1, 2, 3].map((value) => startWorker(value, "x.add(x).toList().then(send); x.dispose();"));
  const exits = workers.map((worker) => once(worker, "exit"));
  const messages = await Promise.all(workers.map((worker) => once(worker, "message")));
  expect(messages.flat()).toEqual([2, 4, 6].map((value) => Array(4).fill(value)));
  expect((await Promise.all(exits)).flat()).toEqual([0, 0, 0]);
});

test("a Worker that is terminated leaves no tensor, kernel or pending read", async (test) => {
  needsSimulator(test, "counts of the driver's objects");
  const terminate = async () => {
    const worker = startWorker(1, "x.add(x).eval(); x.flip().toList(); send(); for (;;) x.add(x).eval().dispose();");
    await once(worker, "message");
    await worker.terminate();
  };
  Context.default();
  const before = settledObjects();
  await terminate();
  await vi.waitFor(() => expect(settledObjects()).toEqual(before), { timeout: 20_000 });
});
