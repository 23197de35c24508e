import { inspect, isDeepStrictEqual } from "node:util";
import { enumName } from "cuda-sys";
import * as cu from "cuda-sys/driver";
import { addressOf, bytesOf, readString } from "cuda-sys/host";
import { nvmlGpuThermalSettings_t } from "cuda-sys/nvml";
import { cudaArrayMemoryRequirements, cudaDeviceProp, cudaUUID_t } from "cuda-sys/runtime";
import { expect, test } from "vitest";
import { temporaryFolder, useScriptedDriver } from "./fixtures/compiler.js";

await useScriptedDriver(temporaryFolder());

const detach = (view: ArrayBufferView) => structuredClone(view.buffer, { transfer: [view.buffer as ArrayBuffer] });

async function collect(): Promise<void> {
  await new Promise(setImmediate);
  gc?.();
}

test("fields are C's bytes, and nested structs and fixed arrays are live views", () => {
  const properties = new cu.CUmemPoolProps({ location: { id: -2 }, maxSize: 2 ** 32 + 16 });
  const { location, reserved } = properties;
  location.type = 3;
  reserved[1] = 9;
  const data = Buffer.from(bytesOf(properties));
  expect([data.readInt32LE(8), data.readInt32LE(12), data.readBigUInt64LE(24)]).toEqual([3, -2, 2n ** 32n + 16n]);
  expect(data[cu.CUmemPoolProps.offsetof("reserved") + 1]).toBe(9);
  properties.location = { id: 5 };
  properties.reserved = [1];
  expect([location.type, location.id, reserved[0], reserved[1]]).toEqual([0, 5, 1, 0]);
});

test("the members of unions overlap, anonymous ones too", () => {
  const wait = new cu.CUstreamBatchMemOpParams({ waitValue: { operation: 4, value64: 2n ** 40n + 7n } });
  expect([wait.operation, wait.waitValue.value]).toEqual([4, 7]);
  expect(new cu.CUgraphNodeParams({ kernel: { func: 2n ** 63n } }).reserved1[0]).toBe(-(2n ** 63n));
});

test("a struct copies another, also one of the same C type from another library", () => {
  const original = new cu.CUuuid({ bytes: [1, 2] });
  const copies = [new cu.CUuuid(original), new cudaUUID_t(original), new cudaDeviceProp({ uuid: original }).uuid];
  original.bytes[0] = 9;
  expect(copies.map(({ bytes }) => bytes[0])).toEqual([1, 1, 1]);
});

test("a char array takes a string that fits with its terminator", () => {
  expect(readString(new cudaDeviceProp({ name: "naïve" }).name)).toBe("naïve");
  expect(() => new cudaDeviceProp({ name: "x".repeat(256) })).toThrow(/holds 256 elements, but got 257/);
});

test("mistakes are named", () => {
  const location = new cu.CUmemLocation();
  expect(() => new cu.CUmemLocation({ ID: 1 } as never)).toThrow('CUmemLocation has no field "ID". It has type, id.');
  expect(() => Object.assign(location, { ID: 1 })).toThrow(TypeError);
  expect(() => Object.assign(location, { id: 2 ** 31 })).toThrow(/CUmemLocation: `id` must be an integer from/);
  expect(() => new cu.CUmemLocation(new Uint8Array(8) as never)).toThrow(/an object of fields/);
  expect(() => cu.CUmemLocation.array(2).at(2)).toThrow(RangeError);
  expect(() => cu.CUmemLocation.array(2 ** 40)).toThrow(RangeError);
  expect(() => cu.CUmemLocation.view(new Uint8Array(7))).toThrow(/needs 8 bytes, but got 7/);
  expect(() => cu.CUmemLocation.view(new Uint8Array(16), 2)).toThrow(/aligned to 4 bytes/);
  expect(() => cu.CUmemLocation.view(0n)).toThrow(/null/);
});

test("CUtensorMap is aligned to 128 bytes, alone and in arrays", () => {
  const maps = [...Array.from({ length: 20 }, () => new cu.CUtensorMap()), ...cu.CUtensorMap.array(3)];
  expect(maps.map((map) => cu.cuTensorMapReplaceAddress(map, null))).toEqual(maps.map(() => 0));
  expect(() => cu.CUtensorMap.view(cu.CUtensorMap.array(2), 64)).toThrow(/aligned to 128 bytes/);
});

test("arrays and views share their memory", () => {
  const array = cudaArrayMemoryRequirements.array([{ size: 1 }, { size: 2, reserved: [0, 0, 0, 4] }]);
  expect([array.length, array.at(-1).reserved[3], [...array].map(({ size }) => size)]).toEqual([2, 4, [1n, 2n]]);
  cudaArrayMemoryRequirements.view(addressOf(array) + 32n).alignment = 64;
  expect(cudaArrayMemoryRequirements.view(bytesOf(array), 32).alignment).toBe(64n);
  expect(array.at(1).alignment).toBe(64n);
});

test("console.log shows the fields", () => {
  const access = new cu.CUmemAccessDesc({ location: { id: 1 }, flags: 3 });
  expect(inspect(access)).toBe("CUmemAccessDesc { location: CUmemLocation { type: 0, id: 1 }, flags: 3 }");
  expect(inspect(cu.CUmemLocation.array(1))).toBe("CUmemLocation[1] [ CUmemLocation { type: 0, id: 0 } ]");
  detach(bytesOf(access));
  expect(inspect(access)).toBe("CUmemAccessDesc <detached>");
});

test("JSON has the fields, with bigints as decimal strings", () => {
  const parsed = (value: unknown) => JSON.parse(JSON.stringify(value));
  const access = new cu.CUmemAccessDesc({ location: { id: -1 }, flags: 3 });
  expect(parsed(access)).toEqual({ location: { type: 0, id: -1 }, flags: 3 });
  expect(parsed(cudaArrayMemoryRequirements.array([{ size: 2n ** 64n - 1n, reserved: [1] }]))).toEqual([
    { size: "18446744073709551615", alignment: "0", reserved: [1, 0, 0, 0] },
  ]);
  expect(parsed(new cu.CUtensorMap({ opaque: [7n] })).opaque.slice(0, 2)).toEqual(["7", "0"]);
  detach(bytesOf(access));
  expect(() => JSON.stringify(access)).toThrow("CUmemAccessDesc.toJSON: its buffer is detached");
});

test.for<[string, (id: number) => unknown]>([
  ["structs", (id) => new cu.CUmemLocation({ id })],
  ["outer structs", (id) => new cu.CUmemAccessDesc({ location: { id } })],
  ["views", (id) => cu.CUmemLocation.view(Int32Array.of(Math.random() * 1e9, 0, id), 4)],
  ["arrays", (id) => cu.CUmemLocation.array([{}, { id }])],
])("deep equality tells %s apart by their contents", ([, make]) => {
  expect(make(1)).toEqual(make(1));
  expect(make(1)).not.toEqual(make(2));
  expect([isDeepStrictEqual(make(1), make(1)), isDeepStrictEqual(make(1), make(2))]).toEqual([true, false]);
});

test("a pointer field keeps its buffer alive, through copies, until it is set again", async () => {
  const make = () => {
    const value = Int32Array.of(42);
    const kernel = new cu.CUDA_KERNEL_NODE_PARAMS_v3({ gridDimX: 1, kernelParams: [value] });
    return [new cu.CUgraphNodeParams({ kernel }), new WeakRef(value.buffer)] as const;
  };
  const [node, buffer] = make();
  await collect();
  expect(buffer.deref()).toBeDefined();
  expect(cu.cuGraphKernelNodeGetParams(null, cu.CUDA_KERNEL_NODE_PARAMS.view(node.kernel))).toBe(42);
  node.kernel.kernelParams = null;
  await collect();
  expect(buffer.deref()).toBeUndefined();
});

test("what a pointer field leads to is checked at each call", () => {
  const value = Int32Array.of(5);
  const nodes = cu.CUDA_KERNEL_NODE_PARAMS.array([{ gridDimX: 1, kernelParams: [value] }, {}]);
  expect(cu.cuGraphKernelNodeGetParams(null, nodes)).toBe(5);
  detach(value);
  const message =
    /cuGraphKernelNodeGetParams: in `nodeParams`, .*`kernelParams\[0\]` points to a buffer that was detached/;
  expect(() => cu.cuGraphKernelNodeGetParams(null, nodes)).toThrow(message);
  expect(cu.cuGraphKernelNodeGetParams(null, nodes.at(1))).toBe(0);
  bytesOf(nodes).fill(0);
  expect(cu.cuGraphKernelNodeGetParams(null, nodes)).toBe(0);
});

test("a struct may point to itself", () => {
  const node = new cu.CUDA_KERNEL_NODE_PARAMS();
  node.extra = [node];
  expect(cu.cuGraphKernelNodeGetParams(null, node)).toBe(0);
});

test("enumName gives the first name of a value", () => {
  expect(enumName(cu.CUresult, 2)).toBe("CUDA_ERROR_OUT_OF_MEMORY");
  expect(enumName(cu.CUctx_flags, 4)).toBe("CU_CTX_SCHED_BLOCKING_SYNC");
  expect(enumName(cu.CUresult, -1)).toBeUndefined();
});

test("a fixed array of structs is a live view, and assigning replaces all of it", () => {
  const settings = new nvmlGpuThermalSettings_t({ count: 2, sensor: [{ currentTemp: 40 }, { currentTemp: -5 }] });
  const temperatures = () => Array.from(settings.sensor, ({ currentTemp }) => currentTemp);
  settings.sensor.at(2).currentTemp = 7;
  expect(temperatures()).toEqual([40, -5, 7]);
  expect(settings.toJSON()).toMatchObject({ sensor: [{ currentTemp: 40 }, { currentTemp: -5 }, { currentTemp: 7 }] });
  settings.sensor = [settings.sensor.at(1), settings.sensor.at(0)];
  expect(temperatures()).toEqual([-5, 40, 0]);
  expect(new nvmlGpuThermalSettings_t({ sensor: settings.sensor }).sensor.at(1).currentTemp).toBe(40);

  expect(() => Reflect.set(settings, "sensor", [{}, {}, {}, {}])).toThrow("`sensor` holds 3 elements, but got 4");
  expect(() => Reflect.set(settings, "sensor", [{}, { currentTemp: 0.5 }])).toThrow(RangeError);
  expect(() => Reflect.set(settings, "sensor", new Uint8Array(60))).toThrow(/`sensor` must be an array of/);
  expect(temperatures()).toEqual([-5, 40, 0]);
});
