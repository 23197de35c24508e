import {
  Context,
  DisposedError,
  download,
  downloadAsync,
  MemcpyKind,
  type Memory,
  memcpy,
  memcpy3D,
  memcpy3DAsync,
  memcpyAsync,
  memcpyKind,
  memset,
} from "cuda-safe";
import { needsManagedMemory } from "cuda-testing";
import { describe, expect, type TestContext, test } from "vitest";

const context = Context.default();
const PLACES = ["array", "device", "pinned", "managed"] as const;
const ENDS = { array: ["host"], pinned: ["host"], device: ["device"], managed: ["host", "device"] };

const bytesOf = (side: Memory | Uint8Array) => [...(side instanceof Uint8Array ? side : download(side, "u8"))];

function holding(test: TestContext, place: (typeof PLACES)[number], bytes: number[]): Memory | Uint8Array {
  if (place === "array") return Uint8Array.from(bytes);
  if (place === "managed") needsManagedMemory(test);
  const make = { device: "alloc", pinned: "allocPinned", managed: "allocManaged" } as const;
  const memory = context[make[place]](bytes.length);
  test.onTestFinished(() => memory.dispose());
  memcpy(memory, Uint8Array.from(bytes));
  return memory;
}

describe("memcpy", () => {
  test.for(PLACES.flatMap((from) => PLACES.map((to) => ({ from, to }))))(
    "from $from to $to takes only the kinds that fit",
    async ({ from, to }, test) => {
      const fitting = ENDS[from].flatMap((a) => ENDS[to].map((b) => `${a}To${b === "host" ? "Host" : "Device"}`));
      const source = holding(test, from, [1, 2]);
      for (const kind of MemcpyKind.values) {
        const target = holding(test, to, [7, 8, 9]);
        expect(memcpyKind(target, source)).toBe(fitting.length === 1 ? fitting[0] : "default");
        const fits = kind === "default" || fitting.includes(kind);
        const copied = memcpyAsync(target, source, { kind });
        await (fits ? copied : expect(copied).rejects.toThrow(new RegExp(`kind is "${kind}".* is "${fitting[0]}"`)));
        expect(bytesOf(target)).toEqual(fits ? [1, 2, 9] : [7, 8, 9]);
      }
    },
  );

  test("takes any bytes of JavaScript's, and a count", () => {
    using memory = context.alloc(4);
    memcpy(memory, Uint8Array.of(1, 2, 3, 4).buffer);
    memcpy(memory.slice(1), new DataView(Uint8Array.of(0, 5, 6, 7, 8).buffer, 1), { bytes: 2 });
    const shared = new SharedArrayBuffer(5);
    memcpy(shared, memory);
    expect([...new Uint8Array(shared)]).toEqual([1, 5, 6, 4, 0]);
  });

  test("refuses bad operands and options before a byte moves", (test) => {
    const memory = holding(test, "device", [1, 2]) as Memory;
    const [detached, dead] = [new ArrayBuffer(2), memory.slice()];
    const view = new DataView(detached);
    structuredClone(detached, { transfer: [detached] });
    dead.dispose();
    const two = new Uint8Array(2);
    const cases = [
      [new Uint8Array(3), undefined, /3 bytes do not fit in a target of 2/],
      [two, { bytes: 3 }, RangeError],
      [two, { bytes: -1 }, RangeError],
      [two, { bytes: 0.5 }, RangeError],
      [two, { kind: "up" }, /"hostToDevice"/],
      [two, { kind: 1 }, /"hostToDevice"/],
      [two, { size: 1 }, /no option "size"/],
      [two, { stream: 0n }, /must be a Stream/],
      [[0, 0], undefined, /source must be memory, a typed array or an ArrayBuffer/],
      [memory.address, undefined, TypeError],
      [detached, undefined, /detached, moved or shrunk/],
      [view, undefined, /detached, moved or shrunk/],
      [dead, undefined, DisposedError],
    ] as [never, never, RegExp][];
    for (const [source, options, error] of cases) expect(() => memcpy(memory, source, options)).toThrow(error);
    expect(bytesOf(memory)).toEqual([1, 2]);
  });

  test("notices memory that an option's getter disposed", () => {
    const memory = context.alloc(4);
    const options = {
      get bytes() {
        memory.dispose();
        return 4;
      },
    };
    expect(() => memcpy(memory, new Uint8Array(4), options)).toThrow(DisposedError);
  });
});

test("download makes an array of whole elements", async (test) => {
  const memory = holding(test, "device", [1, 0, 2, 0, 3, 0]) as Memory;
  expect(await downloadAsync(memory, "u16")).toEqual(Uint16Array.of(1, 2, 3));
  await expect(downloadAsync(memory, "u32")).rejects.toThrow(/6 bytes are not whole u32 elements/);
  expect(() => download(new Uint8Array(1) as never, "u8")).toThrow(TypeError);
});

test.for(["device", "pinned", "managed"] as const)(
  "memset sets whole, aligned elements of %s memory",
  (place, test) => {
    const memory = holding(test, place, Array(16).fill(0)) as Memory;
    memset(memory, 0x0807060504030201n, { type: "u64" });
    memset(memory.slice(1, 2), 255);
    memset(memory.slice(2, 6), -2, { type: "i16" });
    expect(() => memset(memory, 256)).toThrow(RangeError);
    expect(() => memset(memory, 1n)).toThrow(TypeError);
    expect(() => memset(memory.slice(2, 6), 0, { type: "f32" })).toThrow(/not whole, aligned f32/);
    expect(() => memset(memory.slice(0, 6), 0, { type: "f32" })).toThrow(/not whole, aligned f32/);
    expect(() => memset(new Uint8Array(1) as never, 0)).toThrow(TypeError);
    expect(bytesOf(memory)).toEqual([1, 255, 254, 255, 254, 255, 7, 8, 1, 2, 3, 4, 5, 6, 7, 8]);
  },
);

describe("memcpy3D", () => {
  test("counts bytes in linear memory and texels in an array", async (test) => {
    const memory = holding(test, "device", Array(12).fill(0));
    using array = context.createArray({ width: 3, height: 2, format: "u16", channels: 1 });
    memcpy3D(array, Uint16Array.of(1, 2, 3, 4, 5, 6), { widthBytes: 6, height: 2 });
    await memcpy3DAsync({ data: memory, pitch: 6, x: 1 }, { data: array, x: 1 }, { widthBytes: 4, height: 2 });
    expect(bytesOf(memory)).toEqual([0, 2, 0, 3, 0, 0, 0, 5, 0, 6, 0, 0]);
    expect(() => memcpy3D(memory, array, { widthBytes: 3 })).toThrow(/texels of 2 bytes, but the width is 3 bytes/);
  });

  test("refuses slices that overlap each other or pass the end, and an array with no memory", (test) => {
    const data = holding(test, "device", Array(8).fill(0));
    const [ones, box] = [new Uint8Array(8).fill(1), { widthBytes: 2, height: 2, depth: 2 }];
    using unmapped = context.createArray({ width: 64, height: 64, format: "u8", channels: 1, deferredMapping: true });
    expect(() => memcpy3D({ data, height: 1 }, ones, box)).toThrow(/height must be a whole number from 2/);
    expect(() => memcpy3D({ data, z: 1 }, ones, box)).toThrow(/has 8 bytes, but the copy needs 12/);
    expect(() => memcpy3D(data, unmapped, { widthBytes: 2 })).toThrow(/Call map\(\) first/);
    expect(() => memcpy3D(data, ones, { widthBytes: 0, stream: 1 as never })).toThrow(/must be a Stream/);
    expect(bytesOf(data)).toEqual(Array(8).fill(0));
  });
});
