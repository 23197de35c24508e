import * as cu from "cuda-sys/driver";
import { readString } from "cuda-sys/host";
import { ask, askOfHopper, attempt, readInt, readSize } from "../ask.js";

ask("cuDriverGetVersion before cuInit", () => readInt(cu.cuDriverGetVersion)[0]);
ask("cuDeviceGetCount before cuInit", () => readInt(cu.cuDeviceGetCount));
ask("cuCtxGetCurrent before cuInit", () => readSize(cu.cuCtxGetCurrent));
ask("cuMemAlloc before cuInit", () => attempt(cu.cuMemAlloc, 16));
for (const code of [0, 2, 700, 12345]) {
  const text = new BigUint64Array(1);
  ask(`cuGetErrorName ${code}`, () => [cu.cuGetErrorName(code, text), text[0] && readString(text[0])]);
  ask(`cuGetErrorString ${code}`, () => cu.cuGetErrorString(code, text));
}
ask("cuInit", () => cu.cuInit(0));
ask("cuInit again", () => cu.cuInit(0));
ask("cuInit with flags", () => cu.cuInit(0x100));
ask("cuDriverGetVersion into null", () => cu.cuDriverGetVersion(null));
ask("cuDeviceGetCount into null", () => cu.cuDeviceGetCount(null));
for (const ordinal of [0, -1, 99]) ask(`cuDeviceGet ${ordinal}`, () => readInt(cu.cuDeviceGet, ordinal));
const text = new Uint8Array(64);
ask("cuDeviceGetName of device 99", () => cu.cuDeviceGetName(text, 64, 99));
ask("cuDeviceGetName into 4 bytes", () => cu.cuDeviceGetName(text, 4, 0));
ask("cuDeviceGetUuid", () => cu.cuDeviceGetUuid(new cu.CUuuid(), 0));
ask("cuDeviceTotalMem of device 99", () => attempt(cu.cuDeviceTotalMem, 99));
ask("cuDeviceGetPCIBusId into 4 bytes", () => cu.cuDeviceGetPCIBusId(text, 4, 0));
ask("cuDeviceGetPCIBusId", () => cu.cuDeviceGetPCIBusId(text, 64, 0));
ask("cuDeviceGetByPCIBusId of that", () => readInt(cu.cuDeviceGetByPCIBusId, readString(text)));
ask("cuDeviceGetByPCIBusId of nonsense", () => readInt(cu.cuDeviceGetByPCIBusId, "zzz"));
ask("cuDeviceGetByPCIBusId of an empty slot", () => readInt(cu.cuDeviceGetByPCIBusId, "7777:77:17.0"));
for (const peer of [0, 99]) ask(`cuDeviceCanAccessPeer ${peer}`, () => readInt(cu.cuDeviceCanAccessPeer, 0, peer));
ask("cuDeviceGetAttribute of device 99", () => readInt(cu.cuDeviceGetAttribute, 1, 99));
for (const attribute of [0, 9999]) {
  ask(`cuDeviceGetAttribute ${attribute}`, () => readInt(cu.cuDeviceGetAttribute, attribute, 0));
}

// Sizes and limits, which follow from the architecture. The rest describe one card, its host or an optional feature.
const architectural =
  /_(MAX|MAXIMUM)_(?!PERSISTING|ACCESS|LENGTH)|ALIGNMENT|WARP_SIZE|CAPABILITY|CONSTANT|RESERVED|_LAUNCH$/;
for (const [name, attribute] of Object.entries(cu.CUdevice_attribute)) {
  if (architectural.test(name)) askOfHopper(name, () => readInt(cu.cuDeviceGetAttribute, attribute, 0));
}
