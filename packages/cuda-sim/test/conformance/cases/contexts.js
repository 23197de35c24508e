import * as cu from "cuda-sys/driver";
import { ask, attempt, make, must, newStream, otherThread, readInt, readSize } from "../ask.js";

const current = () => make(cu.cuCtxGetCurrent);
function primaryIsActive() {
  const active = new Int32Array(1);
  return [cu.cuDevicePrimaryCtxGetState(0, new Uint32Array(1), active), active[0]];
}

must(cu.cuInit(0));
ask("cuCtxGetCurrent with none", () => readSize(cu.cuCtxGetCurrent));
ask("cuMemAlloc with no context", () => attempt(cu.cuMemAlloc, 16));
ask("cuCtxGetDevice with no context", () => readInt(cu.cuCtxGetDevice));
ask("cuCtxPopCurrent with no context", () => attempt(cu.cuCtxPopCurrent));
ask("cuCtxSynchronize with no context", () => cu.cuCtxSynchronize());
ask("cuCtxSetCurrent null with no context", () => cu.cuCtxSetCurrent(null));
ask("cuCtxPushCurrent null", () => cu.cuCtxPushCurrent(null));
ask("cuCtxDestroy null", () => cu.cuCtxDestroy(null));
ask("cuDevicePrimaryCtxRelease before any retain", () => cu.cuDevicePrimaryCtxRelease(0));
ask("cuDevicePrimaryCtxRetain of device 99", () => attempt(cu.cuDevicePrimaryCtxRetain, 99));
ask("the primary context is active before a retain", primaryIsActive);
const primary = make(cu.cuDevicePrimaryCtxRetain, 0);
ask("the primary context is active after a retain", primaryIsActive);
ask("a retain makes nothing current", () => readSize(cu.cuCtxGetCurrent));
ask("a second retain gives the same context", () => [0, make(cu.cuDevicePrimaryCtxRetain, 0) === primary]);
must(cu.cuCtxSetCurrent(primary));
ask("cuCtxDestroy of the primary context", () => cu.cuCtxDestroy(primary));
ask("cuCtxEnablePeerAccess to itself", () => cu.cuCtxEnablePeerAccess(primary, 0));
ask("cuCtxDisablePeerAccess to itself", () => cu.cuCtxDisablePeerAccess(primary));

const elsewhere = otherThread();
ask("cuMemAlloc on a thread with no context", () => elsewhere("cuMemAlloc", new BigUint64Array(1), 16));
const memory = make(cu.cuMemAlloc, 64);
const stream = newStream();
const event = make(cu.cuEventCreate, 0);
const out = new BigUint64Array(1);
for (const [name, ...parameters] of [
  ["cuStreamSynchronize", stream],
  ["cuStreamQuery", stream],
  ["cuEventRecord", event, stream],
  ["cuEventSynchronize", event],
  ["cuEventQuery", event],
  ["cuStreamWaitEvent", stream, event, 0],
  ["cuMemcpyHtoD", memory, out, 8],
  ["cuMemcpyDtoDAsync", memory, memory + 8n, 8, stream],
  ["cuMemcpyAsync", memory, memory + 8n, 8, stream],
  ["cuMemsetD8Async", memory, 0, 8, stream],
  ["cuMemAllocAsync", out, 8, stream],
  ["cuMemFreeAsync", make(cu.cuMemAllocAsync, 8, stream), stream],
  ["cuMemHostAlloc", out, 8, 0],
  ["cuMemGetInfo", out, out],
  ["cuPointerGetAttribute", out, 2, memory],
  ["cuEventCreate", out, 0],
  ["cuStreamCreate", out, 0],
  ["cuMemFree", make(cu.cuMemAlloc, 8)],
  ["cuMemFreeHost", make(cu.cuMemAllocHost, 8)],
  ["cuEventDestroy", make(cu.cuEventCreate, 0)],
  ["cuStreamDestroy", newStream()],
]) {
  ask(`${name} of live objects on a thread with no context`, () => elsewhere(name, ...parameters));
}
ask("cuStreamQuery of the null stream on a thread with no context", () => elsewhere("cuStreamQuery", null));

for (const flags of [3, 0x100]) ask(`cuCtxCreate with flags ${flags}`, () => attempt(cu.cuCtxCreate, null, flags, 0));
ask("cuCtxCreate on device 99", () => attempt(cu.cuCtxCreate, null, 0, 99));
const second = make(cu.cuCtxCreate, null, 4, 0);
ask("cuCtxCreate makes it current", () => [0, current() === second]);
ask("cuCtxGetFlags of it", () => readInt((flags) => cu.cuCtxGetFlags(new Uint32Array(flags.buffer))));
ask("cuCtxEnablePeerAccess on the same device", () => cu.cuCtxEnablePeerAccess(primary, 0));
ask("cuEventRecord of another context's event", () => cu.cuEventRecord(event, newStream()));
ask("cuStreamWaitEvent for another context's event", () => cu.cuStreamWaitEvent(newStream(), event, 0));
ask("cuMemcpyHtoD into another context's memory", () => cu.cuMemcpyHtoD(memory, out, 8));
ask("cuMemsetD8 of another context's memory", () => cu.cuMemsetD8(memory, 0, 8));
ask("cuMemsetD8Async on another context's stream", () => cu.cuMemsetD8Async(memory, 0, 8, stream));
const doomed = make(cu.cuMemAlloc, 64);
ask("cuMemcpyPeer between the two", () => cu.cuMemcpyPeer(doomed, second, memory, primary, 8));
ask("cuCtxPopCurrent uncovers the first", () => [0, make(cu.cuCtxPopCurrent) === second, current() === primary]);
must(elsewhere("cuCtxSetCurrent", second));
must(cu.cuCtxPushCurrent(second));
ask("cuCtxDestroy pops it", () => [cu.cuCtxDestroy(second), current() === primary]);
ask("cuMemAlloc where it is still current", () => elsewhere("cuMemAlloc", out, 16));
ask("cuMemFree of its memory", () => cu.cuMemFree(doomed));

ask("the primary context outlives one of two releases", () => [cu.cuDevicePrimaryCtxRelease(0), primaryIsActive()[1]]);
ask("the primary context ends with the last release", () => [cu.cuDevicePrimaryCtxRelease(0), primaryIsActive()[1]]);
ask("it is still current", () => [0, current() === primary]);
ask("cuMemAlloc in it", () => attempt(cu.cuMemAlloc, 16));
ask("cuCtxGetDevice in it", () => readInt(cu.cuCtxGetDevice));
ask("cuCtxSetCurrent to it", () => cu.cuCtxSetCurrent(primary));
ask("one release too many", () => cu.cuDevicePrimaryCtxRelease(0));
ask("a new retain gives the same handle", () => [0, make(cu.cuDevicePrimaryCtxRetain, 0) === primary]);
ask("cuMemFree of memory from before", () => cu.cuMemFree(memory));
ask("cuMemAlloc after the new retain", () => attempt(cu.cuMemAlloc, 16));
