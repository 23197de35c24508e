// A formula borrows its tensors, and a view its owner's memory.
import { Context, copy, DeviceBuffer, PinnedBuffer, scope } from "cuda-memory";
import { arange, calc, concat, DisposedError, type Expr, evalAll, Tensor } from "cuda-tensor";
import { describe, expect, test } from "vitest";
import { floats, integers, keepKernelsOnDisk, read } from "./fixture.js";
import { workOf } from "./work.js";
import { userKernels, WRITES } from "./writes.js";

keepKernelsOnDisk();

/** Every way to run a formula of one element must throw, or reject if it is awaited. */
async function expectRefused(formula: Expr, error: new () => Error, message: RegExp): Promise<void> {
  using target = Tensor.zeros(1);
  const blocking = [
    () => formula.eval(),
    () => evalAll([target.add(1), formula]),
    () => target.assign(formula),
    () => target.put(0, formula.at(0)),
    () => target.putAdd(0, formula.at(0)),
    ...(["toArraySync", "toListSync", "itemSync", "formatSync"] as const).map((name) => () => formula[name]()),
  ];
  for (const run of blocking) {
    expect(run, `${run}`).toThrow(error);
    expect(run, `${run}`).toThrow(message);
  }
  for (const name of ["toArray", "toList", "item", "format", "prepare"] as const)
    await expect(formula[name](), name).rejects.toThrow(message);
  expect(read(target)).toEqual([0]);
}

describe("a disposed tensor", () => {
  test("cannot be used, directly or through a formula", async () => {
    const x = floats([1]);
    const formulas = [x.add(1), x.reshape([1, 1]).at(0), concat([x, x]).at([1]), calc`${x} * 2`, x.reshape(1)];
    x.dispose();
    x.dispose();
    for (const formula of [x, ...formulas]) await expectRefused(formula, DisposedError, /disposed/);
    for (const use of [() => x.add(1), () => arange(1).add(x), () => x.assign(0), () => x.buffer, () => x.T])
      expect(use, `${use}`).toThrow(DisposedError);
    expect([x.disposed, x.shape, `${x}`]).toEqual([true, [1], "Tensor<f32> [1]"]);
  });

  test("is not mistaken for the next tensor at its address", () => {
    const x = floats([1, 2, 3, 4]);
    const formula = x.add(1);
    x.dispose();
    using _next = floats([5, 6, 7, 8]);
    expect(() => formula.eval()).toThrow(DisposedError);
  });

  test("leaves alone what was evaluated from it", () => {
    const x = floats([1, 2, 3, 4]);
    using y = x.add(1).eval();
    x.dispose();
    expect(read(y)).toEqual([2, 3, 4, 5]);
  });

  test("takes its views and buffers with it, and disposing those frees nothing", () => {
    const x = floats([1, 2, 3, 4]);
    const views = [
      x.at([1]),
      x.T,
      x.flip(),
      x.view([2, 2]).at(1),
      x.broadcastTo([2, 4]),
      x.expandDims(),
      ...x.split(2),
    ];
    const borrowed = [...views, x.buffer, Tensor.over(x), Tensor.over(x.at([2]).buffer)];
    for (const each of borrowed) each.dispose();
    expect(read(x)).toEqual([1, 2, 3, 4]);
    expect(read(views[0])).toEqual([2, 3, 4]);
    x.dispose();
    for (const each of borrowed) {
      expect(each.disposed).toBe(true);
      expect(() => each.toArraySync()).toThrow(DisposedError);
    }
  });

  test("the result of evalAll disposes all of its tensors, even one that it was given twice", () => {
    using x = floats([1, 2, 3, 4]);
    const sum = x.add(1);
    const results = evalAll({ a: sum, b: sum, x });
    results.a.buffer.fill(0);
    expect([read(results.b), Object.keys(results)]).toEqual([
      [2, 3, 4, 5],
      ["a", "b", "x"],
    ]);
    results.dispose();
    expect([results.a, results.b, results.x, x].map(({ disposed }) => disposed)).toEqual([true, true, true, false]);
  });
});

describe("a written tensor", () => {
  test.for(Object.keys(WRITES))("%s ends the formulas from before it, but not the views", (name) =>
    scope(async (own) => {
      const x = own(floats([1, 2, 3, 4]));
      const write = WRITES[name](x, own(userKernels()), own);
      const [view, formulas] = [x.at([0, 1]), [x.at([0, 1]).add(1), x.at([3]).reshape(1), x.sum({ keepDims: true })]];
      await write();
      for (const formula of formulas) await expectRefused(formula, TypeError, /written after .* eval\(\)/);
      expect(read(view)).toEqual([9]);
    }),
  );

  test("building on an old formula does not renew it", () => {
    using x = floats([1, 2, 3, 4]);
    const old = x.add(1);
    x.assign(old);
    expect(() => x.assign(old)).toThrow(/written after/);
    expect(() => x.add(old).eval()).toThrow(/written after/);
    expect(read(x)).toEqual([2, 3, 4, 5]);
  });

  test("reads of every kind, and writes that were refused, leave a formula usable", async () => {
    using module = userKernels();
    using x = floats([1, 2, 3, 4]);
    using other = Tensor.zeros(4);
    const formula = x.add(1);
    module.kernel("twice").launch({ grid: 1, block: 4 }, other, x);
    await copy(other, x);
    await x.buffer.toArray();
    using graph = x.context.stream.capture(() => void other.assign(formula));
    graph.launch();
    expect(() => x.assign(arange(3))).toThrow(RangeError);
    expect(() => x.put(4, 0)).toThrow(RangeError);
    expect(read(formula)).toEqual([2, 3, 4, 5]);
  });
});

test("a broadcast view refuses writes, and so does every view of it", () => {
  using x = floats([1, 2]);
  const wide = x.broadcastTo([3, 2]);
  for (const view of [wide, wide.T, wide.at(0), wide.flip().expandDims(), wide.view([3, 1, 2]), wide.split(3)[0]]) {
    for (const write of [() => view.assign(0), () => view.put(0, 0), () => view.putAdd(0, 1)])
      expect(write).toThrow(/broadcastTo refuses writes/);
  }
  x.assign(0);
  expect(read(wide)).toEqual([0, 0, 0, 0, 0, 0]);
  expect(() => (x.reshape([1, 2]) as Tensor).assign(0)).toThrow(/is a formula, which cannot be written/);
});

describe("Tensor.over", () => {
  test.for([DeviceBuffer, PinnedBuffer])("shares a buffer at any offset, which its owner keeps: %#", (Class) => {
    const buffer = (Class as typeof DeviceBuffer).fromSync(Float32Array.of(0, 1, 2, 3, 4, 5));
    const x = Tensor.over(buffer.subarray(1, 5), [2, -1]);
    expect([x.shape, x.buffer.address, x.buffer instanceof Class]).toEqual([[2, 2], buffer.address + 4n, true]);
    x.assign(x.add(10)).dispose();
    expect([...buffer.toArraySync()]).toEqual([0, 11, 12, 13, 14, 5]);
    buffer.dispose();
    expect(() => x.add(1)).toThrow(DisposedError);
  });

  test("an assignment sees that two tensors over one buffer overlap", () => {
    using buffer = DeviceBuffer.fromSync(Float32Array.from({ length: 5001 }, (_, i) => i));
    Tensor.over(buffer.subarray(1)).assign(Tensor.over(buffer.subarray(0, 5000)).add(1));
    expect(buffer.toArraySync().every((value, i) => value === i)).toBe(true);
    Tensor.over(buffer.subarray(1)).assign(Tensor.over(buffer.subarray(0, 5000)).add(2));
    expect(
      buffer
        .toArraySync()
        .subarray(1)
        .every((value, i) => value === i + 2),
    ).toBe(true);
  });

  test("refuses what is not a live buffer of the right type and size", () => {
    using buffer = DeviceBuffer.alloc("f32", 6);
    expect(() => Tensor.over(new Float32Array(2) as never)).toThrow(/expected a buffer/);
    expect(() => Tensor.over(buffer, [4])).toThrow(/\[6\].*\[4\]/);
    expect(() => Tensor.over(buffer as never, -1, { type: "bool" })).toThrow(/needs a buffer of u8/);
    expect(() => Tensor.over(buffer.subarray(1, 5), -1, { type: "c64" })).toThrow(/aligned/);
    expect(() => Tensor.over(buffer.subarray(0, 3), -1, { type: "c64" })).toThrow(/whole pairs/);
    buffer.dispose();
    expect(() => Tensor.over(buffer)).toThrow(DisposedError);
  });
});

describe("a tensor stands for its buffer", () => {
  test("through a user's kernel and back, with no copy", () => {
    using module = userKernels();
    using x = floats([
      [1, 2],
      [3, 4],
    ]);
    using out = DeviceBuffer.alloc("f32", 2);
    const work = workOf(() => {
      module.kernel("twice").launch({ grid: 1, block: 2 }, out, x.at(1));
      expect(Tensor.over(out).buffer.address).toBe(out.address);
      expect(read(Tensor.over(out))).toEqual([6, 8]);
    });
    expect(work).toMatchObject({ launches: 1, allocations: [] });
  });

  test("as bytes for bool, and as pairs for a complex type", async () => {
    using module = userKernels();
    using mask = await Tensor.from([true, false]);
    using z = await Tensor.from([
      { re: 1, im: 2 },
      { re: 3, im: 4 },
    ]);
    using bytes = DeviceBuffer.alloc("u8", 2);
    using pairs = DeviceBuffer.alloc("f32", 4);
    module.kernel("flip_bits").launch({ grid: 1, block: 2 }, mask);
    await copy(bytes, mask);
    module.kernel("twice").launch({ grid: 1, block: 4 }, pairs, z);
    await copy(z.at([0, 1]), Tensor.over(pairs, -1, { type: "c64" }).at([1]));
    expect(await Tensor.over(bytes, -1, { type: "bool" }).toList()).toEqual([false, true]);
    expect(await z.toList()).toEqual([
      { re: 6, im: 8 },
      { re: 3, im: 4 },
    ]);
  });

  test("where any byte but 0 is a true bool, and reads as 1", async () => {
    using bytes = await DeviceBuffer.from("u8", Uint8Array.of(0, 2, 255, 1));
    using mask = Tensor.over(bytes, -1, { type: "bool" });
    expect(await mask.toArray()).toEqual(Uint8Array.of(0, 1, 1, 1));
    expect(mask.at([0, 2]).toArraySync()).toEqual(Uint8Array.of(0, 1));
    expect(await mask.flip().toArray()).toEqual(Uint8Array.of(1, 1, 1, 0));
    expect(await mask.sum().item()).toBe(3n);
    expect(await bytes.toArray()).toEqual(Uint8Array.of(0, 2, 255, 1));
  });

  test("but not with gaps, with another type, or as a formula", async () => {
    using module = userKernels();
    using x = floats([1, 2, 3, 4]);
    using counts = integers([1]);
    const launch = (value: unknown) => () => module.kernel("set_first").launch({ threads: 1 }, value as never, 0);
    expect(launch(x.flip())).toThrow(/strides \[-1\].*eval\(\)/);
    expect(launch(x.at([0, 1]).broadcastTo(4))).toThrow(/strides \[0\]/);
    expect(launch(counts)).toThrow(/float\*.*i32/);
    expect(launch(x.add(1))).toThrow(/Expr<f32>/);
    await expect(copy(new Float32Array(2), x.at([0, 4, 2]))).rejects.toThrow(/strides \[2\]/);
    const back = x.at([2, 0, -1]);
    expect([[...back.buffer.toArraySync()], back.strides, back.offset]).toEqual([[2, 3], [-1], 1]);
  });
});

describe("a disposed context or stream", () => {
  test.for(["context", "stream"] as const)("leaves its tensors and formulas working: %s", (kind) => {
    using context = Context.open(0);
    using stream = context.createStream();
    using x = floats([1, 2, 3, 4], { stream });
    const [formula, range] = [x.add(1), arange(4, { stream, type: "f32" })];
    expect(read(formula)).toEqual([2, 3, 4, 5]);
    ({ context, stream })[kind].dispose();
    using y = formula.eval();
    x.assign(x.add(1)).put(0, 9);
    expect([x, y, range].map(read)).toEqual([
      [9, 3, 4, 5],
      [2, 3, 4, 5],
      [0, 1, 2, 3],
    ]);
  });

  test("cannot be named", async () => {
    using x = floats([1]);
    const context = Context.open(0);
    const stream = context.createStream();
    stream.dispose();
    context.dispose();
    for (const place of [{ context }, { stream }]) {
      for (const run of [
        () => x.eval(place),
        () => x.assign(1, place),
        () => Tensor.zeros(1, place),
        () => arange(1, place),
      ])
        expect(run).toThrow(DisposedError);
      await expect(x.toArray(place)).rejects.toThrow(DisposedError);
      await expect(Tensor.from([1], place)).rejects.toThrow(DisposedError);
    }
  });
});
