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
import type { Context } from "../context.js";
import { refuseInCapture } from "../core/capture.js";
import type { Recipe } from "../core/native.js";
import { acquireMemory, memoryInfo, trim } from "../core/reclaim.js";
import { type MemoryKind, memoryStats } from "../core/statistics.js";
import { chooseLocalStream } from "../core/stream-choice.js";
import type { StreamHandle } from "../core/stream-handle.js";
import type { Stream } from "../stream.js";
import { checkInteger } from "../values/checks.js";
import { Allocation } from "./allocation.js";
import { DeviceMemory } from "./device-memory.js";
import { PinnedMemory } from "./host-memory.js";
import { ManagedMemory } from "./managed-memory.js";
import type { PoolHandle } from "./pool-handle.js";

function checkRequest(doing: string, context: Context, bytes: number, stream: Stream | undefined): StreamHandle {
  checkInteger("The size in bytes", bytes);
  refuseInCapture("Allocating");
  return chooseLocalStream(doing, stream, context.held.stream);
}

function allocatePlain(
  context: Context,
  kind: MemoryKind,
  bytes: number,
  stream: StreamHandle,
  recipe: Recipe,
): Allocation {
  const home = context.held;
  const native = bytes === 0 ? undefined : acquireMemory(home.driver, kind, bytes, recipe);
  return new Allocation({ kind, address: native?.raw ?? 0n, bytes, home, stream, native, counted: true });
}

/** Here and below, a caller that passes `on` has checked the request and keeps that stream alive. */
export function allocateDevice(
  context: Context,
  bytes: number,
  stream: Stream | undefined,
  pool: PoolHandle | undefined,
  on = checkRequest("alloc", context, bytes, stream),
): DeviceMemory {
  const allocation =
    pool && bytes > 0
      ? pool.allocate(context.held, on, bytes)
      : allocatePlain(context, "device", bytes, on, {
          call: cuMemAlloc,
          create: (slot) => cuMemAlloc(slot, bytes),
          destroy: cuMemFree,
          doing: "allocate device memory",
        });
  return new DeviceMemory(context, stream, allocation, context.held.deed("deviceMemory", bytes));
}

export function allocatePinned(
  context: Context,
  bytes: number,
  stream: Stream | undefined,
  on = checkRequest("allocPinned", context, bytes, stream),
): PinnedMemory {
  const allocation = allocatePlain(context, "pinned", bytes, on, {
    call: cuMemHostAlloc,
    create: (slot) => cuMemHostAlloc(slot, bytes, CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP),
    destroy: cuMemFreeHost,
    doing: "allocate pinned memory",
  });
  return new PinnedMemory(context, stream, allocation, context.held.deed("pinnedMemory", bytes));
}

/** Past the device's free memory, managed pages are evicted and fetched again, which can stall the whole GPU. */
function refuseOversubscription(context: Context, bytes: number): void {
  const { live } = memoryStats().managed;
  const { driver } = context.held;
  if (live + bytes <= memoryInfo(driver).free) return;
  if (live + bytes <= driver.device.totalMemory) trim();
  const { free } = memoryInfo(driver);
  if (live + bytes <= free) return;
  throw new RangeError(
    `allocManaged: ${bytes} bytes, with the ${live} managed bytes that are live, exceed the ${free} bytes free on ` +
      `device ${driver.device.ordinal}. Pass { oversubscribe: true } to allow paging, which is slow.`,
  );
}

export function allocateManaged(
  context: Context,
  bytes: number,
  stream: Stream | undefined,
  oversubscribe: boolean,
  on = checkRequest("allocManaged", context, bytes, stream),
): ManagedMemory {
  if (!oversubscribe && bytes > 0) refuseOversubscription(context, bytes);
  const allocation = allocatePlain(context, "managed", bytes, on, {
    call: cuMemAllocManaged,
    create: (slot) => cuMemAllocManaged(slot, bytes, CUmemAttach_flags.CU_MEM_ATTACH_GLOBAL),
    destroy: cuMemFree,
    doing: "allocate managed memory",
  });
  return new ManagedMemory(context, stream, allocation, context.held.deed("managedMemory", bytes));
}
