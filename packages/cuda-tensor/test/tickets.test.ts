import { Context, copy, DeviceBuffer, PinnedBuffer } from "cuda-memory";
import { arange, DisposedError, revokeTicket, Tensor } from "cuda-tensor";
import { Thread } from "cuda-testing";
import { expect, test } from "vitest";
import { floats, integers, read } from "./fixture.js";

const MATRIX = [
  [1, 2, 3],
  [4, 5, 6],
];

test("a Worker computes with a shared view, and transfers its result back before it ends", async () => {
  await using worker = new Thread("cuda-tensor");
  const matrix = floats(MATRIX);
  const ticket = await matrix.T.share();
  expect(ticket).toEqual({ class: "Tensor", type: "f32", shape: [3, 2], id: expect.any(String) });
  matrix.dispose();
  const answer = await worker.run(({ Tensor, kept }, ticket) => {
    kept.matrix = Tensor.open(ticket);
    return kept.matrix.add(1).eval().transfer();
  }, ticket);
  await worker.terminate();
  using result = Tensor.open(answer);
  result.at(0).assign(0);
  expect([result.shape, result.shared, read(result)]).toEqual([[3, 2], false, [0, 0, 3, 6, 4, 7]]);
});

test("views keep their layout, and every type its values", async () => {
  using matrix = floats(MATRIX);
  using flags = Tensor.fromSync([true, false, true]);
  using pairs = Tensor.fromSync([{ re: 1, im: -2 }]);
  using pinned = PinnedBuffer.fromSync(Float32Array.of(1, 2, 3));
  const views = [
    matrix.at(1, [null, null, -1]),
    matrix.at(1, 2),
    matrix.at([0, 0]),
    matrix.at(0).broadcastTo([2, 3]),
    flags,
    pairs,
    Tensor.over(pinned.subarray(1)),
  ];
  for (const view of views) {
    using opened = Tensor.open(structuredClone(await view.share()));
    const facts = (x) => [x.type, x.shape, x.strides, x.offset, x.buffer.kind, x.buffer.address, x.shared, read(x)];
    expect(facts(opened)).toEqual(facts(view));
  }
});

test("shared tensors are read by formulas and routines, and refuse writes", async () => {
  using own = floats(MATRIX);
  const before = own.sum();
  using opened = Tensor.open(await own.share());
  for (const x of [own, opened, opened.T, Tensor.over(opened.buffer)]) {
    for (const write of [() => x.assign(0), () => x.put(0, 1), () => x.putAdd(0, 1), () => x.buffer.fill(0)])
      expect(write).toThrow("shared memory, which is read-only");
  }
  expect([read(before), read(opened.matmul(own.T))]).toEqual([[21], [14, 32, 32, 77]]);
});

test("a transfer disposes the tensor and its views, after the reads that came before", async () => {
  const tensor = integers([5, 6, 7]);
  const [view, formula] = [tensor.flip(), tensor.mul(3).sub(tensor)];
  await expect(view.transfer()).rejects.toThrow("a view only borrows its memory");
  await expect(Tensor.over(tensor.buffer).transfer()).rejects.toThrow("only borrows its memory");
  const [compiling, sending] = [formula.toArray(), tensor.transfer()];
  for (const gone of [tensor, view, formula]) expect(() => read(gone)).toThrow(DisposedError);
  expect(() => tensor.sum()).toThrow("was disposed by transfer().");
  using opened = Tensor.open(await sending);
  opened.buffer.fill(0);
  expect([...(await compiling)]).toEqual([10, 12, 14]);
});

test("a bad index still rejects in the receiver, until all is overwritten", async () => {
  using source = floats([1, 2]);
  using indices = integers([0, 9]);
  const bad = source.take(indices).eval();
  const failure = { name: "RangeError", message: expect.stringContaining("take: an index was out of range") };
  using moved = Tensor.open(await bad.transfer());
  await expect(moved.toArray()).rejects.toMatchObject(failure);
  using copied = moved.eval();
  using shared = Tensor.open(await copied.share());
  expect(() => shared.assign(0)).toThrow("read-only");
  await expect(shared.add(1).toArray()).rejects.toMatchObject(failure);
  expect(read(moved.assign(3))).toEqual([3, 3]);

  using buffer = DeviceBuffer.open(await shared.buffer.share());
  using larger = DeviceBuffer.alloc("f32", 3);
  await copy(larger.subarray(1), buffer);
  for (const marked of [buffer, larger]) await expect(marked.toArray()).rejects.toMatchObject(failure);

  using good = source.take(indices.at(0)).eval();
  using clear = Tensor.open(await good.share());
  expect(read(clear)).toEqual([1]);
});

test("open takes a stream, and only a tensor's ticket", async () => {
  using stream = Context.default().createStream();
  using tensor = floats([1]);
  const [own, buffers] = [await tensor.share(), await tensor.buffer.share()];
  expect(() => Tensor.open(buffers)).toThrow("Open it with DeviceBuffer.open().");
  expect(() => DeviceBuffer.open(own)).toThrow("Open it with Tensor.open().");
  expect(() => Tensor.open({ ...own, shape: [100] })).toThrow("edited. Its shape is [ 100 ]");
  expect(() => tensor.add(own)).toThrow("Tensor.open()");
  using opened = Tensor.open(own, { stream });
  expect(opened.buffer.stream === stream).toBe(true);
  expect(revokeTicket(buffers)).toBe(true);
});

test("posting a tensor or a formula throws, and names share()", async () => {
  using tensor = floats([1]);
  await expect(tensor.add(1).share()).rejects.toThrow("has no memory. eval() it first.");
  for (const value of [tensor, { inside: tensor.T }, arange(3)])
    expect(() => structuredClone(value)).toThrow("share()");
});
