import * as cu from "cuda-sys/driver";
import { addressOf } from "cuda-sys/host";
import { ask, askOfHopper, download, make, newStream, openContext, otherThread, readInt } from "../ask.js";
import { launch, loadKernels } from "../kernels.js";

openContext();
const kernels = loadKernels();
const { nothing, store } = kernels;
const stream = newStream();
const target = make(cu.cuMemAlloc, 4);
const shaped = (kernel, shape, shared = 0) => cu.cuLaunchKernel(kernel, ...shape, shared, stream, null, null);

for (const shape of [
  [0, 1, 1, 1, 1, 1],
  [1, 1, 0, 1, 1, 1],
  [1, 1, 1, 0, 1, 1],
  [2 ** 31, 1, 1, 1, 1, 1],
  [1, 65535, 1, 1, 1, 1],
  [1, 65536, 1, 1, 1, 1],
  [1, 1, 65536, 1, 1, 1],
  [1, 1, 1, 1024, 1, 1],
  [1, 1, 1, 1025, 1, 1],
  [1, 1, 1, 2048, 1, 1],
  [1, 1, 1, 1, 1024, 1],
  [1, 1, 1, 1, 1, 64],
  [1, 1, 1, 1, 1, 65],
  [1, 1, 1, 32, 32, 2],
]) {
  ask(`grid ${shape.slice(0, 3)} of blocks ${shape.slice(3)}`, () => shaped(nothing, shape));
}
const single = [1, 1, 1, 1, 1, 1];
ask("a block beyond the launch bounds", () => shaped(kernels.bounded, [1, 1, 1, 129, 1, 1]));
for (const shared of [49152, 49153, 65536])
  ask(`${shared} shared bytes without opting in`, () => shaped(nothing, single, shared));
askOfHopper(
  "65536 shared bytes after opting in",
  () => cu.cuFuncSetAttribute(nothing, 8, 65536) || shaped(nothing, single, 65536),
);
askOfHopper(
  "1024 shared bytes after lowering the limit",
  () => cu.cuFuncSetAttribute(nothing, 8, 512) || shaped(nothing, single, 1024),
);
ask("a null function", () => shaped(null, single));
ask("null parameters", () => shaped(store, single));
ask("a launch", () => launch(store, stream, target, 5) || download(target, 1, Int32Array));
ask("a launch on a thread with no context", () =>
  otherThread()("cuLaunchKernel", nothing, ...single, 0, stream, null, null),
);

const packed = new BigUint64Array(new ArrayBuffer(256));
packed.set([target, 6n]);
for (const bytes of [12, 16, 24]) {
  ask(`parameters in a buffer of ${bytes} bytes`, () => {
    packed[8] = BigInt(bytes);
    const extra = BigUint64Array.of(1n, addressOf(packed), 2n, addressOf(packed) + 64n, 0n);
    return cu.cuLaunchKernel(store, ...single, 0, stream, null, extra) || download(target, 1, Int32Array);
  });
}
for (const blocks of [2, 1_000_000]) {
  ask(`a cooperative launch of ${blocks} blocks`, () =>
    cu.cuLaunchCooperativeKernel(nothing, blocks, 1, 1, 32, 1, 1, 0, stream, null),
  );
}
function configOf(gridDimX, attribute) {
  const attrs = attribute && new cu.CUlaunchAttribute(attribute);
  return new cu.CUlaunchConfig({
    gridDimX,
    gridDimY: 1,
    gridDimZ: 1,
    blockDimX: 32,
    blockDimY: 1,
    blockDimZ: 1,
    hStream: stream,
    attrs: attrs ?? null,
    numAttrs: attrs ? 1 : 0,
  });
}
const clustered = (grid, x, y = 1, z = 1) => configOf(grid, { id: 4, value: { clusterDim: { x, y, z } } });
const extended = (config) => cu.cuLaunchKernelEx(config, nothing, null, null);
ask("cuLaunchKernelEx", () => extended(configOf(1)));
ask("cuLaunchKernelEx null", () => extended(null));
ask("cuLaunchKernelEx with attribute 99", () => extended(configOf(1, { id: 99 })));
ask("cuLaunchKernelEx cooperative and too large", () =>
  extended(configOf(1_000_000, { id: 2, value: { cooperative: 1 } })),
);
for (const shape of [
  [4, 2],
  [3, 3],
  [5, 2],
  [8, 8],
  [16, 16],
  [4, 0],
  [4, 0, 0, 0],
  [4, 2, 2],
]) {
  askOfHopper(`${shape[0]} blocks in clusters of ${shape.slice(1)}`, () => extended(clustered(...shape)));
}
for (const [name, config] of Object.entries({
  "of 2": clustered(4, 2),
  "of 16": clustered(16, 16),
  "that do not divide the grid": clustered(5, 2),
  "of no size": configOf(4),
})) {
  askOfHopper(`clusters ${name} can be active`, () => {
    const [status, clusters] = readInt(cu.cuOccupancyMaxActiveClusters, nothing, config);
    return [status, clusters > 0];
  });
}
askOfHopper("cuOccupancyMaxPotentialClusterSize", () =>
  readInt(cu.cuOccupancyMaxPotentialClusterSize, nothing, configOf(16)),
);
askOfHopper(
  "clusters of 16 after opting in",
  () => cu.cuFuncSetAttribute(nothing, 14, 1) || extended(clustered(16, 16)),
);
ask("all of them ran", () => cu.cuStreamSynchronize(stream));
make(cu.cuCtxCreate, null, 0, 0);
ask("another context's function on this one's stream", () => launch(nothing, newStream()));
ask("another context's function on its own stream", () => launch(nothing, stream));
