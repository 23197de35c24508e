// What a ticket is, and what is refused.
import { inspect } from "node:util";
import { Worker } from "node:worker_threads";
import {
  Context,
  compile,
  copy,
  DeviceBuffer,
  DeviceMemory,
  memoryStats,
  PinnedBuffer,
  PitchedBuffer,
  revokeTicket,
} from "cuda-memory";
import { enqueue } from "cuda-safe/extension";
import { runScript } from "cuda-testing";
import { isAllocated } from "cuda-testing/is-allocated";
import { expect } from "vitest";
import { classOf } from "./fixtures.js";
import { eventually, SOURCES, THREADS, test, VALUES } from "./ticket-fixture.js";

test.for(SOURCES)("$name memory is shared with no copy, and outlives its first owner", async (source, { skip }) => {
  const Class = classOf({ skip }, source.kind);
  const first = Class.fromSync(VALUES, source.options);
  const { address } = first;
  const [one, two] = [await first.share(), await first.share()];
  expect(one).toEqual({ class: Class.name, type: "i32", length: 4, id: expect.any(String) });
  first.dispose();
  const second = Class.open(structuredClone(one));
  const again = await second.share();
  second.dispose();
  for (const ticket of [JSON.parse(JSON.stringify(two)), again]) {
    using opened = Class.open(ticket);
    expect([opened.address, opened.shared, await opened.toArray()]).toEqual([address, true, VALUES]);
    expect(memoryStats()[source.kind].live).toBe(16);
    expect(Context.default().liveResources()).toEqual([{ kind: `${source.kind}Memory`, bytes: 16 }]);
  }
  await eventually(() => expect(isAllocated(address)).toBe(false));
});

test.for(SOURCES)("$name memory is transferred with no copy, any number of times", async (source, { skip }) => {
  const Class = classOf({ skip }, source.kind);
  let buffer = Class.fromSync(VALUES, source.options);
  const { address } = buffer;
  for (let i = 0; i < 3; i++) {
    const ticket = buffer.transfer();
    expect([buffer.disposed, memoryStats()[source.kind].live]).toEqual([true, 0]);
    expect(() => buffer.fill(0)).toThrow("was disposed by transfer().");
    buffer = Class.open(await ticket);
    buffer.subarray(i, i + 1).fill(9);
  }
  expect([buffer.address, buffer.shared, [...buffer.toArraySync()]]).toEqual([address, false, [9, 9, 9, 4]]);
  if (source.kind !== "device") {
    expect([...buffer.viewSync()]).toEqual([9, 9, 9, 4]);
    buffer.detachViews();
  }
  buffer.dispose();
});

test("a subarray, another type, an empty buffer and a pitched one open as they were", async () => {
  using whole = DeviceBuffer.fromSync(VALUES);
  using part = DeviceBuffer.open(await whole.subarray(1, 3).reinterpret("u16").share());
  expect([whole.shared, await part.toArray()]).toEqual([true, Uint16Array.of(2, 0, 3, 0)]);
  expect(() => part.subarray(0, 5)).toThrow(RangeError);
  for (const ticket of [await DeviceBuffer.alloc("f64", 0).transfer(), await whole.subarray(4).share()]) {
    using empty = DeviceBuffer.open(ticket);
    expect([empty.type, (await empty.toArray()).length]).toEqual([ticket.type, 0]);
    expect(revokeTicket(await empty.share())).toBe(true);
  }
  using rows = DeviceBuffer.open(await DeviceBuffer.allocPitched("f32", 5, 3).transfer());
  expect(rows).toBeInstanceOf(PitchedBuffer);
  expect([rows.width, rows.height, rows.pitch]).toEqual([5, 3, 128]);
});

test("memory from a pool of one's own, or from a capture, outlives the pool, the graph and the context", async () => {
  const context = Context.open(0);
  const pool = context.createPool({ releaseThreshold: 77 });
  const memory = pool.alloc(16);
  const tickets = [await DeviceBuffer.over(memory, "i32").fill(5).share()];
  expect(pool.releaseThreshold).toBe(77);
  let captured: DeviceBuffer<"i32">;
  const graph = context.stream.capture(() => {
    captured = DeviceBuffer.alloc("i32", 4).fill(5);
  });
  graph.launch();
  tickets.push(await captured.transfer());
  for (const resource of [graph, memory, pool, context]) resource.dispose();
  for (const ticket of tickets) {
    using opened = DeviceBuffer.open(ticket);
    expect([...(await opened.toArray())]).toEqual([5, 5, 5, 5]);
  }
});

test("open takes a context or a stream", async () => {
  using context = Context.open(0);
  using stream = context.createStream();
  using buffer = DeviceBuffer.fromSync(VALUES);
  using inContext = DeviceBuffer.open(await buffer.share(), { context });
  using onStream = DeviceBuffer.open(await buffer.share(), { stream });
  expect(inContext.context === context && onStream.context === context && onStream.stream === stream).toBe(true);
  expect(await onStream.toArray()).toEqual(VALUES);
});

test("a ticket is used once, by opening or by revoking", async () => {
  const buffer = DeviceBuffer.fromSync(VALUES);
  const { address } = buffer;
  const [opened, revoked] = [await buffer.share(), await buffer.share()];
  buffer.dispose();
  DeviceBuffer.open(opened).dispose();
  expect([isAllocated(address), revokeTicket(revoked), isAllocated(address)]).toEqual([true, true, false]);
  for (const ticket of [opened, revoked, structuredClone(opened)]) {
    expect(() => DeviceBuffer.open(ticket)).toThrow("DeviceBuffer.open: this ticket was already opened or revoked");
    expect(revokeTicket(ticket)).toBe(false);
  }
});

test("a ticket that is dropped before anything read it lets go of its memory", async () => {
  const address = await (async () => {
    const buffer = DeviceBuffer.fromSync(VALUES);
    const { address } = buffer;
    await buffer.transfer();
    return address;
  })();
  await eventually(() => {
    gc();
    expect(isAllocated(address)).toBe(false);
  });
});

test("a ticket whose id is overwritten opens nothing, and holds nothing", async () => {
  const ticket = await DeviceBuffer.fromSync(VALUES).transfer();
  expect(() => DeviceBuffer.open(Object.assign(ticket, { id: "1234" }))).toThrow("was not made by share()");
});

test("a refused open leaves the ticket as it was", async ({ side }) => {
  const ticket = await DeviceBuffer.fromSync(VALUES).transfer();
  const open = (value, options?) => () => DeviceBuffer.open(value, options);
  const closed = Context.open(0);
  closed.dispose();
  for (const value of [undefined, null, 7, ticket.id, {}, { ...ticket, id: 1 }, { id: ticket.id }]) {
    expect(open(value)).toThrow(/expected a ticket, but got .*share\(\)/);
    expect(() => revokeTicket(value)).toThrow("revokeTicket: expected a ticket");
  }
  expect(open(Promise.resolve(ticket))).toThrow("Await it first.");
  expect(open({ ...ticket, id: "1234" })).toThrow("was not made by share() or transfer() in this run of this process");
  expect(open({ ...ticket, id: `${ticket.id}0` })).toThrow("or its id was edited");
  expect(open({ ...ticket, length: 400 })).toThrow("edited. Its length is 400, but it was made with 4.");
  expect(open({ ...ticket, type: "f64" })).toThrow('edited. Its type is "f64"');
  expect(() => PinnedBuffer.open({ ...ticket, class: "PinnedBuffer" })).toThrow("edited. Its class");
  expect(() => PinnedBuffer.open(ticket)).toThrow("is for a DeviceBuffer. Open it with DeviceBuffer.open().");
  expect(open(ticket, { pooled: false })).toThrow('there is no option "pooled"');
  expect(open(ticket, { context: closed })).toThrow("disposed");
  expect(open(ticket, { stream: 1 })).toThrow("stream must be a Stream");
  expect(() => side.capture(open(ticket))).toThrow("Opening a ticket cannot be done inside a capture");
  using opened = DeviceBuffer.open({ ...ticket, address: "1", bytes: 4096 });
  expect(await opened.toArray()).toEqual(VALUES);
});

test("another process refuses a ticket", async () => {
  const ticket = await DeviceBuffer.fromSync(VALUES).transfer();
  const { stdout } = await runScript(`
    import { DeviceBuffer } from "cuda-memory";
    try { DeviceBuffer.open(${JSON.stringify(ticket)}); } catch (error) { console.log(error.message); }`);
  expect(stdout).toContain("not made by share() or transfer() in this run of this process");
  expect(revokeTicket(ticket)).toBe(true);
});

test("a refused share or transfer leaves the buffer as it was", async ({ side }) => {
  using buffer = PinnedBuffer.fromSync(VALUES);
  for (const send of ["share", "transfer"]) {
    const view = buffer.subarray(1).viewSync();
    await expect(buffer[send]()).rejects.toThrow(`${send}: this memory has live views`);
    expect([...view]).toEqual([2, 3, 4]);
    buffer.detachViews();
    await expect(buffer[send]({ signal: AbortSignal.abort("no") })).rejects.toBe("no");
    await expect(buffer[send]({ stream: side })).rejects.toThrow('there is no option "stream"');
    expect(() => side.capture(() => buffer[send]())).toThrow(`${send}() cannot be done inside a capture`);
    await expect(enqueue({}, () => [buffer[send]()])[0]).rejects.toThrow("inside enqueue's callback");
  }
  await expect(buffer.subarray().transfer()).rejects.toThrow("only borrows its memory");
  expect([...buffer.fill(6).toArraySync()]).toEqual([6, 6, 6, 6]);
  revokeTicket(await buffer.share());
  await expect(buffer.transfer()).rejects.toThrow("Use share(), then dispose().");
  buffer.dispose();
  await expect(buffer.share()).rejects.toThrow("share: cannot use this PinnedBuffer<i32>");
});

test("detachViews() always clears the way, even just after a collection", async () => {
  for (const send of ["share", "transfer"]) {
    using buffer = PinnedBuffer.fromSync(VALUES);
    buffer.viewSync();
    await new Promise(setImmediate);
    gc();
    buffer.detachViews();
    expect(revokeTicket(await buffer[send]())).toBe(true);
  }
});

test("a view that was moved to another object cannot be detached, so it is still refused", async () => {
  using buffer = PinnedBuffer.fromSync(VALUES);
  const moved = [new ReadableStream({ type: "bytes", start: (source) => source.enqueue(buffer.viewSync()) })];
  await new Promise(setImmediate);
  gc();
  buffer.detachViews();
  await expect(buffer.share()).rejects.toThrow("has live views");
  moved.pop();
  await eventually(async () => {
    gc();
    revokeTicket(await buffer.share());
  });
});

test("memory whose life is not ours to decide is refused", async () => {
  const context = Context.default();
  using module = await compile("__device__ int table[4]; __global__ void first(int* out) { *out = table[0]; }");
  using own = context.alloc(16);
  using borrowed = DeviceMemory.borrow(own.address, 16);
  using range = context.reserveAddresses(1);
  using physical = context.allocPhysical(1);
  using mapping = range.map(physical);
  for (const memory of [borrowed, mapping, module.global("table")]) {
    const buffer = DeviceBuffer.over(memory, "i32");
    await expect(buffer.share()).rejects.toThrow("a ticket could not keep it allocated. Copy it to a new buffer");
    buffer.fill(1);
  }
});

test("a ticket can be revoked inside a capture", async ({ side }) => {
  using target = DeviceBuffer.alloc("i32", 4);
  const ticket = await DeviceBuffer.fromSync(VALUES).transfer();
  using graph = side.capture(() => {
    expect(revokeTicket(ticket)).toBe(true);
    target.fill(3);
  });
  graph.launch();
  expect([...target.toArraySync()]).toEqual([3, 3, 3, 3]);
});

test("posting a buffer itself throws, and names share()", () => {
  using buffer = DeviceBuffer.alloc("f32", 1);
  using pinned = PinnedBuffer.alloc("f32", 1);
  for (const value of [buffer, buffer.memory, { nested: [new Map([[1, pinned]])] }]) {
    expect(() => structuredClone(value)).toThrow("share()");
    expect(() => new Worker("", { eval: true, workerData: value })).toThrow("share()");
  }
  expect([JSON.stringify(buffer), inspect(buffer).includes("share")]).toEqual(["{}", false]);
  expect({ buffer }).toEqual({ buffer });
});

test("a ticket in place of a buffer says to open it", async ({ kernels }) => {
  using buffer = DeviceBuffer.fromSync(VALUES);
  const ticket = structuredClone(await buffer.share());
  expect(() => kernels.add.launch(THREADS, null, ticket, 1)).toThrow("DeviceBuffer.open()");
  await expect(copy(new Int32Array(4), ticket)).rejects.toThrow("DeviceBuffer.open()");
  revokeTicket(ticket);
});
