import { runInNewContext } from "node:vm";
import * as cu from "cuda-sys/driver";
import { addressOf, callOnThread, readString } from "cuda-sys/host";
import { expect, test } from "vitest";
import { temporaryFolder, useScriptedDriver } from "./fixtures/compiler.js";

await useScriptedDriver(temporaryFolder());

const launch = (count: number, parameters: Parameters<typeof cu.cuLaunchKernel>[9], extra: never[] | null = null) =>
  cu.cuLaunchKernel(null, count, 0, 0, 0, 0, 0, 0, null, parameters, extra);

test("every kind of buffer is passed at its own offset, and its neighbours are untouched", () => {
  const source = Uint8Array.of(1, 2, 3, 4, 5, 6, 7, 8);
  const views = [
    (buffer: ArrayBuffer) => new DataView(buffer, 8, 8),
    (buffer: ArrayBuffer) => new BigInt64Array(buffer, 8, 1),
    (buffer: ArrayBuffer) => Buffer.from(buffer, 8, 8),
    (buffer: ArrayBuffer) => cu.CUmemLocation.view(buffer, 8),
    (buffer: ArrayBuffer) => addressOf(buffer) + 8n,
  ];
  for (const buffer of [new ArrayBuffer(24), new SharedArrayBuffer(24), runInNewContext("new ArrayBuffer(24)")]) {
    for (const view of views) {
      const bytes = new Uint8Array(buffer).fill(0);
      expect(cu.cuMemcpyDtoH(view(buffer), addressOf(source), 8)).toBe(0);
      expect([...bytes]).toEqual([...new Uint8Array(8), ...source, ...new Uint8Array(8)]);
    }
    cu.cuMemcpyDtoH(buffer, addressOf(source), 1);
    expect(new Uint8Array(buffer)[0]).toBe(1);
  }
});

test("a code image may be a string, which arrives as UTF-8 with a terminator", async () => {
  const [out, text] = [new BigUint64Array(1), "// naïve"];
  expect([
    cu.cuModuleLoadData(out, text),
    cu.cuModuleLoadDataEx(out, text, 0, null, null),
    cu.cuLibraryLoadData(out, text, null, null, 0, null, null, 0),
    await callOnThread(cu.cuModuleLoadData, out, text),
  ]).toEqual([9, 9, 9, 9]);
  const lastByte = (data: string | Uint8Array, size: number) =>
    cu.cuLinkAddData(null, 1, data, size, null, 0, null, null);
  expect([lastByte(text, 9), lastByte(text, 10), lastByte(Uint8Array.of(1, 2), 2)]).toEqual([101, 0, 2]);
  expect(() => cu.cuModuleLoadData(out, "a\0b")).toThrow(/`image` has a NUL character at index 1/);
  expect(() => cu.cuModuleLoadData(out, 1 as never)).toThrow(/`image` must be a string of PTX, /);
  expect(() => cu.cuMemcpyHtoD(0n, text as never, 1)).toThrow(TypeError);
});

test("an empty buffer is the null pointer", () => {
  expect([cu.cuMemcpyDtoH(new Uint8Array(8).subarray(4, 4), 0n, 0), addressOf(new ArrayBuffer(0))]).toEqual([1, 0n]);
});

test("an out-parameter that C does not write keeps its value", () => {
  const address = BigUint64Array.of(2n ** 63n + 1n);
  expect([cu.cuMemAlloc(address, 1), address[0]]).toEqual([2, 2n ** 63n + 1n]);
});

test("readString reads an address, and a buffer up to its zero or its end", () => {
  const name = new BigUint64Array(1);
  cu.cuGetErrorName(0, name);
  expect([name[0], Buffer.from("ab\0c"), Buffer.from("abc")].map(readString)).toEqual(["café", "ab", "abc"]);
  expect(() => readString(0n)).toThrow(RangeError);
  expect(() => addressOf("text" as never)).toThrow(TypeError);
});

test("kernel parameters may be an array of any pointers, of any length", () => {
  const last = Int32Array.of(1000);
  const mixed = [
    Int32Array.of(1),
    new cu.CUmemLocation({ type: 20 }),
    null,
    Int32Array.of(300).buffer,
    addressOf(last),
  ];
  expect([launch(5, mixed), last[0]]).toEqual([1321, 1001]);
  for (const count of [1000, 3000, 0]) {
    expect(
      launch(
        count + 1,
        Array.from({ length: count }, () => Int32Array.of(1)),
      ),
    ).toBe(count);
  }
});

test("a getter that makes a call or detaches a buffer cannot corrupt the call in progress", () => {
  const withGetter = (get: () => unknown) => Object.defineProperty([], 0, { get }) as never[];
  const calling = withGetter(() => (launch(0, null) === 0 ? Int32Array.of(7) : null));
  expect(launch(1, calling)).toBe(7);

  const victim = new Int32Array(1024);
  const detaching = withGetter(() => structuredClone(victim.buffer, { transfer: [victim.buffer] }));
  expect(() => launch(1, [victim], detaching)).toThrow(/`kernelParams\[0\]` is a detached buffer/);
});

test("a view that its resizable buffer has shrunk away from is refused", () => {
  const buffer = Reflect.construct(ArrayBuffer, [16, { maxByteLength: 16 }]);
  const view = new Uint8Array(buffer, 8, 8);
  const node = new cu.CUDA_KERNEL_NODE_PARAMS({ kernelParams: [new Uint8Array(buffer)] });
  buffer.resize(4);
  expect(() => cu.cuMemcpyDtoH(view, 0n, 0)).toThrow(TypeError);
  expect(() => cu.cuGraphKernelNodeGetParams(null, node)).toThrow(/detached or shrunk/);
});
