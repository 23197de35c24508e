// Which calls wait for a kernel that is running.
import * as cu from "cuda-sys/driver";
import { addressOf } from "cuda-sys/host";
import { ask, attempt, MiB, make, newStream, openContext } from "../ask.js";
import { latchOn, loadKernels } from "../kernels.js";
import { mappedRange, newArray, newTexture } from "../resources.js";

openContext();
const kernels = loadKernels();
const [device, pinned] = [make(cu.cuMemAlloc, 64 * MiB), make(cu.cuMemAllocHost, 64)];
const host = new Uint8Array(64 * MiB);
const finished = make(cu.cuEventCreate, 2);

function questionsOn(stream) {
  const whileBusy = latchOn(kernels, stream);
  return (name, action) =>
    ask(name, () =>
      whileBusy(
        () => [cu.cuEventRecord(finished, stream) || action(), cu.cuEventQuery(finished) ? "returns" : "waits"],
        400_000_000n,
      ),
    );
}

const stream = newStream();
const waits = questionsOn(stream);
const registered = new Uint8Array(new ArrayBuffer(MiB));
cu.cuMemHostRegister(registered, MiB, 0);
const [array, range, spare] = [newArray({ Width: 8 }), mappedRange(), loadKernels(kernels.image)];
for (const [name, handle] of [
  ["cuMemFree", make(cu.cuMemAlloc, 16)],
  ["cuMemFreeHost", make(cu.cuMemAllocHost, 16)],
  ["cuMemHostUnregister", registered],
  ["cuTexObjectDestroy", newTexture(array)],
  ["cuArrayDestroy", array],
  ["cuModuleUnload", spare.module],
  ["cuStreamDestroy", newStream()],
]) {
  waits(name, () => new Map(Object.entries(cu)).get(name)(handle));
}
const pooled = make(cu.cuMemAllocAsync, 16, stream);
waits("cuMemFree of pooled memory", () => cu.cuMemFree(pooled));
waits("cuMemUnmap", () => cu.cuMemUnmap(range, 2 * MiB));
waits("cuMemAlloc", () => attempt(cu.cuMemAlloc, MiB));
waits("cuMemHostAlloc", () => attempt(cu.cuMemHostAlloc, MiB, 0));
waits("cuCtxSetLimit of the stack", () => cu.cuCtxSetLimit(0, 2048));
waits("cuMemcpyDtoHAsync to ordinary memory", () => cu.cuMemcpyDtoHAsync(host, device, 64, stream));
waits("cuMemcpyDtoHAsync to pinned memory", () => cu.cuMemcpyDtoHAsync(pinned, device, 64, stream));
for (const size of [64, 65536, MiB, 2 * MiB, 4 * MiB, 64 * MiB]) {
  waits(`cuMemcpyHtoDAsync of ${size} ordinary bytes`, () => cu.cuMemcpyHtoDAsync(device, host, size, stream));
}
waits("cuMemcpyAsync from pinned to pinned", () => cu.cuMemcpyAsync(pinned, pinned + 32n, 8, stream));
waits("cuMemcpyAsync from ordinary to pinned", () => cu.cuMemcpyAsync(pinned, addressOf(host), 8, stream));
waits("cuMemcpyDtoH beside a non-blocking stream", () => cu.cuMemcpyDtoH(host, device, 64));

const waitsOnNull = questionsOn(null);
waitsOnNull("cuMemcpyHtoD from ordinary memory", () => cu.cuMemcpyHtoD(device, host, 64));
waitsOnNull("cuMemcpyHtoD from pinned memory", () => cu.cuMemcpyHtoD(device, pinned, 64));
waitsOnNull("cuMemcpyDtoD", () => cu.cuMemcpyDtoD(device, device + 64n, 64));
waitsOnNull("cuMemsetD8 of device memory", () => cu.cuMemsetD8(device, 0, 64));
waitsOnNull("cuMemsetD8 of pinned memory", () => cu.cuMemsetD8(pinned, 0, 64));
