import { onSimulator, underComputeSanitizer } from "cuda-testing";

/** Chooses between a full matrix of cases and a part of it, for where each kernel is slow to compile or to run. */
export function fullOrBrief<T>(full: T, brief: T): T {
  const isFull = process.env.CUDA_TEST_FULL === "1" || !(onSimulator || underComputeSanitizer);
  return isFull ? full : brief;
}
