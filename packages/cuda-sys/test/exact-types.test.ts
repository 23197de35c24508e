import * as cu from "cuda-sys/driver";
import { bytesOf } from "cuda-sys/host";
import * as rt from "cuda-sys/runtime";
import { needsManagedMemory } from "cuda-testing";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";

const { CUresult, CUlimit, CUmem_advise } = cu;
const { cudaMemcpyKind, cudaArrayMemoryRequirements } = rt;

/** Runs a call that makes something, and frees that after the test. */
function made(make: (out: BigUint64Array) => number, free: (handle: bigint) => number): bigint {
  const out = new BigUint64Array(1);
  expect(make(out)).toBe(0);
  onTestFinished(() => expect(free(out[0])).toBe(0));
  return out[0];
}

// This makes the primary context current, for the driver's calls too.
beforeAll(() => expect([rt.cudaSetDevice(0), rt.cudaFree(null)]).toEqual([0, 0]));

describe("CUmem_advise", () => {
  const host = new cu.CUmemLocation({ type: cu.CUmemLocationType.CU_MEM_LOCATION_TYPE_HOST });

  test("has six values, each of which refuses plain device memory", () => {
    expect(CUmem_advise).toEqual({
      CU_MEM_ADVISE_SET_READ_MOSTLY: 1,
      CU_MEM_ADVISE_UNSET_READ_MOSTLY: 2,
      CU_MEM_ADVISE_SET_PREFERRED_LOCATION: 3,
      CU_MEM_ADVISE_UNSET_PREFERRED_LOCATION: 4,
      CU_MEM_ADVISE_SET_ACCESSED_BY: 5,
      CU_MEM_ADVISE_UNSET_ACCESSED_BY: 6,
    });
    const plain = made((out) => cu.cuMemAlloc(out, 4096), cu.cuMemFree);
    const statuses = Object.values(CUmem_advise).map((advice) => cu.cuMemAdvise(plain, 4096, advice, host));
    expect(statuses).toEqual(Array(6).fill(CUresult.CUDA_ERROR_INVALID_VALUE));
  });

  test("each value changes its attribute of managed memory", (context) => {
    needsManagedMemory(context);
    const managed = made((out) => cu.cuMemAllocManaged(out, 4096, 1), cu.cuMemFree);
    const readBack = Object.values(CUmem_advise).map((advice) => {
      const value = new Int32Array(1);
      expect(cu.cuMemAdvise(managed, 4096, advice, host)).toBe(0);
      expect(cu.cuMemRangeGetAttribute(value, 4, Math.ceil(advice / 2), managed, 4096)).toBe(0);
      return value[0];
    });
    expect(readBack).toEqual([1, 0, cu.CU_DEVICE_CPU, cu.CU_DEVICE_INVALID, cu.CU_DEVICE_CPU, cu.CU_DEVICE_INVALID]);
  });
});

test("cudaMemcpyKind has five values, each of which moves bytes", () => {
  expect(cudaMemcpyKind).toEqual({
    cudaMemcpyHostToHost: 0,
    cudaMemcpyHostToDevice: 1,
    cudaMemcpyDeviceToHost: 2,
    cudaMemcpyDeviceToDevice: 3,
    cudaMemcpyDefault: 4,
  });
  const source = Uint8Array.from({ length: 1000 }, (_, index) => index * 7);
  const [staged, result] = [new Uint8Array(1000), new Uint8Array(1000)];
  const [a, b, c] = [0, 1, 2].map(() => made((out) => rt.cudaMalloc(out, 1000), rt.cudaFree));
  expect([
    rt.cudaMemcpy(staged, source, 1000, cudaMemcpyKind.cudaMemcpyHostToHost),
    rt.cudaMemcpy(a, staged, 1000, cudaMemcpyKind.cudaMemcpyHostToDevice),
    rt.cudaMemcpy(b, a, 1000, cudaMemcpyKind.cudaMemcpyDeviceToDevice),
    rt.cudaMemcpy(c, b, 1000, cudaMemcpyKind.cudaMemcpyDefault),
    rt.cudaMemcpy(result, c, 1000, cudaMemcpyKind.cudaMemcpyDeviceToHost),
  ]).toEqual([0, 0, 0, 0, 0]);
  expect(result).toEqual(source);
  expect(rt.cudaMemcpy(result, c, 1000, cudaMemcpyKind.cudaMemcpyHostToDevice)).toBe(
    rt.cudaError.cudaErrorInvalidValue,
  );
});

test("CUlimit: every member is read or called unsupported, and the sentinel is 10", () => {
  expect(Object.values(CUlimit)).toEqual([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10]);
  const { CU_LIMIT_MAX, ...limits } = CUlimit;
  const value = new BigUint64Array(1);
  for (const [name, limit] of Object.entries(limits)) {
    expect([0, CUresult.CUDA_ERROR_UNSUPPORTED_LIMIT], name).toContain(cu.cuCtxGetLimit(value, limit));
  }
  expect([CU_LIMIT_MAX, cu.cuCtxGetLimit(value, CU_LIMIT_MAX)]).toEqual([10, CUresult.CUDA_ERROR_INVALID_VALUE]);
  expect(cu.cuCtxSetLimit(CUlimit.CU_LIMIT_STACK_SIZE, 1025)).toBe(0);
  expect([cu.cuCtxGetLimit(value, CUlimit.CU_LIMIT_STACK_SIZE), value[0]]).toEqual([0, 1040n]);
});

describe("cudaArrayMemoryRequirements", () => {
  const float = () => rt.cudaCreateChannelDesc(32, 0, 0, 0, rt.cudaChannelFormatKind.cudaChannelFormatKindFloat);
  const array = (width: number, height: number, flags = rt.cudaArrayDeferredMapping) =>
    made((out) => rt.cudaMallocArray(out, float(), width, height, flags), rt.cudaFreeArray);

  function expectRoomFor(bytes: number, { size, alignment }: rt.cudaArrayMemoryRequirements): void {
    expect(
      size >= bytes && size < 2 * bytes && alignment > 0n && size % alignment === 0n,
      `${size}, ${alignment}`,
    ).toBe(true);
  }

  test("is 32 bytes: size, alignment and four reserved words", () => {
    const offsets = (["size", "alignment", "reserved"] as const).map(cudaArrayMemoryRequirements.offsetof);
    expect([cudaArrayMemoryRequirements.sizeof, cudaArrayMemoryRequirements.alignof, offsets]).toEqual([
      32,
      8,
      [0, 8, 16],
    ]);
    expect(new cudaArrayMemoryRequirements().reserved).toEqual(new Uint32Array(4));
  });

  test("is filled alone, as an element of an array, and as a view", () => {
    const image = array(1920, 1080);
    const single = new cudaArrayMemoryRequirements();
    const several = cudaArrayMemoryRequirements.array(3);
    const words = new BigUint64Array(6);
    for (const target of [single, several.at(1), cudaArrayMemoryRequirements.view(words, 8)]) {
      expect(rt.cudaArrayGetMemoryRequirements(target, image, 0)).toBe(0);
    }
    expectRoomFor(1920 * 1080 * 4, single);
    expect([...several].map(({ size }) => size)).toEqual([0n, single.size, 0n]);
    expect([...words]).toEqual([0n, single.size, single.alignment, 0n, 0n, 0n]);
  });

  test("is filled for a mipmapped array", () => {
    const extent = new rt.cudaExtent({ width: 1024, height: 1024 });
    const levels = made(
      (out) => rt.cudaMallocMipmappedArray(out, float(), extent, 11, rt.cudaArrayDeferredMapping),
      rt.cudaFreeMipmappedArray,
    );
    const requirements = new cudaArrayMemoryRequirements();
    expect(rt.cudaMipmappedArrayGetMemoryRequirements(requirements, levels, 0)).toBe(0);
    expectRoomFor(Math.floor((1024 * 1024 * 4 * 4) / 3), requirements);
  });

  test("is refused without deferred mapping", () => {
    const requirements = new cudaArrayMemoryRequirements();
    expect(rt.cudaArrayGetMemoryRequirements(requirements, array(64, 64, 0), 0)).toBe(
      rt.cudaError.cudaErrorInvalidValue,
    );
    expect(bytesOf(requirements)).toEqual(new Uint8Array(32));
  });
});
