import { setImmediate as nextTurn } from "node:timers/promises";
import { Context, copy, DeviceBuffer, DisposedError, ELEMENT_TYPES, PinnedBuffer, trim } from "cuda-memory";
import { runScript } from "cuda-testing";
import { createLatch } from "cuda-testing/latch";
import { describe, expect, test } from "vitest";
import { ARRAYS, bytesOf, classOf, expectBytes, noise } from "./fixtures.js";

describe.each(["pinned", "managed"] as const)("views of %s memory", (kind) => {
  test.for(ELEMENT_TYPES)("of %s are the buffer's own bytes", async (type, context) => {
    const expected = noise(type, 20);
    using buffer = await classOf(context, kind).fromBytes(type, expected);
    const [part, whole] = [await buffer.subarray(3, 8).view(), buffer.viewSync()];
    expect(part).toBeInstanceOf(ARRAYS[type]);
    bytesOf(part).fill(0x11);
    bytesOf(expected.subarray(3, 8)).fill(0x11);
    expectBytes(whole, expected);
    expectBytes(await buffer.toArray(), expected);
  });

  test("are ordered as their buffer in a copy with an array or another view", async (context) => {
    using source = classOf(context, kind).alloc("u32", 4);
    using target = classOf(context, kind).alloc("u32", 4);
    using stream = Context.default().createStream();
    using latch = await createLatch(Context.default());
    const [from, to, array] = [await source.view(), await target.view(), new Uint32Array(4)];
    latch.hold(stream);
    source.fill(7, { stream });
    const copies = [copy(array, from), copy(to, from), copy(from, Uint32Array.of(5, 5, 5, 5))];
    latch.release();
    await Promise.all(copies);
    expect([array[0], (await target.view())[0], (await source.view())[0]]).toEqual([7, 7, 5]);
  });

  test("let timers run in a loop that only takes them", async (context) => {
    using buffer = classOf(context, kind).alloc("u8", 1);
    await buffer.view();
    let [fired, rounds] = [false, 0];
    setTimeout(() => (fired = true));
    while (!fired && ++rounds < 1e6) await buffer.view();
    expect(fired).toBe(true);
  });

  test("wait for the GPU's work and for copies that were not awaited", async (context) => {
    using buffer = classOf(context, kind).alloc("u32", 2 ** 21);
    using stream = Context.default().createStream();
    using latch = await createLatch(Context.default());
    const values = noise("u32", buffer.length - 1);
    latch.hold(stream);
    buffer.fill(7, { stream });
    const written = buffer.write(values, { offset: 1 });
    const viewed = buffer.view();
    expect(await Promise.race([viewed, nextTurn("waiting")])).toBe("waiting");
    latch.release();
    expectBytes((await viewed).subarray(1), values);
    expect((await viewed)[0]).toBe(7);
    await written;
  });

  test("can be given up on, and refuse any other argument", async (context) => {
    using buffer = classOf(context, kind).alloc("u32", 4);
    using stream = Context.default().createStream();
    using latch = await createLatch(Context.default());
    const controller = new AbortController();
    latch.hold(stream);
    buffer.fill(7, { stream });
    const read = buffer.toArray();
    const viewed = buffer.view({ signal: controller.signal });
    controller.abort(new Error("enough"));
    await expect(viewed).rejects.toThrow("enough");
    latch.release();
    await read;
    await expect(buffer.view({ signal: controller.signal })).rejects.toThrow("enough");
    await expect(buffer.view("u8" as never)).rejects.toThrow(TypeError);
    expect(() => buffer.viewSync("u8")).toThrow(/takes no arguments/);
    expect([...(await buffer.view({ signal: new AbortController().signal }))]).toEqual([7, 7, 7, 7]);
  });

  test("outlast their owner, which gives no new ones", async (context) => {
    const buffer = classOf(context, kind).alloc("f32", 8);
    const part = buffer.subarray(2);
    const views = [await buffer.view(), await part.view(), await buffer.reinterpret("u8").view()];
    part.dispose();
    expect(views.map((view) => view.length)).toEqual([8, 6, 32]);
    const late = buffer.view();
    buffer.dispose();
    expect(views.map((view) => view.length)).toEqual([8, 6, 32]);
    await expect(late).rejects.toThrow(DisposedError);
    expect(() => buffer.viewSync()).toThrow(DisposedError);
  });

  test("keep the memory alive once moved away by a byte stream", async (context) => {
    const buffer = classOf(context, kind)
      .alloc("u8", 2 ** 20)
      .fill(9);
    const view = await buffer.view();
    const reader = new ReadableStream({ type: "bytes", start: (source) => source.enqueue(view as never) }).getReader();
    const alias = (await reader.read()).value as Uint8Array;
    expect(view.length).toBe(0);
    buffer.dispose();
    globalThis.gc?.();
    await nextTurn();
    trim();
    expectBytes(alias, new Uint8Array(2 ** 20).fill(9));
  });
});

test("a pinned buffer that is disposed with a copy in flight still delivers its bytes", async () => {
  const values = noise("u32", 2 ** 18);
  const pinned = await PinnedBuffer.from(values);
  using device = DeviceBuffer.alloc("u32", values.length);
  using latch = await createLatch(Context.default());
  latch.hold(device.stream);
  const copied = copy(device, pinned);
  pinned.dispose();
  await nextTurn();
  latch.release();
  await copied;
  expect(latch.timedOut).toBe(false);
  expectBytes(await device.toArray(), values);
});

test("a view keeps the memory of a buffer that was dropped", async () => {
  const outcome = await runScript(`
    import { setTimeout } from "node:timers/promises";
    import { PinnedBuffer, trim } from "cuda-memory";
    const view = await PinnedBuffer.alloc("u8", 2 ** 20).fill(5).view();
    for (let i = 0; i < 3; i++) await setTimeout(5, gc());
    trim();
    console.log(view.length, view.every((value) => value === 5));`);
  expect(outcome).toMatchObject({ code: 0, stdout: "1048576 true\n" });
  expect(outcome.stderr).toContain("CUDA_SAFE_UNDISPOSED");
});

test("a view that a Worker moved away and posted outlives that Worker", async () => {
  const worker = `
    import { parentPort } from "node:worker_threads";
    import { PinnedBuffer } from "cuda-memory";
    const view = await PinnedBuffer.alloc("u8", 2 ** 20).fill(5).view();
    const { value } = await new ReadableStream({ type: "bytes", start: (source) => source.enqueue(view) }).getReader().read();
    parentPort.postMessage(value, [value.buffer]);`;
  const outcome = await runScript(`
    import { once } from "node:events";
    import { setTimeout } from "node:timers/promises";
    import { Worker } from "node:worker_threads";
    const worker = new Worker(${JSON.stringify(worker)}, { eval: true });
    const [[alias]] = await Promise.all([once(worker, "message"), once(worker, "exit")]);
    await setTimeout(50);
    console.log(alias.length, alias.every((value) => value === 5));`);
  expect(outcome).toMatchObject({ code: 0, signal: null, stdout: "1048576 true\n" });
});
