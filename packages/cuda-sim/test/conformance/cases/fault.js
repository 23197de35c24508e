import * as cu from "cuda-sys/driver";
import { notification } from "cuda-sys/host";
import { ask, attempt, make, must, newStream, openContext, readInt } from "../ask.js";
import { latchOn, launch, loadKernels } from "../kernels.js";
import { mappedRange, newArray, newPhysical, newTexture } from "../resources.js";

const context = openContext();
const kernels = loadKernels();
const [stream, idle] = [newStream(), newStream()];
const [memory, pinned, pooled] = [
  make(cu.cuMemAlloc, 64),
  make(cu.cuMemAllocHost, 64),
  make(cu.cuMemAllocAsync, 64, idle),
];
const [before, behind] = [make(cu.cuEventCreate, 0), make(cu.cuEventCreate, 0)];
const array = newArray({ Width: 4 });
const [texture, range, physical] = [newTexture(array), mappedRange(), newPhysical(1 << 21)];
const [graph, pool] = [make(cu.cuGraphCreate, 0), make(cu.cuDeviceGetDefaultMemPool, 0)];
const executable = make(cu.cuGraphInstantiateWithFlags, graph, 0);
const out = new BigUint64Array(1);
must(cu.cuEventRecord(before, idle) || cu.cuEventSynchronize(before));

const heard = { hostFunction: "never ran", callback: "never ran" };
const hostFunction = notification(() => {
  heard.hostFunction = "ran";
});
const callback = notification((_, status) => {
  heard.callback = `ran with ${status}`;
});
latchOn(
  kernels,
  stream,
)(() => {
  ask("a launch that reads null", () => launch(kernels.load, stream, memory, 0n));
  must(cu.cuEventRecord(behind, stream));
  must(cu.cuLaunchHostFunc(stream, hostFunction, null));
  must(cu.cuStreamAddCallback(stream, callback, null, 0));
});
for (const [name, ...parameters] of [
  ["cuStreamSynchronize", stream],
  ["cuStreamQuery", idle],
  ["cuEventSynchronize", behind],
  ["cuEventQuery", before],
  ["cuEventRecord", before, idle],
  ["cuEventCreate", out, 0],
  ["cuStreamCreate", out, 0],
  ["cuStreamGetFlags", idle, new Uint32Array(1)],
  ["cuStreamIsCapturing", idle, new Int32Array(1)],
  ["cuCtxSynchronize"],
  ["cuCtxGetCurrent", out],
  ["cuCtxSetCurrent", context],
  ["cuCtxPushCurrent", context],
  ["cuCtxPopCurrent", out],
  ["cuCtxGetDevice", new Int32Array(1)],
  ["cuCtxGetLimit", out, 0],
  ["cuMemGetInfo", out, out],
  ["cuMemAlloc", out, 16],
  ["cuMemAllocHost", out, 16],
  ["cuMemAllocAsync", out, 16, idle],
  ["cuMemcpyDtoH", out, memory, 8],
  ["cuPointerGetAttribute", out, 2, memory],
  ["cuLaunchKernel", kernels.nothing, 1, 1, 1, 1, 1, 1, 0, idle, null, null],
  ["cuMemFree", memory],
  ["cuMemFreeHost", pinned],
  ["cuMemFreeAsync", pooled, idle],
  ["cuMemPoolTrimTo", pool, 0],
  ["cuMemUnmap", range, 1 << 21],
  ["cuMemRelease", physical],
  ["cuTexObjectDestroy", texture],
  ["cuArrayDestroy", array],
  ["cuGraphExecDestroy", executable],
  ["cuGraphDestroy", graph],
  ["cuModuleUnload", kernels.module],
  ["cuEventDestroy", before],
  ["cuStreamDestroy", idle],
  ["cuDevicePrimaryCtxRetain", out, 0],
  ["cuDevicePrimaryCtxRelease", 0],
]) {
  ask(`${name} after the fault`, () => new Map(Object.entries(cu)).get(name)(...parameters));
}
ask("cuDeviceGetAttribute after the fault", () => readInt(cu.cuDeviceGetAttribute, 10, 0));
await new Promise((resolve) => setTimeout(resolve, 300));
ask("a host function queued behind the fault", () => [0, heard.hostFunction]);
ask("a stream callback queued behind the fault", () => [0, heard.callback]);
ask("cuCtxCreate after the fault", () => attempt(cu.cuCtxCreate, null, 0, 0));
ask("the last release", () => cu.cuDevicePrimaryCtxRelease(0));
ask("a retain after that", () => attempt(cu.cuDevicePrimaryCtxRetain, 0));
ask("cuMemAlloc after that", () => attempt(cu.cuMemAlloc, 16));
process.exit(0);
