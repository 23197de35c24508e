import {
  compile,
  copy,
  copy2D,
  copyKind,
  copySync,
  DeviceBuffer,
  DisposedError,
  download,
  memcpy,
  memset,
  PinnedBuffer,
  struct,
} from "cuda-memory";
import { addErrorMark, bufferOf, enqueue, retainMemory, writeCount } from "cuda-safe/extension";
import { expect, test } from "vitest";

/** Its own `type` and `length` differ from its buffer's, as those of an array of complex numbers would. */
function standIn<Buffer>(buffer: Buffer) {
  return {
    type: "c64",
    length: 1,
    get [bufferOf]() {
      return buffer;
    },
  };
}

const floats = (...values: number[]) => DeviceBuffer.fromSync("f32", values);
const values = (buffer: DeviceBuffer<"f32">) => [...buffer.toArraySync()];
const SOURCE = `
  struct Pair { float* to; const float* from; };
  __global__ void next(float* to, const float* from) { to[threadIdx.x] = from ? from[threadIdx.x] + 1 : -1; }
  __global__ void move(Pair pair) { pair.to[threadIdx.x] = pair.from[threadIdx.x]; }`;
const two = { grid: 1, block: 2 };

test("it is a kernel's argument and a struct's field, with its buffer's type", async () => {
  using module = await compile(SOURCE);
  using source = floats(1, 2);
  using target = floats(0, 0);
  const [next, Pair] = [module.kernel("next"), struct({ to: "f32*", from: "const f32*" })];
  next.launch(two, standIn(target), standIn(source));
  expect(values(target)).toEqual([2, 3]);
  next.launch(two, standIn(target), null);
  expect(values(target)).toEqual([-1, -1]);
  module.kernel("move").launch(two, Pair.pack({ to: standIn(target), from: standIn(source) }));
  expect(values(target)).toEqual([1, 2]);
  const bytes = standIn(source.reinterpret("u8")) as never;
  expect(() => next.launch(two, target, bytes)).toThrow(/but got DeviceBuffer<u8>/);
  expect(() => Pair.pack({ to: target, from: bytes })).toThrow(/but got DeviceBuffer<u8>/);
});

test("it is an operand of enqueue, writeCount and untyped calls", () => {
  using buffer = floats(1, 2);
  const before = writeCount(standIn(buffer));
  enqueue({ reads: [standIn(buffer)] }, () => {});
  expect(writeCount(buffer)).toBe(before);
  enqueue({ writes: [standIn(buffer)] }, () => {});
  expect(writeCount(standIn(buffer))).toBeGreaterThan(before);
  memset(standIn(buffer), 7, { type: "f32" });
  memcpy(standIn(buffer), Float32Array.of(3));
  using owner = retainMemory(standIn(buffer));
  expect([download(standIn(buffer), "f32"), owner.byteLength]).toEqual([Float32Array.of(3, 7), 8]);
});

test("it is either side of every typed copy", async () => {
  using source = floats(1, 2);
  using target = floats(0, 0);
  const [to, from] = [standIn(target), standIn(source)];
  const copies = [
    () => copy(to, from),
    () => copySync(to, from),
    () => target.write(from),
    () => target.writeSync(from),
    () => source.read(to),
    () => source.readSync(to),
    () => copy2D(to, { data: from, pitch: 1 }, { width: 1, height: 2 }),
  ];
  for (const run of copies) {
    target.fill(0);
    await run();
    expect(values(target), String(run)).toEqual([1, 2]);
  }
  using made = await PinnedBuffer.from(from);
  expect([made.toArraySync(), copyKind(made, from)]).toEqual([Float32Array.of(1, 2), "deviceToHost"]);
  expect(() => copySync(new Float32Array(1), from)).toThrow(/DeviceBuffer<f32> has 2/);
  expect(() => copySync(new Int32Array(2), from as never)).toThrow(/copies do not convert/);
});

test("what its getter throws reaches the caller, and a disposed buffer is refused", async () => {
  using module = await compile(SOURCE);
  using buffer = floats(1, 2);
  const strided = {
    get [bufferOf](): DeviceBuffer<"f32"> {
      throw new TypeError("not contiguous");
    },
  };
  expect(() => module.kernel("next").launch(two, buffer, strided)).toThrow("not contiguous");
  await expect(copy(buffer, strided)).rejects.toThrow("not contiguous");
  await expect(buffer.read(strided)).rejects.toThrow("not contiguous");
  await expect(DeviceBuffer.from(strided)).rejects.toThrow("not contiguous");
  const gone = floats(1, 2);
  gone.dispose();
  expect(() => module.kernel("next").launch(two, buffer, standIn(gone))).toThrow(DisposedError);
  expect(() => copySync(buffer, standIn(gone))).toThrow(DisposedError);
});

test("a buffer's error mark reaches its typed reads, and its copies", async () => {
  using buffer = floats(1, 2);
  const kind = { error: (bits: number) => new RangeError(`marked ${bits}`), merge() {} };
  memset(addErrorMark(buffer.memory, kind, false), 3, { type: "u32" });
  using pinned = await PinnedBuffer.from(standIn(buffer));
  const array = new Float32Array(2);
  for (const read of [buffer.toArray(), buffer.read(array), copy(array, standIn(buffer)), pinned.view()].map((it) =>
    it.catch(String),
  ))
    expect(await read).toBe("RangeError: marked 3");
  await buffer.write(Float32Array.of(4, 5));
  expect(values(buffer)).toEqual([4, 5]);
});
