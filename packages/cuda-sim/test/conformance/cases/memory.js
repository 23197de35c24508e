import * as cu from "cuda-sys/driver";
import { addressOf } from "cuda-sys/host";
import { ask, attempt, make, newStream, openContext, read, readSize } from "../ask.js";

const context = openContext();
const stream = newStream();
for (const size of [0, 2 ** 50, 2n ** 64n - 1n]) {
  ask(`cuMemAlloc ${size} bytes`, () => attempt(cu.cuMemAlloc, size));
}
ask("cuMemAlloc into null", () => cu.cuMemAlloc(null, 16));
for (const size of [1, 1000]) ask(`cuMemAlloc ${size} bytes, mod 512`, () => [0, make(cu.cuMemAlloc, size) % 512n]);
ask("cuMemGetInfo into null", () => cu.cuMemGetInfo(null, null));
for (const shape of [
  [1, 1, 4],
  [513, 3, 16],
  [0, 1, 4],
  [1, 0, 4],
  [8, 8, 1],
  [8, 8, 5],
  [8, 8, 32],
  [2 ** 30, 2 ** 30, 4],
]) {
  ask(`cuMemAllocPitch ${shape}`, () =>
    readSize((pitch) => cu.cuMemAllocPitch(new BigUint64Array(1), pitch, ...shape)),
  );
}

const ordinary = new Uint8Array(new ArrayBuffer(1 << 16));
const registered = new Uint8Array(new ArrayBuffer(1 << 18), 1 << 16, 1000);
const register = (bytes, flags = 0) => cu.cuMemHostRegister(bytes, bytes.length, flags);
ask("cuMemHostRegister 0 bytes", () => cu.cuMemHostRegister(registered, 0, 0));
ask("cuMemHostRegister null", () => cu.cuMemHostRegister(null, 16, 0));
ask("cuMemHostRegister with unknown flags", () => register(registered, 0x100));
ask("cuMemHostRegister", () => register(registered));
ask("cuMemHostRegister twice", () => register(registered));
ask("cuMemHostRegister of a part", () => register(registered.subarray(10, 20)));
ask("cuMemHostRegister around it", () => register(new Uint8Array(registered.buffer)));
const kinds = {
  device: make(cu.cuMemAlloc, 1000),
  pooled: make(cu.cuMemAllocAsync, 1000, stream),
  pinned: make(cu.cuMemHostAlloc, 1000, 1),
  registered: addressOf(registered),
  ordinary: addressOf(ordinary),
};
cu.cuStreamSynchronize(stream);
for (const [kind, base] of Object.entries(kinds)) {
  const inside = base + 100n;
  const attribute = (which) => readSize(cu.cuPointerGetAttribute, which, inside);
  const equals = ([status, value], expected) => [status, value === expected];
  ask(`context of ${kind} memory is ours`, () => equals(attribute(1), context));
  ask(`memory type of ${kind} memory`, () => attribute(2));
  ask(`device pointer of ${kind} memory is the same`, () => equals(attribute(3), inside));
  ask(`host pointer of ${kind} memory is the same`, () => equals(attribute(4), inside));
  ask(`${kind} memory is managed`, () => attribute(8));
  ask(`device ordinal of ${kind} memory`, () => attribute(9));
  ask(`${kind} memory can be shared by IPC`, () => attribute(10));
  ask(`range start of ${kind} memory is its base`, () => equals(attribute(11), base));
  ask(`range size of ${kind} memory`, () => attribute(12));
  ask(`${kind} memory is mapped`, () => attribute(13));
  ask(`pool of ${kind} memory is null`, () => equals(attribute(17), 0n));
  ask(`attribute 99 of ${kind} memory`, () => attribute(99));
  ask(`cuPointerGetAttributes of ${kind} memory: type, managed, ordinal, host pointer is null`, () => {
    const values = [0, 1, 2, 3].map(() => Int32Array.of(77, 0));
    const status = cu.cuPointerGetAttributes(4, Int32Array.of(2, 8, 9, 4), values, inside);
    return [status, values[0][0], values[1][0], values[2][0], !values[3].some(Boolean)];
  });
  ask(`cuMemGetAddressRange size of ${kind} memory`, () =>
    readSize((size) => cu.cuMemGetAddressRange(null, size, inside)),
  );
  ask(`cuMemHostGetDevicePointer of ${kind} memory`, () => attempt(cu.cuMemHostGetDevicePointer, inside, 0));
  ask(`cuMemHostGetFlags of ${kind} memory`, () => read(Uint32Array, cu.cuMemHostGetFlags, base));
  ask(`cuIpcGetMemHandle of ${kind} memory`, () => cu.cuIpcGetMemHandle(new cu.CUipcMemHandle(), base));
  ask(`cuMemFree inside ${kind} memory`, () => cu.cuMemFree(inside));
  ask(`cuMemFreeHost inside ${kind} memory`, () => cu.cuMemFreeHost(inside));
  ask(`cuMemHostUnregister inside ${kind} memory`, () => cu.cuMemHostUnregister(inside));
}
const host = new cu.CUmemLocation({ type: 2 });
ask("cuMemAdvise on device memory", () => cu.cuMemAdvise(kinds.device, 16, 1, host));
ask("cuMemRangeGetAttribute on device memory", () => cu.cuMemRangeGetAttribute(ordinary, 4, 1, kinds.device, 16));
ask("cuIpcOpenMemHandle in the exporting process", () => {
  const handle = new cu.CUipcMemHandle();
  return cu.cuIpcGetMemHandle(handle, kinds.device) || attempt(cu.cuIpcOpenMemHandle, handle, 1);
});
ask("cuIpcOpenMemHandle of zeros", () => attempt(cu.cuIpcOpenMemHandle, new cu.CUipcMemHandle(), 1));
ask("cuIpcCloseMemHandle of ordinary memory", () => cu.cuIpcCloseMemHandle(kinds.ordinary));
ask("cuMemHostRegister of pinned memory", () => cu.cuMemHostRegister(kinds.pinned, 16, 0));
ask("cuMemHostUnregister of pinned memory", () => cu.cuMemHostUnregister(kinds.pinned));
ask("cuMemFreeHost of device memory", () => cu.cuMemFreeHost(kinds.device));
ask("cuMemFree of pinned memory", () => cu.cuMemFree(make(cu.cuMemAllocHost, 16)));
for (const [release, address] of [
  ["cuMemFree", kinds.device],
  ["cuMemFreeHost", kinds.pinned],
  ["cuMemHostUnregister", kinds.registered],
]) {
  const call = new Map(Object.entries(cu)).get(release);
  ask(release, () => call(address));
  ask(`${release} twice`, () => call(address));
  ask(`${release} null`, () => call(null));
}
ask("cuMemAllocHost 0 bytes", () => readSize(cu.cuMemAllocHost, 0));
ask("cuMemHostAlloc 0 bytes", () => readSize(cu.cuMemHostAlloc, 0, 0));
for (const flags of [7, 8]) ask(`cuMemHostAlloc with flags ${flags}`, () => attempt(cu.cuMemHostAlloc, 16, flags));
