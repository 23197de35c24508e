// The awaited forms, while their kernels are still being compiled.
import { getEventListeners } from "node:events";
import { Context, Kernel, PinnedBuffer, scope } from "cuda-memory";
import { Random, Tensor } from "cuda-tensor";
import { createLatch } from "cuda-testing/latch";
import { test as base, expect, vi } from "vitest";
import { floats, integers, keepKernelsOnDisk, read } from "./fixture.js";
import { workOf } from "./work.js";
import { userKernels, WRITES } from "./writes.js";

keepKernelsOnDisk();

const test = base.extend<{ context: Context; x: Tensor<"f32"> }>({
  // A new context has no kernels.
  // biome-ignore lint/correctness/noEmptyPattern: vitest reads a fixture's dependencies from this pattern
  context: async ({}, use) => {
    Context.default();
    using context = Context.open(0);
    await use(context);
    expect(context.liveResources()).toEqual([]);
  },
  x: async ({ context }, use) => {
    using x = floats([1, 2, 3, 4], { context });
    await use(x);
  },
});

test.for([
  ["toArray", Float32Array.of(10)],
  ["toList", 10],
  ["item", 10],
  ["format", "10."],
  ["prepare", undefined],
] as const)("%s compiles off the main thread", async ([name, expected], { context, x }) => {
  using blocking = vi.spyOn(context, "compileSync");
  using awaited = vi.spyOn(context, "compile");
  expect(await x.sum()[name]()).toEqual(expected);
  expect([blocking.mock.calls.length, awaited.mock.calls.length]).toEqual([0, 1]);
});

test("prepare runs nothing, and leaves nothing for eval to compile", async ({ x }) => {
  const formula = x.sub(x.sum());
  {
    using launch = vi.spyOn(Kernel.prototype, "launch");
    await formula.prepare();
    expect(launch).not.toHaveBeenCalled();
  }
  expect(workOf(() => formula.eval()).compiles).toEqual([]);
});

test.for(Object.keys(WRITES))("a read comes before %s that follows it", (name, { context, x }) =>
  scope(async (own) => {
    const write = WRITES[name](x, own(userKernels(context)), own);
    const before = [x.add(1).toList(), x.sum().item(), x.toList()];
    const writing = write();
    const after = x.at([0, 1]).toList();
    expect(await Promise.all([...before, after])).toEqual([[2, 3, 4, 5], 10, [1, 2, 3, 4], [9]]);
    await writing;
  }),
);

test("reads between the steps of a loop each see their own step", async ({ x }) => {
  const reads = [];
  for (let i = 0; i < 50; i++) {
    reads.push(x.sum().item());
    x.assign(x.add(1));
  }
  expect(await Promise.all(reads)).toEqual(reads.map((_, i) => 10 + 4 * i));
});

test("an input may be disposed, and its memory used again", async ({ context, x }) => {
  const reading = x.add(1).toList();
  x.dispose();
  using _next = Tensor.zeros(4, { context });
  expect(await reading).toEqual([2, 3, 4, 5]);
});

test("a disposed input keeps its error mark", async ({ context, x }) => {
  using at = integers([7, 0, 0, 0], { context });
  const taken = x.take(at).eval();
  const reading = taken.add(1).toList();
  taken.dispose();
  await expect(reading).rejects.toThrow(/^take: /);
});

test.for([
  ["stream", false],
  ["context", false],
  ["stream", true],
  ["context", true],
] as const)("the %s may be disposed (and the input then written: %s)", async ([kind, writes], { context }) => {
  using stream = context.createStream();
  using x = floats([1, 2, 3, 4], { stream });
  const reads = [x.add(1).toList(), x.sum().item({ stream })];
  ({ context, stream })[kind].dispose();
  if (writes) x.buffer.fill(0);
  expect(await Promise.all(reads)).toEqual([[2, 3, 4, 5], 10]);
});

test("a read does not block when its context is disposed meanwhile", async ({ context, x }) => {
  using blocking = vi.spyOn(Context.prototype, "compileSync");
  const reading = x.neg().toList();
  context.dispose();
  expect(await reading).toEqual([-1, -2, -3, -4]);
  expect(blocking).not.toHaveBeenCalled();
});

test("a capture that begins meanwhile does not record the read", async ({ context, x }) => {
  const [first, second] = [x.sum().item(), x.add(1).toList()];
  using graph = context.stream.capture(() => void x.assign(x.add(1)));
  const third = x.sum().item();
  graph.launch();
  graph.launch();
  expect(await Promise.all([first, second, third, x.toList()])).toEqual([10, [2, 3, 4, 5], 10, [3, 4, 5, 6]]);
});

test("many reads share one compile, and a blocking call may overtake it", async ({ context, x }) => {
  using compile = vi.spyOn(context, "compile");
  const reads = Array.from({ length: 300 }, (_, i) => x.add(i).toList());
  expect(read(x.add(-1))).toEqual([0, 1, 2, 3]);
  expect(await Promise.all(reads)).toEqual(reads.map((_, i) => [1 + i, 2 + i, 3 + i, 4 + i]));
  expect(compile).toHaveBeenCalledTimes(1);
});

test("a signal rejects its own read and no other, and is then let go", async ({ x }) => {
  const [stop, unused] = [new AbortController(), new AbortController()];
  const [stopped, kept] = [stop, unused].map(({ signal }) => x.sum().item({ signal }));
  stop.abort(new Error("enough"));
  await expect(stopped).rejects.toThrow("enough");
  x.buffer.fill(0);
  expect(await kept).toBe(10);
  for (const expr of [x, x.sum()]) await expect(expr.toArray({ signal: stop.signal })).rejects.toThrow("enough");
  await expect(Tensor.from([1], { signal: stop.signal })).rejects.toThrow("enough");
  await expect(x.toArray({ signal: stop as never })).rejects.toThrow(/AbortSignal/);
  expect([stop, unused].flatMap(({ signal }) => getEventListeners(signal, "abort"))).toEqual([]);
});

test("on a busy GPU nothing blocks, and a signal ends the wait", async ({ context, x }) => {
  await Promise.all([x.sum().item(), x.add(1).toArray()]);
  x.assign(x.add(0));
  using latch = await createLatch(context);
  latch.hold(context.stream, { writes: [x] });
  const stop = new AbortController();
  const [stopped, kept] = [x.sum().item({ signal: stop.signal }), x.add(1).toList()];
  x.assign(x.add(1)).dispose();
  stop.abort(new Error("enough"));
  await expect(stopped).rejects.toThrow("enough");
  latch.release();
  expect([await kept, latch.timedOut]).toEqual([[2, 3, 4, 5], false]);
});

test("a compile that fails rejects all that wait for it, and is tried again", async ({ context, x }) => {
  using _compile = vi.spyOn(context, "compile").mockRejectedValueOnce(new Error("no compiler"));
  const outcomes = await Promise.allSettled([x.sum().item(), x.sum().prepare()]);
  expect(outcomes).toMatchObject([{ reason: { message: "no compiler" } }, { reason: { message: "no compiler" } }]);
  expect(await x.sum().item()).toBe(10);
});

test("a compile that a write has to finish, and that fails, rejects the read and not the write", async ({
  context,
  x,
}) => {
  using _compile = vi.spyOn(context, "compileSync").mockImplementationOnce(() => {
    throw new Error("no compiler");
  });
  const reading = x.sum().item();
  x.buffer.fill(1);
  await expect(reading).rejects.toThrow("no compiler");
  expect(await x.sum().item()).toBe(4);
});

test("a cold cache gives the same bits as a warm one", async ({ context }) => {
  const program = () => {
    const random = new Random(5, { context });
    using x = random.normal(1000).eval();
    const reads = [x.sum().toArray(), random.normal(1000).toArray()];
    x.assign(x.add(1));
    return Promise.all([...reads, x.sum().toArray()]);
  };
  expect(await program()).toEqual(await program());
});

test("a cold read of pinned memory is over when its stream is, so that a view may be written", async ({ context }) => {
  using pinned = PinnedBuffer.fromSync(Float32Array.of(1, 2), { context });
  const view = pinned.viewSync();
  const reading = Tensor.over(pinned).add(1).toList();
  context.stream.synchronize();
  view[0] = 10;
  expect(await reading).toEqual([2, 3]);
});
