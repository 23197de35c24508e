// Calls are ordered as launches are, alone, in groups and in graphs.
import { Context, DeviceBuffer, ManagedBuffer } from "cuda-memory";
import { grouped } from "cuda-nccl";
import { deferRead } from "cuda-safe/extension";
import { Tensor } from "cuda-tensor";
import { needsConcurrentKernels, needsManagedMemory } from "cuda-testing";
import { createLatch } from "cuda-testing/latch";
import { describe, expect, test } from "vitest";
import { floats, group, joinAlone, own, valuesOf } from "./fixtures/alone.js";

const newStream = () => own(Context.default().createStream());

function sendToSelf(data, into, streams = []) {
  grouped(() => {
    group.send(data, { to: 0, stream: streams[0] });
    group.receive(into, { from: 0, stream: streams[1] });
  });
}

const MOVES = {
  alone: (data, into, stream) => group.allReduce(data, { into, stream }),
  grouped: (data, into, stream) => sendToSelf(data, into, [newStream(), stream]),
};

test.for(Object.keys(MOVES))(
  "a call follows a write on another stream, and a write follows it: %s",
  async (how, test) => {
    needsConcurrentKernels(test);
    const [data, into, held, stream] = [floats(1, 2), floats(0, 0), newStream(), newStream()];
    MOVES[how](data, into, stream);
    using latch = await createLatch(Context.default());
    latch.hold(held, { writes: [data] });
    data.fill(5, { stream: held });
    MOVES[how](data, into, stream);
    data.fill(9);
    data.dispose();
    own(DeviceBuffer.alloc("f32", 2));
    expect(stream.done).toBe(false);
    latch.release();
    expect(valuesOf(into)).toEqual([5, 5]);
    expect(latch.timedOut).toBe(false);
  },
);

test("a repeated all-reduce notices what has changed", async () => {
  const [data, first, second] = [own(await Tensor.from([1])), floats(0), floats(0)];
  for (const into of [...Array(10).fill(first), second]) group.allReduce(data, { into });
  expect([valuesOf(first), valuesOf(second)]).toEqual([[1], [1]]);
  expect(() => group.allReduce(data, { into: first, op: "xor" })).toThrow(/op must be/);
  expect(() => group.allReduce(data, { into: first, root: 0 })).toThrow(/no option "root"/);
  data.assign(data.take(own(await Tensor.from([4], { type: "i32" }))));
  group.allReduce(data, { into: first });
  expect(() => valuesOf(first)).toThrow(/take/);
  for (let i = 0; i < 10; i++) group.allReduce(second);
  second.dispose();
  expect(() => group.allReduce(second)).toThrow(/allReduce: cannot use/);
});

test("a result counts as written, and the root of a broadcast only reads", async () => {
  const [x, y] = [own(await Tensor.from([1, 2])), own(await Tensor.from([3, 4]))];
  const [ofX, ofY] = [x.add(1), y.mul(7)];
  const earlier = ofY.toArray();
  group.broadcast(x);
  group.allReduce(x, { into: y });
  expect([...(await earlier)]).toEqual([21, 28]);
  expect([...(await ofX.toArray())]).toEqual([2, 3]);
  expect(() => ofY.eval()).toThrow(/written/);
});

test("managed memory is an operand", (test) => {
  needsManagedMemory(test);
  const [data, into] = [own(ManagedBuffer.fromSync("i16", [1, -2])), own(ManagedBuffer.alloc("i16", 2))];
  group.allReduce(data, { into });
  expect(valuesOf(into)).toEqual([1, -2]);
});

test("a graph keeps its communicator and operands", async () => {
  const other = await joinAlone();
  const [data, middle, into] = [floats(1, 2), floats(0, 0), floats(0, 0)];
  using graph = other.context.stream.capture(() => {
    other.allReduce(data, { op: "avg", into: middle });
    other.allToAll(middle, { into });
  });
  other.dispose();
  middle.dispose();
  expect(valuesOf(into)).toEqual([0, 0]);
  for (const value of [3, 4]) {
    data.fill(value);
    graph.launch();
    expect(valuesOf(into)).toEqual([value, value]);
  }
});

describe("error marks", () => {
  const gathered = async (index) =>
    own(
      own(await Tensor.from([5, 6]))
        .take(own(await Tensor.from([index], { type: "i32" })))
        .eval(),
    );

  test("a result takes the mark of the data, and loses its own", async () => {
    const [bad, good, into] = [await gathered(2), await gathered(1), floats(0)];
    for (const move of [MOVES.alone, sendToSelf]) {
      move(bad, into);
      expect(() => valuesOf(into)).toThrow(/take: an index was out of range/);
      move(good, into);
      expect(valuesOf(into)).toEqual([6]);
    }
    group.allReduce(bad);
    await expect(bad.toArray()).rejects.toThrow(RangeError);
  });

  test("a replay carries a mark that came after the capture", async () => {
    const [data, into] = [own(Tensor.ones([1])), own(Tensor.zeros([1]))];
    using graph = group.context.stream.capture(() => group.allReduce(data, { into }));
    data.assign(await gathered(2));
    graph.launch();
    await expect(into.toArray()).rejects.toThrow(/take/);
  });
});

describe("grouped", () => {
  test("gives the callback's result, and keeps operands and streams that it disposes", () => {
    const into = floats(0, 0);
    const result = grouped(() => {
      using data = DeviceBuffer.alloc("f32", 2).fill(3);
      using stream = Context.default().createStream();
      group.allGather(data, { into, stream });
      return "done";
    });
    expect([result, valuesOf(into)]).toEqual(["done", [3, 3]]);
  });

  test("an inner group joins the outer one, unless it throws", () => {
    const [data, into, dropped] = [floats(1), floats(0), floats(0)];
    const failing = () => {
      group.allReduce(data, { into: dropped });
      throw new Error("inner");
    };
    grouped(() => {
      grouped(() => group.send(data, { to: 0 }));
      expect(() => grouped(failing)).toThrow("inner");
      group.receive(into, { from: 0 });
    });
    expect([valuesOf(into), valuesOf(dropped)]).toEqual([[1], [0]]);
  });

  const { stream } = Context.default();
  test.for([
    ["throws", () => JSON.parse("{"), SyntaxError],
    ["returns a promise", () => Promise.resolve(), /must be synchronous/],
    ["writes the data", (data) => void data.fill(2), /used later in the callback/],
    ["reads the result", (_, into) => void into.toArraySync(), /used later in the callback/],
    ["begins to read the result", (_, into) => deferRead([into], () => {})(), /used later in the callback/],
    ["has a call that uses the result", (_, into) => group.broadcast(into.subarray(1)), /use the same memory/],
    ["has a call that writes the data", (data) => group.allReduce(data), /use the same memory/],
    ["has a lone send", (data) => group.send(data, { to: 0 }), /would wait for ever/],
    ["has a receive of another size", (data) => sendToSelf(data, floats(0)), /2 f32, to 0.*1 f32, from 0/],
    ["captures", (data) => stream.capture(() => group.allReduce(data)), /Put grouped\(\) inside the capture/],
    ["waits", () => group.finished(), /finished cannot be inside grouped/],
  ])("nothing is queued or kept if the callback then %s", ([, then, error]) => {
    const [data, into] = [floats(1, 2), floats(0, 0)];
    const body = () => {
      group.allReduce(data, { into });
      return then(data, into);
    };
    expect(() => grouped(body)).toThrow(error);
    expect(valuesOf(into)).toEqual([0, 0]);
    into.dispose();
    data.dispose();
    expect(group.context.liveResources().filter(({ bytes }) => bytes === 8)).toEqual([]);
  });

  test("an async callback does not run", () => {
    let ran = false;
    expect(() => grouped(async () => (ran = true))).toThrow(/must be synchronous/);
    expect(ran).toBe(false);
  });

  test("calls may read the same data and write parts of one buffer", () => {
    const [data, into] = [floats(1, 2), floats(0, 0, 0, 0)];
    grouped(() => {
      group.allReduce(data, { into: into.subarray(0, 2) });
      group.allReduce(data, { into: into.subarray(2) });
    });
    expect(valuesOf(into)).toEqual([1, 2, 1, 2]);
  });
});
