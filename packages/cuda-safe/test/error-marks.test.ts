import {
  Context,
  Device,
  DeviceMemory,
  DisposedError,
  download,
  downloadAsync,
  memcpy,
  memcpy3D,
  memcpy3DAsync,
  memcpyAsync,
  memoryStats,
  memset,
} from "cuda-safe";
import { addErrorMark, deferRead, errorMarkOf, isWholeAllocation, retainMemory } from "cuda-safe/extension";
import { needsManagedMemory, onSimulator } from "cuda-testing";
import { describe, expect, vi } from "vitest";
import { test as base, collectUntil, integers, isPending, read } from "./fixture.js";

// The simulator reads this when it is first used, and each test file has a process of its own.
if (onSimulator) process.env.CUDA_SIM = [process.env.CUDA_SIM, "devices=2"].filter(Boolean).join(",");

const MERGE = "__global__ void merge(unsigned* target, const unsigned* source) { *target |= *source; }";

function kindFor(module) {
  return {
    error: (bits) => new RangeError(`marked ${bits}`),
    merge: (target, source, stream) => module.kernel("merge").launch({ threads: 1, stream }, target, source),
  };
}

const test = base.extend({
  kind: async ({ context }, use) => {
    using module = await context.compile(MERGE);
    await use(kindFor(module));
  },
});

function mark(memory, kind, bits) {
  memset(addErrorMark(memory, kind, false), bits, { type: "u32" });
  return memory;
}

const bitsOf = (memory) => read(errorMarkOf(memory))[0];

function allocate(task, context, method, bytes = 8) {
  if (method === "allocManaged") needsManagedMemory(task);
  const memory = context[method](bytes);
  memset(memory, 1, { type: "i32" });
  return memory;
}

const READS = {
  download: (memory) => download(memory, "i32"),
  downloadAsync: (memory) => downloadAsync(memory, "i32"),
  "a read of a slice": (memory) => download(memory.slice(4), "i32"),
  "a read of nothing": (memory) => downloadAsync(memory.slice(0, 0), "i32"),
  memcpy: (memory) => memcpy(new Int32Array(2), memory),
  memcpyAsync: (memory) => memcpyAsync(new Int32Array(2), memory),
  memcpy3D: (memory) => memcpy3D(new Int32Array(2), memory, { widthBytes: 4 }),
  memcpy3DAsync: (memory) => memcpy3DAsync(new Int32Array(2), memory, { widthBytes: 4 }),
  async "a copy to a view"(memory) {
    using pinned = memory.context.allocPinned(8);
    await memcpyAsync(pinned.viewSync(), memory).finally(() => pinned.detachViews());
  },
};

const OVERWRITES = {
  "a fill": (memory) => memset(memory, 0),
  "a blocking upload": (memory) => memcpy(memory, new Uint8Array(memory.byteLength)),
  "an upload": (memory) => memcpyAsync(memory, new Uint8Array(memory.byteLength)),
  "a pitched upload": (memory) =>
    memcpy3DAsync(memory, new Uint8Array(memory.byteLength), { widthBytes: memory.byteLength / 2, height: 2 }),
  "a copy from unmarked memory"(memory) {
    using source = memory.context.alloc(memory.byteLength);
    memset(source, 0);
    return memcpyAsync(memory, source);
  },
};

describe.each(["alloc", "allocPinned", "allocManaged"])("memory from %s", (method) => {
  test("every host read fails exactly while its mark is not 0", async ({ context, kind, skip }) => {
    using memory = allocate({ skip }, context, method);
    const reads = Object.entries(READS);
    if (method !== "alloc") reads.push(["view", (it) => it.view()], ["viewSync", (it) => it.viewSync()]);
    for (const [name, readIt] of reads) {
      mark(memory, kind, 0);
      await readIt(memory);
      mark(memory, kind, 5);
      context.synchronize();
      await expect((async () => readIt(memory))(), name).rejects.toThrow("marked 5");
    }
    memory.detachViews?.();
  });

  test.for([8, 2 << 20])(
    "overwriting all of %i bytes clears it, and a part does not",
    async (bytes, { context, kind, skip }) => {
      using memory = allocate({ skip }, context, method, bytes);
      for (const [name, overwrite] of Object.entries(OVERWRITES)) {
        mark(memory, kind, 5);
        await overwrite(memory.slice(4));
        expect(bitsOf(memory), name).toBe(5);
        await overwrite(memory);
        expect(bitsOf(memory), name).toBe(0);
      }
    },
  );

  test.for(["alloc", "allocPinned"])(
    "a copy from %s replaces its mark, or merges into it",
    async (from, { context, kind, skip }) => {
      using source = mark(allocate({ skip }, context, from), kind, 1);
      const pitched = (to, it) => memcpy3DAsync(to, it, { widthBytes: it.byteLength });
      for (const copy of [memcpy, memcpyAsync, pitched]) {
        using target = allocate({ skip }, context, method);
        await copy(target.slice(4), source.slice(4));
        expect(bitsOf(target)).toBe(1);
        await copy(mark(target, kind, 2).slice(4), source.slice(4));
        expect(bitsOf(target)).toBe(3);
        await copy(target.slice(4), target.slice(0, 4));
        expect(bitsOf(target)).toBe(3);
        await copy(target, source);
        expect(() => read(target)).toThrow("marked 1");
      }
    },
  );
});

describe("program order", () => {
  test("reads see the mark as it was when they were called, and nothing blocks", async ({ context, kind, latch }) => {
    using memory = integers(context, [1]);
    mark(memory, kind, 5);
    latch.hold(context.stream, { writes: [memory] });
    const before = downloadAsync(memory, "i32").catch(String);
    const written = memcpyAsync(memory, Int32Array.of(2));
    const after = downloadAsync(memory, "i32");
    memory.dispose();
    expect(await isPending(before)).toBe(true);
    latch.release();
    expect(await Promise.all([before, written, after])).toEqual(["RangeError: marked 5", undefined, Int32Array.of(2)]);
  });

  test("a deferred read sees the mark before it is cleared", async ({ context, kind }) => {
    using memory = integers(context, [1, 2]);
    for (const [name, overwrite] of Object.entries(OVERWRITES)) {
      const finish = vi.fn(() => bitsOf(memory));
      deferRead([mark(memory, kind, 5)], finish);
      await overwrite(memory);
      expect(finish, name).toHaveReturnedWith(5);
    }
  });

  test("an aborted read rejects with the signal's reason", async ({ context, kind, latch }) => {
    using memory = mark(integers(context, [1]), kind, 5);
    const controller = new AbortController();
    latch.hold(context.stream);
    const reading = downloadAsync(memory, "i32", { signal: controller.signal });
    controller.abort(new Error("enough"));
    await expect(reading).rejects.toThrow("enough");
  });

  test("kernels neither carry nor clear it", ({ context, kind, kernels }) => {
    using marked = mark(integers(context, [1]), kind, 5);
    using out = integers(context, [0]);
    kernels.add.launch({ threads: 1 }, out, marked, 1, 1);
    kernels.set.launch({ threads: 1 }, marked, 0, 1);
    expect([read(out), bitsOf(marked)]).toEqual([[2], 5]);
  });
});

describe("its lifetime", () => {
  test("it is shared by slices and owners, unlisted, and disposed with the last owner", ({ context, kind }) => {
    const memory = context.alloc(8);
    const [listed, stats] = [context.liveResources(), memoryStats().device.live];
    expect(errorMarkOf(memory)).toBeUndefined();
    const made = addErrorMark(memory.slice(4), kind, true);
    expect([context.liveResources(), memoryStats().device.live, read(made)]).toEqual([listed, stats, [0]]);
    const second = retainMemory(memory);
    memory.dispose();
    expect(addErrorMark(second, kind, true)).toBe(made);
    second.dispose();
    expect(made.disposed).toBe(true);
  });

  test("memory that is reused starts unmarked, and a reused mark is zeroed", ({ context, kind }) => {
    const first = mark(context.alloc(8), kind, 5);
    const { address } = first;
    first.dispose();
    using second = context.alloc(8);
    expect([second.address, errorMarkOf(second)]).toEqual([address, undefined]);
    expect(read(addErrorMark(second, kind, true))).toEqual([0]);
  });

  test("dropped memory frees it, with only the memory's own warning", async ({ context, kind }) => {
    using warn = vi.spyOn(process, "emitWarning").mockImplementation(() => {});
    const made = addErrorMark(context.alloc(24), kind, true);
    await collectUntil(() => made.disposed);
    expect(warn.mock.calls.map(([text]) => text)).toEqual([expect.stringContaining("of 24 bytes")]);
  });

  test("it can be added after the context was disposed, and to borrowed memory", ({ kind }) => {
    const context = Context.open(0);
    using memory = context.alloc(8);
    using borrowed = DeviceMemory.borrow(memory.address, 8, { context });
    context.dispose();
    for (const each of [memory, borrowed]) expect(() => read(mark(each, kind, 5))).toThrow("marked 5");
  });

  test("a module's variable keeps it until the module is disposed", async ({ context, kind }) => {
    const module = await context.compile("__device__ int value;");
    using source = mark(integers(context, [1]), kind, 5);
    memcpy(module.global("value"), source);
    retainMemory(module.global("value")).dispose();
    expect(() => read(module.global("value"))).toThrow("marked 5");
    const made = errorMarkOf(module.global("value"));
    module.dispose();
    expect(made.disposed).toBe(true);
  });

  test("wrong arguments are refused", ({ context, kind }) => {
    const memory = context.alloc(8);
    expect(() => addErrorMark(memory, undefined, true)).toThrow(/kind's error/);
    expect(() => addErrorMark(memory, { error: kind.error }, true)).toThrow(/kind's merge/);
    expect(() => addErrorMark(new Int32Array(1), kind, true)).toThrow(TypeError);
    memory.dispose();
    expect(() => addErrorMark(memory, kind, true)).toThrow(DisposedError);
    expect(errorMarkOf(memory)).toBeUndefined();
  });
});

describe("in a capture", () => {
  test("it is zeroed at once, and not by replays", ({ context, kind }) => {
    using memory = integers(context, [1]);
    // This leaves a spare block of a mark's size, which is not zero.
    mark(context.alloc(8), kind, 7).dispose();
    using graph = context.stream.capture(() => void addErrorMark(memory, kind, false));
    expect(bitsOf(memory)).toBe(0);
    mark(memory, kind, 5);
    graph.launch();
    expect(bitsOf(memory)).toBe(5);
  });

  test("each replay carries, merges and clears marks", ({ context, kind }) => {
    using source = mark(integers(context, [1, 2]), kind, 0);
    using whole = integers(context, [0, 0]);
    using part = integers(context, [0, 0]);
    using filled = mark(integers(context, [0]), kind, 5);
    using graph = context.stream.capture(() => {
      const temporary = context.alloc(8);
      memcpy(temporary, source);
      memcpyAsync(whole, temporary);
      temporary.dispose();
      using reused = context.alloc(8);
      expect(errorMarkOf(reused)).toBeUndefined();
      memcpy(part.slice(4), source.slice(4));
      memset(filled, 0);
    });
    expect(bitsOf(filled)).toBe(5);
    const replay = (bits) => {
      mark(source, kind, bits);
      graph.launch();
      return [whole, part, filled].map(bitsOf);
    };
    expect([0, 1, 2, 0].map(replay)).toEqual([
      [0, 0, 0],
      [1, 1, 0],
      [2, 3, 0],
      [0, 3, 0],
    ]);
  });
});

test("a copy between devices replaces or merges the mark, on either's stream and in a capture", async ({
  context,
  kind,
  skip,
}) => {
  skip(Device.count() < 2, "needs two devices");
  using second = Context.open(1);
  using module = await second.compile(MERGE);
  const kinds = [kind, kindFor(module)];
  const both = { ...kind, merge: (target, ...rest) => kinds[target.context.device.ordinal].merge(target, ...rest) };
  using source = mark(integers(context, [1, 2]), both, 1);
  using target = integers(second, [0, 0]);
  async function expectCarried(run) {
    mark(target, both, 2);
    await run(target.slice(4), source.slice(4));
    expect(bitsOf(target)).toBe(3);
    await run(target, source);
    expect(bitsOf(target)).toBe(1);
  }
  for (const { stream } of [context, second]) await expectCarried((to, from) => memcpyAsync(to, from, { stream }));
  skip(!context.device.canAccessPeer(second.device), "needs peer access");
  context.enablePeerAccess(second);
  second.enablePeerAccess(context);
  for (const { stream } of [context, second]) {
    await expectCarried((to, from) => {
      using graph = stream.capture(() => memcpy(to, from));
      graph.launch();
    });
  }
});

test("isWholeAllocation goes by what the owner asked for, also where it got more", ({ context }) => {
  using empty = context.alloc(0);
  context.allocPinned(1100).dispose();
  using memory = context.allocPinned(1000);
  using part = retainMemory(memory.slice(1));
  const ranges = [empty, memory, memory.slice(), memory.slice(0, 999), part];
  expect(ranges.map(isWholeAllocation)).toEqual([true, true, true, false, false]);
  using _ = context.stream.capture(() => {
    context.alloc(1100).dispose();
    using reused = context.alloc(1000);
    expect(isWholeAllocation(reused)).toBe(true);
  });
});
