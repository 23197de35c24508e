import { addressOf } from "cuda-sys/host";
import * as cuda from "cuda-sys/runtime";
import { askOfHopper, ask as askWith, attempt, make, readInt, readSize } from "../ask.js";

const ask = (name, question) => askWith(name, question, cuda.cudaError);
ask("cudaGetDevice", () => readInt(cuda.cudaGetDevice));
ask("cudaSetDevice 99", () => cuda.cudaSetDevice(99));
ask("cudaPeekAtLastError", () => cuda.cudaPeekAtLastError());
ask("cudaGetLastError", () => cuda.cudaGetLastError());
ask("cudaGetLastError again", () => cuda.cudaGetLastError());
ask("cudaGetErrorName", () => [0, cuda.cudaGetErrorName(2)]);
ask("cudaMalloc 0 bytes", () => readSize(cuda.cudaMalloc, 0));
ask("cudaMalloc 1 PiB", () => attempt(cuda.cudaMalloc, 2 ** 50));
ask("cudaMallocHost 0 bytes", () => readSize(cuda.cudaMallocHost, 0));
ask("cudaFree null", () => cuda.cudaFree(null));
for (const width of [0, 100])
  ask(`cudaMallocPitch ${width}`, () =>
    readSize((pitch) => cuda.cudaMallocPitch(new BigUint64Array(1), pitch, width, 2)),
  );
for (const limit of [0, 2, 3, 4, 5, 99])
  askOfHopper(`cudaDeviceGetLimit ${limit}`, () => readSize(cuda.cudaDeviceGetLimit, limit), cuda.cudaError);
ask("cudaDeviceSetLimit", () => cuda.cudaDeviceSetLimit(0, 1025) || readSize(cuda.cudaDeviceGetLimit, 0));

const hostBytes = new Uint8Array(new ArrayBuffer(256));
const places = { host: addressOf(hostBytes), device: make(cuda.cudaMalloc, 256) };
for (let kind = 0; kind <= 5; kind++) {
  for (const [from, source] of Object.entries(places)) {
    for (const [to, base] of Object.entries(places)) {
      // Told that device memory is the host's, the runtime may dereference it.
      if (kind === 0 && (from === "device" || to === "device")) continue;
      ask(`cudaMemcpy kind ${kind} from ${from} to ${to}`, () => {
        const [target, arrived] = [base + 128n, new Uint8Array(2)];
        cuda.cudaMemcpy(source, Uint8Array.of(kind + 1, 7), 2, 4);
        cuda.cudaMemcpy(target, new Uint8Array(2), 2, 4);
        return [cuda.cudaMemcpy(target, source, 2, kind) || cuda.cudaMemcpy(arrived, target, 2, 4), ...arrived];
      });
    }
  }
}
ask("cudaMemcpy past the end", () => cuda.cudaMemcpy(places.device + 1n, hostBytes, 256, 1));
ask("cudaMemcpy2D wider than its pitch", () => cuda.cudaMemcpy2D(places.device, 4, hostBytes, 8, 8, 2, 1));
ask("cudaMemset", () => [
  cuda.cudaMemset(places.device, 0x105, 2) || cuda.cudaMemcpy(hostBytes, places.device, 2, 2),
  hostBytes[1],
]);
for (const [kind, address] of Object.entries({ ...places, pinned: make(cuda.cudaMallocHost, 16) })) {
  const attributes = new cuda.cudaPointerAttributes();
  ask(`cudaPointerGetAttributes of ${kind} memory`, () => [
    cuda.cudaPointerGetAttributes(attributes, address),
    attributes.type,
    attributes.device,
  ]);
}
ask("cudaMemAdvise on device memory", () =>
  cuda.cudaMemAdvise(places.device, 16, 1, new cuda.cudaMemLocation({ type: 2 })),
);
ask("cudaFree", () => cuda.cudaFree(places.device));
ask("cudaFree twice", () => cuda.cudaFree(places.device));

const floats = cuda.cudaCreateChannelDesc(32, 0, 0, 0, 2);
function requirementsOf(query, array) {
  const requirements = new cuda.cudaArrayMemoryRequirements();
  return [query(requirements, array, 0), requirements.size, requirements.alignment];
}
for (const [width, height, flags] of [
  [64, 64, 0],
  [64, 64, 128],
  [1000, 1000, 128],
  [1920, 1080, 128],
]) {
  askOfHopper(
    `requirements of ${width} x ${height} with flags ${flags}`,
    () => requirementsOf(cuda.cudaArrayGetMemoryRequirements, make(cuda.cudaMallocArray, floats, width, height, flags)),
    cuda.cudaError,
  );
}
const extent = new cuda.cudaExtent({ width: 1024, height: 1024 });
askOfHopper(
  "requirements of 1024 x 1024 in 11 levels",
  () =>
    requirementsOf(
      cuda.cudaMipmappedArrayGetMemoryRequirements,
      make(cuda.cudaMallocMipmappedArray, floats, extent, 11, 128),
    ),
  cuda.cudaError,
);
for (const channels of [
  [8, 8, 8, 8, 1],
  [8, 8, 8, 0, 1],
  [8, 16, 0, 0, 1],
  [8, 0, 0, 0, 2],
  [0, 0, 0, 0, 3],
]) {
  ask(`an array with channels ${channels}`, () =>
    attempt(cuda.cudaMallocArray, cuda.cudaCreateChannelDesc(...channels), 4, 4, 0),
  );
}
ask("an array of no width", () => attempt(cuda.cudaMallocArray, floats, 0, 0, 0));
const array = make(cuda.cudaMallocArray, floats, 2, 2, 0);
ask("a round trip through an array", () => {
  const back = new Float32Array(2);
  return [
    cuda.cudaMemcpy2DToArray(array, 0, 0, Float32Array.of(1, 2, 3, 4), 8, 8, 2, 1) ||
      cuda.cudaMemcpy2DFromArray(back, 4, array, 4, 0, 4, 2, 2),
    ...back,
  ];
});
ask("a copy to an array called a download", () => cuda.cudaMemcpy2DToArray(array, 0, 0, hostBytes, 8, 8, 2, 2));
ask("cudaFreeArray", () => cuda.cudaFreeArray(array));
ask("cudaFreeArray null", () => cuda.cudaFreeArray(null));
