import * as cu from "cuda-sys/driver";
import { readString } from "cuda-sys/host";
import { ask, askOfHopper, attempt, download, make, openContext, read, readInt, readSize } from "../ask.js";
import { loadKernels } from "../kernels.js";

openContext();
const kernels = loadKernels();
const { module, nothing, sharing } = kernels;
ask("cuModuleLoadData of text that is no PTX", () => attempt(cu.cuModuleLoadData, Buffer.from("hello\0")));
ask("cuModuleLoadData of PTX from a later toolkit", () =>
  attempt(cu.cuModuleLoadData, Buffer.from(".version 99.9\n.target sm_75\n.address_size 64\n.entry k() { ret; }\0")),
);
ask("cuModuleLoadData null", () => attempt(cu.cuModuleLoadData, null));
ask("cuModuleLoadDataEx with no options", () => attempt(cu.cuModuleLoadDataEx, kernels.image, 0, null, null));
ask("cuModuleLoad of a missing file", () => attempt(cu.cuModuleLoad, "no-such-file.cubin"));
ask("cuModuleUnload null", () => cu.cuModuleUnload(null));
for (const name of ["unknown", "", "counter"])
  ask(`cuModuleGetFunction "${name}"`, () => attempt(cu.cuModuleGetFunction, module, name));
ask("cuModuleGetFunction of a null module", () => attempt(cu.cuModuleGetFunction, null, "nothing"));
ask("cuModuleGetFunction gives the same handle again", () => [
  0,
  make(cu.cuModuleGetFunction, module, "nothing") === nothing,
]);
ask("cuModuleGetFunctionCount", () => read(Uint32Array, cu.cuModuleGetFunctionCount, module));
ask("cuModuleEnumerateFunctions", () => {
  const functions = new BigUint64Array(8);
  const status = cu.cuModuleEnumerateFunctions(functions, 8, module);
  return [status, ...[...functions].map((handle) => readString(make(cu.cuFuncGetName, handle))).sort()];
});
for (const name of ["counter", "table", "unknown", "nothing"]) {
  ask(`size of the global ${name}`, () => readSize((size) => cu.cuModuleGetGlobal(null, size, module, name)));
}
ask("cuModuleGetGlobal into two nulls", () => cu.cuModuleGetGlobal(null, null, module, "counter"));
const counterOf = (owner) => make(cu.cuModuleGetGlobal, null, owner, "counter");
ask("a global's first value", () => download(counterOf(module), 1, Int32Array));
ask(
  "each load has its own globals",
  () =>
    cu.cuMemsetD32(counterOf(module), 1, 1) || download(counterOf(loadKernels(kernels.image).module), 1, Int32Array),
);
ask("a copy past the end of a global", () => download(counterOf(module), 1024));
ask("cuMemFree of a global", () => cu.cuMemFree(counterOf(module)));
for (const name of ["saxpy", "padded"]) {
  for (let index = 0; index <= 4; index++) {
    const [offset, size] = [new BigUint64Array(1), new BigUint64Array(1)];
    ask(`cuFuncGetParamInfo of ${name} ${index}`, () => [
      cu.cuFuncGetParamInfo(kernels[name], index, offset, size),
      offset[0],
      size[0],
    ]);
  }
}
for (const attribute of [0, 1, 3, 5, 6, 7, 8, 9, 10, 11, 14, 15, 99]) {
  askOfHopper(`function attribute ${attribute}`, () => readInt(cu.cuFuncGetAttribute, attribute, sharing));
}
ask("most threads with launch bounds", () => readInt(cu.cuFuncGetAttribute, 0, kernels.bounded));
ask("cuFuncGetAttribute of null", () => readInt(cu.cuFuncGetAttribute, 0, null));
for (const [threads, shared] of [
  [1, 0],
  [32, 0],
  [100, 0],
  [1024, 0],
  [1025, 0],
  [0, 0],
  [-1, 0],
  [64, 20000],
  [64, 49152],
  [64, 49153],
  [64, 300000],
]) {
  askOfHopper(`active blocks of ${threads} threads and ${shared} shared bytes`, () =>
    readInt(cu.cuOccupancyMaxActiveBlocksPerMultiprocessor, nothing, threads, shared),
  );
}
askOfHopper("active blocks beyond the launch bounds", () =>
  readInt(cu.cuOccupancyMaxActiveBlocksPerMultiprocessor, kernels.bounded, 256, 0),
);
for (const [name, shared, limit] of [
  ["nothing", 0, 0],
  ["nothing", 0, 100],
  ["nothing", 0, 700],
  ["nothing", 0, -1],
  ["nothing", 100000, 0],
  ["bounded", 0, 0],
]) {
  askOfHopper(`best block size of ${name} with ${shared} shared bytes, up to ${limit}`, () =>
    readInt((block) =>
      cu.cuOccupancyMaxPotentialBlockSize(new Int32Array(1), block, kernels[name], null, shared, limit),
    ),
  );
}
for (const [attribute, value] of [
  [0, 64],
  [8, -1],
  [8, 231424],
  [8, 231425],
  [9, 50],
  [9, 101],
  [9, -2],
  [11, -1],
  [14, 1],
  [15, 9],
  [99, 0],
]) {
  askOfHopper(`cuFuncSetAttribute ${attribute} to ${value}`, () => cu.cuFuncSetAttribute(sharing, attribute, value));
}
for (const preference of [1, 9])
  ask(`cuFuncSetCacheConfig ${preference}`, () => cu.cuFuncSetCacheConfig(nothing, preference));
