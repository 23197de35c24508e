import * as cu from "cuda-sys/driver";
import { addressOf } from "cuda-sys/host";
import { ask, download, make, newStream, openContext } from "../ask.js";

openContext();
const stream = newStream();
const [first, second] = [make(cu.cuMemAlloc, 1000), make(cu.cuMemAlloc, 1000)];
const pinned = make(cu.cuMemAllocHost, 1000);
const host = Uint8Array.from({ length: 4096 }, (_, index) => index);
const scratch = new Uint8Array(4096);

ask("cuMemcpyHtoD 1001 bytes into 1000", () => cu.cuMemcpyHtoD(first, host, 1001));
ask("cuMemcpyHtoD past the end from an offset", () => cu.cuMemcpyHtoD(first + 999n, host, 2));
ask("cuMemcpyDtoH 1001 bytes of 1000", () => cu.cuMemcpyDtoH(scratch, first, 1001));
ask("cuMemcpyDtoD 1001 bytes", () => cu.cuMemcpyDtoD(second, first, 1001));
ask("cuMemcpyHtoD past the end of pinned memory", () => cu.cuMemcpyHtoD(first, pinned + 500n, 501));
ask("cuMemcpyHtoD of 0 bytes between nulls", () => cu.cuMemcpyHtoD(null, null, 0));
ask("cuMemcpyHtoD to null", () => cu.cuMemcpyHtoD(null, host, 4));
ask("cuMemcpyHtoD from null", () => cu.cuMemcpyHtoD(first, null, 4));
ask("cuMemcpyDtoH to null", () => cu.cuMemcpyDtoH(null, first, 4));
ask("cuMemcpyHtoD to freed memory", () => {
  const freed = make(cu.cuMemAlloc, 16);
  return cu.cuMemFree(freed) || cu.cuMemcpyHtoD(freed, host, 4);
});
const sources = { device: first, pinned, ordinary: addressOf(host) };
const targets = { device: second, pinned: pinned + 500n, ordinary: addressOf(scratch) };
for (const copy of ["cuMemcpy", "cuMemcpyHtoD", "cuMemcpyDtoH", "cuMemcpyDtoD"]) {
  const call = new Map(Object.entries(cu)).get(copy);
  for (const [from, source] of Object.entries(sources)) {
    for (const [to, target] of Object.entries(targets))
      ask(`${copy} from ${from} to ${to}`, () => call(target, source, 8));
  }
}
ask("bytes through pinned memory and two buffers on a stream", () => {
  cu.cuMemcpy(pinned, addressOf(host), 16);
  cu.cuCtxSynchronize();
  cu.cuMemcpyHtoDAsync(first, pinned, 16, stream);
  cu.cuMemcpyDtoDAsync(second, first + 3n, 5, stream);
  return download(second, 5);
});

const afterClearing = (action) => () => cu.cuMemsetD8(first, 0, 1000) || action() || download(first, 16);
ask(
  "cuMemsetD8",
  afterClearing(() => cu.cuMemsetD8(first + 1n, 9, 3)),
);
ask(
  "cuMemsetD16",
  afterClearing(() => cu.cuMemsetD16(first + 2n, 0x102, 3)),
);
ask(
  "cuMemsetD32",
  afterClearing(() => cu.cuMemsetD32(first + 4n, 0x1020304, 2)),
);
ask(
  "cuMemsetD2D8",
  afterClearing(() => cu.cuMemsetD2D8(first, 5, 7, 2, 3)),
);
ask(
  "cuMemsetD2D16",
  afterClearing(() => cu.cuMemsetD2D16(first, 6, 0x102, 2, 2)),
);
ask(
  "cuMemsetD2D32",
  afterClearing(() => cu.cuMemsetD2D32(first, 8, 0x1020304, 1, 2)),
);
ask("cuMemsetD16 misaligned", () => cu.cuMemsetD16(first + 1n, 0, 1));
ask("cuMemsetD32 misaligned", () => cu.cuMemsetD32(first + 2n, 0, 1));
ask("cuMemsetD32 past the end", () => cu.cuMemsetD32(first, 0, 251));
ask("cuMemsetD8 of nothing at null", () => cu.cuMemsetD8(null, 0, 0));
ask("cuMemsetD8 of pinned memory", () => cu.cuMemsetD8(pinned, 0, 4));
ask("cuMemsetD8 of ordinary memory", () => cu.cuMemsetD8(addressOf(scratch), 0, 4));
ask("cuMemsetD2D8 wider than its pitch", () => cu.cuMemsetD2D8(first, 4, 0, 5, 2));
ask("cuMemsetD2D8 of one row wider than its pitch", () => cu.cuMemsetD2D8(first, 4, 0, 5, 1));
ask("cuMemsetD2D32 with a misaligned pitch", () => cu.cuMemsetD2D32(first, 6, 0, 1, 2));
ask("cuMemsetD2D8 whose last row lacks its padding", () => cu.cuMemsetD2D8(first, 900, 0, 100, 2));
ask("cuMemsetD2D8 past the end", () => cu.cuMemsetD2D8(first, 900, 0, 101, 2));

const plane = {
  srcMemoryType: 1,
  srcHost: host,
  srcPitch: 10,
  dstMemoryType: 2,
  dstDevice: first,
  dstPitch: 4,
  WidthInBytes: 2,
  Height: 2,
};
for (const [name, change] of Object.entries({
  plain: {},
  "with offsets": { srcXInBytes: 1, srcY: 2, dstXInBytes: 2, dstY: 1 },
  "wider than the pitch": { WidthInBytes: 5 },
  "of one row wider than the pitch": { WidthInBytes: 5, Height: 1 },
  "with a pitch of 0": { dstPitch: 0 },
  "of one row with a pitch of 0": { dstPitch: 0, Height: 1 },
  "offset past the pitch": { dstXInBytes: 3 },
  "of no rows": { Height: 0 },
  "of no width": { WidthInBytes: 0 },
  "past the end": { Height: 251 },
  "with no memory type": { srcMemoryType: 0 },
  "from a unified address": { srcMemoryType: 4, srcDevice: addressOf(host) },
  "to ordinary memory called a device's": { dstDevice: addressOf(scratch) },
  "to device memory called the host's": { dstMemoryType: 1, dstHost: first },
  "of one row with a pitch of 2^31": { dstPitch: 2 ** 31, Height: 1 },
})) {
  ask(
    `cuMemcpy2D ${name}`,
    afterClearing(() => cu.cuMemcpy2D(new cu.CUDA_MEMCPY2D({ ...plane, ...change }))),
  );
}
const volume = { ...plane, srcHeight: 3, dstHeight: 2, Depth: 2 };
for (const [name, change] of Object.entries({
  plain: {},
  "with offsets": { srcZ: 1, srcY: 1, dstXInBytes: 1 },
  "taller than the slice": { Height: 3 },
  "with a slice height of 0": { dstHeight: 0 },
  "of one slice with a height of 0": { dstHeight: 0, Depth: 1 },
  "of no slices": { Depth: 0 },
  "past the end": { dstZ: 124 },
  "with a level of detail": { srcLOD: 1 },
})) {
  ask(
    `cuMemcpy3D ${name}`,
    afterClearing(() => cu.cuMemcpy3D(new cu.CUDA_MEMCPY3D({ ...volume, ...change }))),
  );
}
