import type { TestContext } from "vitest";

export const onSimulator: boolean = process.env.CUDA_TEST_BACKEND !== "gpu";
export const underComputeSanitizer: boolean = process.env.CUDA_TEST_SERIAL_KERNELS === "1";

/** Skips the test on the simulator; `what` names the thing that only hardware has. */
export function needsGpu(test: Pick<TestContext, "skip">, what: string): void {
  test.skip(onSimulator, `needs a GPU: ${what}`);
}

/** Skips the test on a GPU; `what` names the thing that only the simulator offers. */
export function needsSimulator(test: Pick<TestContext, "skip">, what: string): void {
  test.skip(!onSimulator, `needs the simulator: ${what}`);
}

/** Skips the test where `CUDA_SYS_DISABLE` rules managed memory out. */
export function needsManagedMemory(test: Pick<TestContext, "skip">): void {
  const disabled = /\b(cuMemAllocManaged|cudaMallocManaged)\b/.test(process.env.CUDA_SYS_DISABLE ?? "");
  test.skip(disabled, "managed memory is disabled by CUDA_SYS_DISABLE");
}

/** Skips the test under compute-sanitizer, which runs one kernel at a time. */
export function needsConcurrentKernels(test: Pick<TestContext, "skip">): void {
  test.skip(underComputeSanitizer, "compute-sanitizer runs one kernel at a time");
}
