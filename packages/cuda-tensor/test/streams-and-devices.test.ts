// Where formulas run.
import { Context, copy, Device, Kernel } from "cuda-memory";
import { arange, calc, concat, evalAll, eye, Random, Tensor, where } from "cuda-tensor";
import { needsConcurrentKernels, onSimulator } from "cuda-testing";
import { createLatch } from "cuda-testing/latch";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { floats, integers, keepKernelsOnDisk, read } from "./fixture.js";

// The simulator reads this when it is first used, and each test file has a process of its own.
if (onSimulator) process.env.CUDA_SIM = [process.env.CUDA_SIM, "devices=2"].filter(Boolean).join(",");
keepKernelsOnDisk();

describe("streams", () => {
  test("a formula runs on its first tensor's stream, a write on its target's, and either on a named one", () => {
    using a = Context.default().createStream();
    using b = Context.default().createStream();
    using x = floats([1, 2, 3, 4], { stream: a });
    using y = floats([1, 2, 3, 4], { stream: b });
    using at = integers([0, 0, 1, 2]);
    const streamsOf = (run: () => unknown) => {
      using launch = vi.spyOn(Kernel.prototype, "launch");
      run();
      return [...new Set(launch.mock.calls.map(([{ stream }]) => (stream === a ? "a" : stream === b ? "b" : "other")))];
    };
    expect(streamsOf(() => read(x.add(y)))).toEqual(["a"]);
    expect(streamsOf(() => y.assign(x.add(y)).assign(y.flip()).put(at, x))).toEqual(["b"]);
    expect(streamsOf(() => y.put(at, x, { stream: a }))).toEqual(["a"]);
    using moved = x.add(y).eval({ stream: b });
    expect(streamsOf(() => read(moved.add(x)))).toEqual(["b"]);
  });

  test("work waits for the streams that it depends on, and for no other", async (test) => {
    needsConcurrentKernels(test);
    const context = Context.default();
    using held = context.createStream();
    using dependent = context.createStream();
    using free = context.createStream();
    using x = floats([1, 2, 3, 4], { stream: held });
    using y = floats([10, 20, 30, 40], { stream: free });
    await x.assign(x.flip()).assign(x.add(x)).add(y).toList();
    await y.add(y).toList();
    using latch = await createLatch(context);
    latch.hold(held);
    x.assign(x.flip());
    const sum = x.add(y).eval({ stream: dependent });
    x.assign(x.add(x), { stream: held });
    const reading = sum.toList();
    sum.dispose();
    expect(await y.add(y).toList()).toEqual([20, 40, 60, 80]);
    y.buffer.fill(0);
    latch.release();
    expect([await reading, read(x), latch.timedOut]).toEqual([[12, 24, 36, 48], [4, 8, 12, 16], false]);
  });

  test("steps that change stream each time keep their order", () => {
    const streams = Array.from({ length: 3 }, () => Context.default().createStream());
    using x = floats([1, 2, 3, 4]);
    for (let i = 0; i < 21; i++) {
      using twice = x.add(x).eval({ stream: streams[i % 3] });
      x.assign(twice, { stream: streams[(i + 1) % 3] }).assign(x.flip(), { stream: streams[(i + 2) % 3] });
    }
    for (const stream of streams) stream.dispose();
    expect(read(x)).toEqual([4, 3, 2, 1].map((value) => value * 2 ** 21));
  });
});

describe("a second device", () => {
  beforeEach((test) => test.skip(Device.count() < 2, "needs two devices"));

  test("keeps its tensors' results, temporaries, draws and graphs", async () => {
    using context = Context.open(1);
    using x = floats([1, 2, 3, 4], { context });
    using at = integers([0, 0, 1, 2], { context });
    using alloc = vi.spyOn(Context.default(), "alloc");
    x.assign(x.flip()).put(at, x);
    const draw = new Random(1, { context }).uniform(4);
    using results = evalAll([x.add(arange(4)), draw]);
    using graph = context.stream.capture(() => void x.assign(new Random(1).uniform(4)));
    graph.launch();
    expect(await results[0].toList()).toEqual([3, 3, 3, 4]);
    expect(new Set(read(x)).size).toBe(4);
    expect(results.map((result) => result.context.device.ordinal)).toEqual([1, 1]);
    expect(alloc).not.toHaveBeenCalled();
    expect(read(new Random(1).uniform(4))).toEqual(read(draw));
  });

  test("is never mixed with the first", async () => {
    using context = Context.open(1);
    using near = floats([1, 2, 3, 4]);
    using far = floats([1, 2, 3, 4], { context });
    using at = integers([0, 1, 2, 3], { context });
    const mixtures = [
      () => near.add(far),
      () => calc`${near.sum()} * ${far.T}`,
      () => where(far.gt(0), near, 0),
      () => concat([near, far.at([0, 0])]),
      () => near.take(at),
      () => near.add(arange(4, { context })),
      () => near.add(eye(4, { context })),
      () => near.add(new Random(1, { context }).normal(4)),
      () => near.add(far.at([0, 0]).sum()),
      () => near.assign(far),
      () => near.put(at, 1),
      () => near.putAdd(0, far.at(0)),
      () => evalAll([near, far]),
      () => near.eval({ context }),
      () => near.toArray({ stream: context.stream }),
      () => near.assign(0, { stream: context.stream }),
      () => Tensor.zeros(1, { context, stream: Context.default().stream }),
      () => Context.default().stream.capture(() => void far.assign(far.flip())),
      () => Context.default().stream.capture(() => void far.eval()),
      () => Context.default().stream.capture(() => void new Random(1, { context }).uniform(1)),
    ];
    for (const mixture of mixtures)
      await expect.soft(async () => mixture(), `${mixture}`).rejects.toThrow(/device 0.*device 1|device 1.*device 0/);
    expect(context.liveResources()).toHaveLength(2);
  });

  test("takes a copy, with its error mark", async () => {
    using context = Context.open(1);
    using near = floats([1, 2, 3, 4]);
    using far = Tensor.zeros(4, { context });
    await copy(far, near);
    expect(read(far.flip())).toEqual([4, 3, 2, 1]);
    using at = integers([9, 0, 1, 2]);
    await copy(far.at([0, 2]), near.put(at, 0).at([2]));
    expect(() => read(far.flip())).toThrow(/^put: /);
  });

  test("still runs a tensor whose context was disposed", async () => {
    const context = Context.open(1);
    using x = floats([1, 2, 3, 4], { context });
    const reading = x.flip().toList();
    context.dispose();
    using y = x.flip().eval();
    expect([y.context.device.ordinal, read(y), await reading]).toEqual([1, [4, 3, 2, 1], [4, 3, 2, 1]]);
  });
});
