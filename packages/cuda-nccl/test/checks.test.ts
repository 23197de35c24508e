// What is refused before NCCL is called.
import { inspect } from "node:util";
import { Context, DeviceBuffer, DisposedError, repeatWhile, runIf } from "cuda-memory";
import { Communicator, grouped } from "cuda-nccl";
import { Tensor } from "cuda-tensor";
import { expect, test } from "vitest";
import { floats, group, joinAlone, own, valuesOf } from "./fixtures/alone.js";

test("operands must be live buffers or contiguous tensors", () => {
  const matrix = own(Tensor.zeros([2, 3]));
  const gone = floats(1);
  gone.dispose();
  expect(() => group.allReduce(Float32Array.of(1))).toThrow(/allReduce: the data must be a buffer.*Upload it first/);
  expect(() => group.allGather(floats(1), { into: Promise.resolve() })).toThrow(/into must be a buffer.*Await it/);
  expect(() => group.broadcast(undefined, { into: floats(1) })).toThrow(/broadcast: the data must be a buffer/);
  expect(() => group.allReduce(matrix.T)).toThrow(/strides/);
  expect(() => group.allReduce(matrix.add(1))).toThrow(/eval\(\) it first/);
  expect(() => group.allReduce(gone)).toThrow(DisposedError);
  expect(() => group.allReduce(floats(1), { into: gone })).toThrow(/allReduce: cannot use this DeviceBuffer<f32>/);
});

test("types and sizes must match", () => {
  const [pair, bytes] = [floats(1, 2), own(DeviceBuffer.alloc("u8", 2))];
  expect(() => group.allReduce(pair, { into: pair.reinterpret("i32") })).toThrow(/the data is f32, but into is i32/);
  expect(() => group.allReduce(own(Tensor.zeros([2], { type: "bool" })), { into: bytes })).toThrow(/bool.*u8/);
  for (const name of [
    "allReduce",
    "reduce",
    "reduceScatter",
    "broadcast",
    "allGather",
    "gather",
    "scatter",
    "allToAll",
  ])
    expect(() => group[name](pair, { into: floats(0) })).toThrow(
      `${name}: with 2 f32 as the data and 1 rank, into must have 2 f32, but it has 1 f32.`,
    );
  for (const name of ["reduceScatter", "allGather", "gather", "scatter"])
    expect(() => group[name](pair)).toThrow(`${name}: the option into is missing`);
});

test("options are checked", () => {
  const data = floats(1);
  expect(() => group.allReduce(data, "sum")).toThrow(/expected options such as \{ op \}/);
  expect(() => group.allReduce(data, data)).toThrow(/expected options/);
  expect(() => group.allReduce(data, { root: 0 })).toThrow(/no option "root"/);
  expect(() => group.allReduce(data, { op: "mean" })).toThrow(/"sum", "prod", "min", "max", "avg" for f32 values/);
  expect(() => group.allReduce(data, { stream: 0 })).toThrow(/allReduce: stream must be a Stream/);
  expect(() => group.broadcast(data, { root: 1 })).toThrow(/root must be a whole number from 0 to 0/);
  expect(() => group.send(data, { to: -1 })).toThrow(/send: to must be/);
  expect(() => group.receive(data)).toThrow(/receive: from must be a number/);
  expect(() => new Communicator()).toThrow(/not with new/);
});

test("barrier and split reject bad options", async () => {
  await expect(group.barrier({ root: 0 })).rejects.toThrow(/no option "root"/);
  await expect(group.barrier({ signal: AbortSignal.abort() })).rejects.toMatchObject({ name: "AbortError" });
  await expect(group.split({ color: -1 })).rejects.toThrow(/split: color must be/);
  await expect(group.split({ color: 0, key: 0.5 })).rejects.toThrow(/split: key must be/);
});

test("an op that has no result of the operand's type is refused", () => {
  for (const type of ["bool", "i16", "i32", "u64"])
    expect(() => group.allReduce(own(Tensor.zeros([1], { type })), { op: "avg" })).toThrow(
      /convert the values to floats/,
    );
  const complex = own(Tensor.zeros([1], { type: "c64" }));
  for (const op of ["prod", "min", "max"])
    expect(() => group.allReduce(complex, { op })).toThrow(/one of "sum", "avg" for c64 values/);
});

test("shared memory can be read, but is refused as a result", async () => {
  const [owner, into] = [own(DeviceBuffer.fromSync("i16", [1, 2])), own(DeviceBuffer.alloc("i16", 2))];
  const shared = own(DeviceBuffer.open(await owner.share()));
  group.broadcast(shared);
  grouped(() => group.allReduce(shared, { into }));
  expect(valuesOf(into)).toEqual([1, 2]);
  expect(() => group.allReduce(shared)).toThrow(/^allReduce: .*shared/);
  expect(() => grouped(() => group.allGather(into, { into: shared }))).toThrow(/^allGather: .*shared/);
});

test("a send to oneself needs its receive in the same group", () => {
  expect(() => group.send(floats(1), { to: 0 })).toThrow(/send\(1 f32, to 0\), which would wait for ever.*grouped/);
  expect(() => group.receive(floats(1), { from: 0 })).toThrow(/would wait for ever/);
});

test("the body of a loop or a condition refuses a collective, and the stream still works", () => {
  const [data, flag] = [floats(1), own(DeviceBuffer.alloc("u32", 1))];
  for (const conditional of [repeatWhile, runIf]) {
    const record = () => conditional(flag, () => group.allReduce(data));
    expect(() => Context.default().stream.capture(record)).toThrow(/allReduce cannot be inside the body/);
  }
  expect(valuesOf(data)).toEqual([1]);
});

test("a disposed communicator says so", async () => {
  const other = await joinAlone();
  expect(inspect(other)).toBe("Communicator { rank: 0, size: 1, device: 0 }");
  other.dispose();
  expect(other.disposed).toBe(true);
  expect(() => other.allReduce(floats(1))).toThrow(/allReduce: cannot use this Communicator, because it was disposed/);
  await expect(other.barrier()).rejects.toThrow(DisposedError);
});
