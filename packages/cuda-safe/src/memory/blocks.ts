// Memory whose release waits for running kernels: pinned, managed and unpooled. It is reused while that release waits.
import {
  CU_MEMHOSTALLOC_DEVICEMAP,
  CU_MEMHOSTALLOC_PORTABLE,
  CUmemAttach_flags,
  cuMemAlloc,
  cuMemAllocManaged,
  cuMemFree,
  cuMemFreeHost,
  cuMemHostAlloc,
} from "cuda-sys/driver";
import type { DriverContext } from "../core/driver-context.js";
import { Handle } from "../core/handle.js";
import type { Recipe } from "../core/native.js";
import { acquireMemory, isOutOfMemory } from "../core/reclaim.js";
import { type Block, backlogs } from "../core/release-backlog.js";
import type { MemoryKind } from "../core/statistics.js";

const RECIPES: Record<MemoryKind, (bytes: number) => Recipe> = {
  device: (bytes) => ({
    call: cuMemAlloc,
    create: (slot) => cuMemAlloc(slot, bytes),
    destroy: cuMemFree,
    doing: "allocate device memory",
  }),
  pinned: (bytes) => ({
    call: cuMemHostAlloc,
    create: (slot) => cuMemHostAlloc(slot, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP),
    destroy: cuMemFreeHost,
    doing: "allocate pinned memory",
  }),
  managed: (bytes) => ({
    call: cuMemAllocManaged,
    create: (slot) => cuMemAllocManaged(slot, bytes, CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL),
    destroy: cuMemFree,
    doing: "allocate managed memory",
  }),
};

/** Sizes fall into four classes from one power of two to the next. */
const CLASSES_PER_DOUBLING = 4;

function classStart(index: number): number {
  const doublings = Math.floor(index / CLASSES_PER_DOUBLING);
  return Math.ceil(2 ** doublings * (1 + (index % CLASSES_PER_DOUBLING) / CLASSES_PER_DOUBLING));
}

function classOf(bytes: number): number {
  let index = CLASSES_PER_DOUBLING * Math.max(0, Math.floor(Math.log2(bytes)) - 1);
  while (classStart(index + 1) <= bytes) index++;
  return index;
}

/**
 * At least `bytes` of memory, and less than 2.5 times that. It may be an earlier block with the same `purpose`. Its
 * holder queues it on its backlog in the end.
 */
export function acquireBlock(
  driver: DriverContext,
  kind: MemoryKind,
  bytes: number,
  purpose: "buffer" | "staging",
): Block {
  const backlog = backlogs[kind];
  const keyOf = (sizeClass: number) => `${driver.raw} ${purpose} ${sizeClass}`;
  const create = (size: number): Block => {
    backlog.limit(size);
    const native = acquireMemory(driver, kind, size, RECIPES[kind](size));
    return {
      native,
      backlog,
      bytes: size,
      onDevice: kind === "device" ? driver : undefined,
      reuseKey: keyOf(classOf(size)),
    };
  };
  Handle.sweepIfDue();
  const least = classOf(bytes);
  let block: Block | undefined;
  for (let i = 0; i <= CLASSES_PER_DOUBLING && !block; i++) block = backlog.reuse(keyOf(least + i), bytes);
  try {
    // Sizes that keep growing a little would never fit an earlier block of their exact size.
    if (!block && backlog.isGrowing && classStart(least) < bytes) block = create(classStart(least + 1));
  } catch (error) {
    if (!isOutOfMemory(error)) throw error;
  }
  block ??= create(bytes);
  backlog.hold(block);
  return block;
}
