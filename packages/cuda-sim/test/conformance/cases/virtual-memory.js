import * as cu from "cuda-sys/driver";
import { ask, attempt, device0, download, MiB, make, openContext, readSize } from "../ask.js";
import { accessOf, newPhysical, physicalOf } from "../resources.js";

openContext();
const unit = 2 * MiB;
const at = (base, units) => base + BigInt(units * unit);
for (const option of [0, 1, 2])
  ask(`granularity ${option}`, () => readSize(cu.cuMemGetAllocationGranularity, physicalOf(), option));
for (const size of [0, 4096, unit + 1, 2 ** 50])
  ask(`cuMemCreate ${size} bytes`, () => attempt(cu.cuMemCreate, size, physicalOf(), 0));
ask("cuMemCreate with flags", () => attempt(cu.cuMemCreate, unit, physicalOf(), 1));
ask("cuMemCreate with no type", () => attempt(cu.cuMemCreate, unit, physicalOf({ type: 0 }), 0));
ask("cuMemCreate on device 99", () => attempt(cu.cuMemCreate, unit, physicalOf({ location: { type: 1, id: 99 } }), 0));
for (const [size, alignment, flags] of [
  [0, 0, 0],
  [1000, 0, 0],
  [4096, 0, 0],
  [65536, 0, 0],
  [unit, 3, 0],
  [unit, 4096, 0],
  [unit, 0, 1],
  [2 ** 52, 0, 0],
]) {
  ask(`cuMemAddressReserve ${size} bytes, alignment ${alignment}, flags ${flags}`, () =>
    attempt(cu.cuMemAddressReserve, size, alignment, 0n, flags),
  );
}
ask("an alignment of 1 GiB is kept", () => [0, make(cu.cuMemAddressReserve, unit, 2 ** 30, 0n, 0) % 2n ** 30n]);

const base = make(cu.cuMemAddressReserve, 4 * unit, 0, 0n, 0);
const [first, second, double] = [newPhysical(unit), newPhysical(unit), newPhysical(2 * unit)];
const bytes = Uint8Array.of(1, 2, 3, 4);
const access = () => readSize(cu.cuMemGetAccess, new cu.CUmemLocation(device0), base);
function tryMapping(name, address, size, offset, handle, flags = 0) {
  ask(`cuMemMap ${name}`, () => cu.cuMemMap(address, size, offset, handle, flags) || cu.cuMemUnmap(address, size));
}
ask("cuMemcpyHtoD to reserved addresses", () => cu.cuMemcpyHtoD(base, bytes, 4));
ask("cuMemSetAccess before mapping", () => cu.cuMemSetAccess(base, unit, accessOf(3), 1));
ask("cuMemUnmap before mapping", () => cu.cuMemUnmap(base, unit));
tryMapping("misaligned", base + 4096n, unit, 0, first);
tryMapping("of 0 bytes", base, 0, 0, first);
tryMapping("of more than there is", base, 2 * unit, 0, first);
tryMapping("of the first half", base, unit, 0, double);
tryMapping("of the second half", base, unit, unit, double);
tryMapping("with flags", base, unit, 0, first, 1);
tryMapping("of a tile pool", base, unit, 0, newPhysical(unit, { allocFlags: { usage: 1 } }));
ask("cuMemMap", () => cu.cuMemMap(base, unit, 0, first, 0) || cu.cuMemMap(at(base, 1), unit, 0, second, 0));
ask("cuMemMap over a mapping", () => cu.cuMemMap(base, unit, 0, second, 0));
ask("access before any is set", access);
ask("cuMemcpyHtoD with no access", () => cu.cuMemcpyHtoD(base, bytes, 4));
ask("cuMemSetAccess past the mappings", () => cu.cuMemSetAccess(base, 3 * unit, accessOf(3), 1));
ask("cuMemSetAccess of part of a mapping", () => cu.cuMemSetAccess(base, 4096, accessOf(3), 1));
ask("cuMemSetAccess for device 99", () => cu.cuMemSetAccess(base, unit, accessOf(3, { type: 1, id: 99 }), 1));
ask("cuMemSetAccess with flags 2", () => cu.cuMemSetAccess(base, unit, accessOf(2), 1));
ask("cuMemSetAccess to read", () => cu.cuMemSetAccess(base, unit, accessOf(1), 1) || access());
ask("cuMemSetAccess over two mappings", () => cu.cuMemSetAccess(base, 2 * unit, accessOf(3), 1) || access());
ask("a copy across two mappings", () => cu.cuMemcpyHtoD(at(base, 1) - 2n, bytes, 4) || download(at(base, 1) - 2n, 4));
ask("a copy past the mappings", () => cu.cuMemcpyHtoD(at(base, 2) - 2n, bytes, 4));
ask(
  "a second mapping shows the same bytes",
  () =>
    cu.cuMemMap(at(base, 3), unit, 0, second, 0) ||
    cu.cuMemSetAccess(at(base, 3), unit, accessOf(3), 1) ||
    download(at(base, 3), 2),
);
ask("memory type of a mapping", () => readSize(cu.cuPointerGetAttribute, 2, base));
ask("cuMemGetAddressRange size of a mapping", () => readSize((size) => cu.cuMemGetAddressRange(null, size, base)));
ask("cuIpcGetMemHandle of a mapping", () => cu.cuIpcGetMemHandle(new cu.CUipcMemHandle(), base));
ask("cuMemFree of a mapping", () => cu.cuMemFree(base));
ask("a mapping outlives its handle", () => cu.cuMemRelease(second) || download(at(base, 1), 2));
ask("cuMemAddressFree while mapped", () => cu.cuMemAddressFree(base, 4 * unit));
ask("cuMemUnmap of part of a mapping", () => cu.cuMemUnmap(base, 4096));
ask("cuMemUnmap of two mappings", () => cu.cuMemUnmap(base, 2 * unit));
ask("cuMemUnmap of a gap and a mapping", () => cu.cuMemUnmap(at(base, 2), 2 * unit));
cu.cuMemUnmap(at(base, 3), unit);
ask("cuMemAddressFree of a part", () => cu.cuMemAddressFree(base, unit));
ask("cuMemAddressFree", () => cu.cuMemAddressFree(base, 4 * unit));
ask("cuMemAddressFree twice", () => cu.cuMemAddressFree(base, 4 * unit));
ask("cuMemRelease null", () => cu.cuMemRelease(0n));
