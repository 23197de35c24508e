import * as cu from "cuda-sys/driver";
import { ask, attempt, device0, download, MiB, make, must, newStream, openContext, readInt, readSize } from "../ask.js";
import { accessOf } from "../resources.js";

openContext();
const stream = newStream();
const propertiesOf = (fields) => new cu.CUmemPoolProps({ allocType: 1, location: device0, ...fields });
const standard = make(cu.cuDeviceGetDefaultMemPool, 0);
const pool = make(cu.cuMemPoolCreate, propertiesOf());
const attribute = (which) => readSize((value) => cu.cuMemPoolGetAttribute(pool, which, value));
const set = (which, value) => cu.cuMemPoolSetAttribute(pool, which, BigUint64Array.of(value));
const allocate = (size, from = pool) => make(cu.cuMemAllocFromPoolAsync, size, from, stream);
const holdsMemory = () => [0, attribute(5)[1] > 0n];

ask("cuMemAllocAsync 0 bytes", () => readSize(cu.cuMemAllocAsync, 0, stream));
ask("cuMemAllocAsync 1 PiB", () => attempt(cu.cuMemAllocAsync, 2 ** 50, stream));
ask("cuMemAllocAsync into null", () => cu.cuMemAllocAsync(null, 16, stream));
ask("cuMemFreeAsync null", () => cu.cuMemFreeAsync(null, stream));
ask("cuMemFreeAsync of cuMemAlloc memory", () => cu.cuMemFreeAsync(make(cu.cuMemAlloc, 16), stream));
ask("cuMemFreeAsync of pinned memory", () => cu.cuMemFreeAsync(make(cu.cuMemAllocHost, 16), stream));
ask("cuDeviceGetDefaultMemPool of device 99", () => attempt(cu.cuDeviceGetDefaultMemPool, 99));
ask("cuMemPoolDestroy of the default pool", () => cu.cuMemPoolDestroy(standard));
ask("cuMemPoolTrimTo of null", () => cu.cuMemPoolTrimTo(null, 0));
for (const [name, fields] of Object.entries({
  shareable: { handleTypes: 1 },
  "with no type": { allocType: 0 },
  "with no location": { location: { type: 0 } },
  "on device 99": { location: { type: 1, id: 99 } },
})) {
  ask(`cuMemPoolCreate ${name}`, () => attempt(cu.cuMemPoolCreate, propertiesOf(fields)));
}
for (let which = 0; which <= 9; which++) ask(`attribute ${which} of a new pool`, () => attribute(which));

const address = allocate(1000);
ask("address mod 512", () => [0, address % 512n]);
ask("used after allocating 1000 bytes", () => attribute(7));
ask("cuMemcpyHtoDAsync 1001 bytes into 1000", () => cu.cuMemcpyHtoDAsync(address, new Uint8Array(1001), 1001, stream));
ask("cuMemFreeAsync inside an allocation", () => cu.cuMemFreeAsync(address + 8n, stream));
ask("used after freeing", () => cu.cuMemFreeAsync(address, stream) || attribute(7));
ask("the stream gets the same address again", () => [0, allocate(1000) === address]);
ask("cuMemFree of pooled memory", () => cu.cuStreamSynchronize(stream) || cu.cuMemFree(address));
ask("cuMemFreeAsync of it afterwards", () => cu.cuMemFreeAsync(address, stream));
ask("highest use", () => attribute(8));
ask("resetting the highest use to 1", () => set(8, 1n));
ask("resetting the highest use to 0", () => set(8, 0n) || attribute(8));
ask("setting the current use", () => set(7, 0n));
const cycle = () => cu.cuMemFreeAsync(allocate(MiB), stream) || cu.cuStreamSynchronize(stream);
ask("memory is kept past a wait with no threshold", () => cycle() || holdsMemory());
ask("setting the threshold", () => set(4, 2n ** 64n - 1n) || attribute(4));
ask("memory is kept past a wait with a threshold", () => cycle() || holdsMemory());
ask("memory is kept past a trim", () => cu.cuMemPoolTrimTo(pool, 0) || holdsMemory());
ask("1000 rounds of 16 MiB stay within 64 MiB", () => {
  for (let round = 0; round < 1000; round++) must(cu.cuMemFreeAsync(allocate(16 * MiB), stream));
  return [0, attribute(6)[1] <= 64 * MiB];
});
const bounded = make(cu.cuMemPoolCreate, propertiesOf({ maxSize: 64 * MiB }));
for (const size of [128, 48]) {
  ask(`${size} MiB from a pool of 64`, () => attempt(cu.cuMemAllocFromPoolAsync, size * MiB, bounded, stream));
}
ask("cuMemPoolGetAccess", () => readInt(cu.cuMemPoolGetAccess, pool, new cu.CUmemLocation(device0)));
for (const flags of [0, 1, 3])
  ask(`cuMemPoolSetAccess ${flags} for its own device`, () => cu.cuMemPoolSetAccess(pool, accessOf(flags), 1));
ask("cuMemPoolSetAccess for device 99", () => cu.cuMemPoolSetAccess(pool, accessOf(3, { type: 1, id: 99 }), 1));
ask("cuDeviceSetMemPool", () => [cu.cuDeviceSetMemPool(0, pool), make(cu.cuDeviceGetMemPool, 0) === pool]);
const survivor = allocate(4);
ask("cuMemPoolDestroy restores the default", () => [
  cu.cuMemPoolDestroy(pool),
  make(cu.cuDeviceGetMemPool, 0) === standard,
]);
ask("an allocation outlives its pool", () => cu.cuMemsetD8Async(survivor, 5, 4, stream) || download(survivor, 4));
ask("and can be freed", () => cu.cuMemFreeAsync(survivor, stream));
