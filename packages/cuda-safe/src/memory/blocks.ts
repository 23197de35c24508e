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
import { reclaimSharedBlock, sharedTotal } from "cuda-sys/host";
import { isCapturing } from "../ordering/capture.js";
import type { DriverContext } from "../ownership/driver-context.js";
import type { CreateSpec, NativeHandle } from "../ownership/native-handle.js";
import { RefCounted } from "../ownership/ref-counted.js";
import { type Block, backlogs } from "../ownership/release-backlog.js";
import type { MemoryKind } from "../ownership/statistics.js";
import { acquireMemory } from "./reclaim.js";
import { CLASSES_PER_DOUBLING, classOf, createWithRoom } from "./size-classes.js";

const CREATE_SPECS: Record<MemoryKind, (bytes: number) => CreateSpec> = {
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

/**
 * At least `bytes` of memory, and less than 2.5 times that. It may be an earlier block with the same `purpose`. The
 * caller queues it on its backlog when it is done with it.
 */
export function acquireBlock(
  driver: DriverContext,
  kind: MemoryKind,
  bytes: number,
  purpose: "buffer" | "staging",
): Block {
  const backlog = backlogs[kind];
  const keyOf = (sizeClass: number) => `${driver.raw} ${purpose} ${sizeClass}`;
  const blockOf = (native: NativeHandle, size: number): Block => ({
    native,
    backlog,
    bytes: size,
    driver,
    onDevice: kind === "device",
    reuseKey: keyOf(classOf(size)),
  });
  const create = (size: number): Block => {
    if (!isCapturing()) backlog.limit(size);
    return blockOf(acquireMemory(driver, kind, size, CREATE_SPECS[kind](size)), size);
  };
  const reuseShared = (key: string): Block | undefined => {
    const found = sharedTotal(kind, "queued") > 0 ? reclaimSharedBlock(kind, key, bytes) : undefined;
    return found && { ...blockOf({ raw: found.release.handle, release: found.release }, found.bytes), reused: true };
  };
  RefCounted.sweepIfDue();
  const least = classOf(bytes);
  let block: Block | undefined;
  for (let i = 0; i <= CLASSES_PER_DOUBLING && !block; i++) block = backlog.reuse(keyOf(least + i), bytes);
  for (let i = 0; i <= CLASSES_PER_DOUBLING && !block; i++) block = reuseShared(keyOf(least + i));
  block ??= createWithRoom(bytes, backlog.isGrowing, create);
  backlog.hold(block);
  return block;
}
