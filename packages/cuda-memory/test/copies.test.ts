import { Context, copy, copyKind, copySync, DeviceBuffer, DisposedError, PinnedBuffer } from "cuda-memory";
import { describe, expect, test } from "vitest";
import { contents, expectBytes, noise, PAIRS, PLACES, type Place, placed } from "./fixtures.js";

const FORMS = [copy, copySync];

function expectedKind(from: Place, to: Place): string {
  if (from === "managed" || to === "managed") return "default";
  return `${from === "device" ? "device" : "host"}To${to === "device" ? "Device" : "Host"}`;
}

describe.each(PAIRS)("from $from to $to", ({ from, to }) => {
  test("exact bytes arrive and the neighbours stay, at sizes around the chunks", async (context) => {
    const most = 5 * 2 ** 20 + 3;
    const [values, expected] = [noise("u8", most + 8), noise("u8", most + 8, 2)];
    const [source, target] = [placed(context, from, "u8", values), placed(context, to, "u8", expected)];
    for (const length of [most, 2 ** 20 + 1, 2 ** 20, 65537, 4096, 1, 0]) {
      for (const [start, form] of FORMS.entries()) {
        const at = 1 + (length % 5) + start;
        await form(target.subarray(at, at + length), source.subarray(start * 3, start * 3 + length));
        expected.set(values.subarray(start * 3, start * 3 + length), at);
        expectBytes(contents(target), expected, `${form.name} of ${length}`);
      }
    }
    expectBytes(contents(source), values);
    expect(copyKind(target, source)).toBe(expectedKind(from, to));
  });

  test("a bad length, type or option is refused before a byte moves", async (context) => {
    const before = noise("f32", 4);
    const target = placed(context, to, "f32", before);
    const good = placed(context, from, "f32", noise("f32", 5, 2));
    const cases = [
      [good, undefined, RangeError],
      [good.subarray(2), undefined, RangeError],
      [placed(context, from, "f64", noise("f64", 4)), undefined, TypeError],
      [placed(context, from, "i32", noise("i32", 4)), undefined, TypeError],
      [good.subarray(1), { offset: 1 }, TypeError],
      [good.subarray(1), { signal: true }, TypeError],
      [good.subarray(1), { signal: AbortSignal.abort(new SyntaxError()) }, SyntaxError],
    ] as [never, never, ErrorConstructor][];
    for (const [source, options, Failure] of cases) {
      expect(() => copySync(target, source, options)).toThrow(Failure);
      await expect(copy(target, source, options)).rejects.toThrow(Failure);
    }
    expectBytes(contents(target), before);
  });
});

describe.each(PLACES)("overlapping ranges in %s memory", (place) => {
  test("are copied as by memmove", async (context) => {
    const expected = noise("u16", 3000);
    const data = placed(context, place, "u16", expected);
    for (const form of FORMS) {
      for (const distance of [0, 1, 7, 62, 63, 500, 999, 1000]) {
        for (const [to, from] of [
          [5, 5 + distance],
          [5 + distance, 5],
        ]) {
          await form(data.subarray(to, to + 1000), data.subarray(from, from + 1000));
          expected.copyWithin(to, from, from + 1000);
          expectBytes(contents(data), expected, `${form.name} from ${from} to ${to}`);
        }
      }
    }
  });

  test("also when they are larger than the scratch memory", async (context) => {
    const expected = noise("u32", 9 * 2 ** 20);
    const data = placed(context, place, "u32", expected);
    await copy(data.subarray(3), data.subarray(0, expected.length - 3));
    await copy(data.subarray(0, expected.length - 1), data.subarray(1));
    expectBytes(contents(data), expected.copyWithin(3, 0).copyWithin(0, 1));
  });
});

test("a buffer and its own view may overlap", async () => {
  const expected = noise("u32", 2 ** 20);
  using buffer = await PinnedBuffer.from(expected);
  const view = await buffer.view();
  await buffer.write(view.subarray(0, -5), { offset: 5 });
  await buffer.read(view.subarray(0, -9), { offset: 9 });
  expectBytes(view, expected.copyWithin(5, 0).copyWithin(0, 9));
});

test("write and read take buffers too", async () => {
  using device = await DeviceBuffer.from("i32", [1, 2, 3, 4]);
  using pinned = await PinnedBuffer.from("i32", [8, 9]);
  await device.write(pinned, { offset: 1 });
  await device.read(pinned, { offset: 2 });
  expect([...(await device.toArray()), ...(await pinned.view())]).toEqual([1, 8, 9, 4, 9, 4]);
  await expect(device.write(pinned, { offset: 3 })).rejects.toThrow(RangeError);
  expect(() => device.readSync(new Int32Array(5))).toThrow(RangeError);
  pinned.dispose();
  await expect(device.write(pinned)).rejects.toThrow(DisposedError);
  expect(() => copySync(pinned, new Int32Array(2))).toThrow(DisposedError);
});

test("the 16-bit floats go to and from a Uint16Array, but not to each other or to u16", async () => {
  using half = DeviceBuffer.alloc("f16", 2);
  using brain = DeviceBuffer.alloc("bf16", 2);
  using words = DeviceBuffer.alloc("u16", 2);
  const bits = new Uint16Array(2);
  await copy(half, Uint16Array.of(1, 2));
  await copy(brain, half.reinterpret("bf16"));
  await copy(bits, brain);
  expect([...bits]).toEqual([1, 2]);
  await expect(copy(half, brain as never)).rejects.toThrow(TypeError);
  await expect(copy(words, half as never)).rejects.toThrow(TypeError);
});

test("fills and copies between buffers are captured and replayed", async () => {
  using stream = Context.default().createStream();
  using input = await PinnedBuffer.from("f64", [1, 2, 3, 4]);
  using device = DeviceBuffer.alloc("f64", 4);
  using output = PinnedBuffer.alloc("f64", 4);
  using graph = stream.capture(() => {
    copy(device, input);
    copySync(device.subarray(1), device.subarray(0, 3));
    device.subarray(0, 1).fill(Math.PI);
    device.read(output);
    expect(() => device.write(new Float64Array(4))).toThrow(/inside a capture/);
    expect(() => device.toArray()).toThrow(/inside a capture/);
    expect(() => DeviceBuffer.from("u8", [1])).toThrow(/inside a capture/);
    expect(() => output.view()).toThrow(/inside a capture/);
  });
  expect([...(await output.view())]).toEqual([0, 0, 0, 0]);
  (await input.view()).set([5, 6, 7, 8]);
  graph.launch();
  expect([...(await output.view())]).toEqual([Math.PI, 5, 6, 7]);
});

test("buffers can be made in a capture, and one that cannot be filled there is freed", async () => {
  using context = Context.open(0);
  using input = await DeviceBuffer.from("i32", [1, 2], { context });
  const made = [];
  using graph = context.stream.capture(() => {
    made.push(DeviceBuffer.alloc("i32", 2), DeviceBuffer.fromSync(input));
    expect(() => DeviceBuffer.from("i32", [1])).toThrow(/inside a capture/);
  });
  await made[0].write(Int32Array.of(9, 9));
  graph.launch();
  expect(made.flatMap((buffer) => [...buffer.toArraySync()])).toEqual([0, 0, 1, 2]);
  for (const buffer of made) buffer.dispose();
  expect(context.liveResources().map(({ kind }) => kind)).toEqual(["deviceMemory", "graph"]);
});
